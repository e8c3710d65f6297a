"""The memories that a node's work has left stale, for the run's summary."""

from stoat_client.anchors.history import History
from stoat_client.anchors.staleness import untrusted_memories, was_stale
from stoat_client.anchors.sync import sync
from stoat_client.anchors.trees import CommitTree
from stoat_client.connection import Server
from stoat_client.plans.worktrees import Worktree


def left_stale(server: Server, worktree: Worktree) -> list[str]:
    """The slugs of those that are stale in the worktree, and were not in anything that it builds on."""
    synced = sync(server, worktree.clone._replace(root=worktree.path))
    with History(worktree.path) as history:
        bases = [CommitTree(history, commit) for commit in worktree.builds_on()]
        return [
            memory["slug"]
            for memory in untrusted_memories(server, synced)
            if memory["trust"] == "stale" and not any(was_stale(memory, synced, base) for base in bases)
        ]
