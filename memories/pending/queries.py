"""Reads of pending changes that do not depend on a checkout."""

from memories.models import Memory
from memories.pending.models import PendingChange

_INDEXED_REVISIONS = 10


def pending_texts(memory: Memory) -> list[tuple[str, list[str], str]]:
    """The title, tags and body that each of the latest pending revisions would give the memory."""
    if not memory.has_pending:
        return []
    revisions = PendingChange.objects.filter(memory=memory).exclude(edits={}).order_by("-version")
    return [
        (edits.get("title", memory.title), edits.get("tags", memory.tags), edits.get("body", memory.body))
        for edits in revisions.values_list("edits", flat=True)[:_INDEXED_REVISIONS]
    ]
