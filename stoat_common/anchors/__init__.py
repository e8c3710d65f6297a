"""An anchor's syntax, its states, and the stored form of its baseline."""
