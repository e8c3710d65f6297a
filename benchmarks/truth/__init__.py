"""Whether the memories that Stoat flags are the ones that became false."""
