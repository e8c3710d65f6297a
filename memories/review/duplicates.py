"""Finding likely duplicates as memories are written, so that listing them compares nothing."""

from django.db.models import Q

from memories.events import MemoryRecorded, MemoryRevised
from memories.models import Memory
from memories.review.models import DuplicatePair
from memories.search.similar import similar
from streams import sql
from streams.log import cursors
from streams.tenancy.principal import Access, Principal

_READER = "duplicates"
_WORDINGS = (MemoryRecorded.stored_type, MemoryRevised.stored_type)
_BATCH = 50
_LIKELY = 0.6  # any higher, and a small team's short memories that differ by one word are missed

_PAIR = """
INSERT INTO memories_resemblance (team_id, older_id, newer_id, likeness, dismissed)
SELECT %(team)s, ids[1], ids[2], %(likeness)s, false FROM (
    SELECT array_agg(id ORDER BY created_at, slug COLLATE "C") AS ids FROM memories_memory
    WHERE team_id = %(team)s AND slug = ANY(%(slugs)b)
) AS pair WHERE cardinality(ids) = 2
ON CONFLICT DO NOTHING
"""


def is_pending() -> bool:
    return cursors.is_behind(_READER)


def compare_new_memories() -> bool:
    with cursors.unread(_READER, _WORDINGS, _BATCH) as events:
        reworded = {event.stream for event in events if event.data.get("reworded")}
        recorded = {event.stream for event in events if event.version == 1}
        if reworded:
            DuplicatePair.objects.filter(Q(newer_id__in=reworded) | Q(older_id__in=reworded)).delete()
        for memory in Memory.objects.filter(id__in=recorded | reworded, archived=False):
            _compare(memory)
    return len(events) == _BATCH


def _compare(memory: Memory) -> None:
    for other in similar(Principal.server(memory.team_id), memory):
        if other.likeness >= _LIKELY:
            sql.run(_PAIR, slugs=[memory.slug, other.slug], likeness=other.likeness)


def dismiss(principal: Principal, newer: str, older: str) -> None:
    """Keeps two memories, named by slug, out of review until either is reworded."""
    principal.require(Access.WRITE)
    DuplicatePair.objects.filter(newer__slug=newer, older__slug=older).update(dismissed=True)
