"""The tools and REST routes. Importing a module registers its operations."""

from memories.operations import anchors, clientless, memories, review, transfer, usage

__all__ = ["anchors", "clientless", "memories", "review", "transfer", "usage"]
