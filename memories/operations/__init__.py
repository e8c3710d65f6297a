"""The tools and REST routes. Importing a module registers its operations."""

from memories.operations import anchors, memories, transfer

__all__ = ["anchors", "memories", "transfer"]
