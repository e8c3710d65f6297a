"""Finding likely duplicates as memories are written, so that listing them compares nothing."""

from itertools import pairwise

from django.db.models import Q

from memories.events import MemoryRecorded, MemoryRevised
from memories.imported_text import imported_text
from memories.models import Memory
from memories.review.models import DuplicatePair
from memories.search.similar import similar
from streams.log import cursors
from streams.tenancy.principal import Access, Principal

_CURSOR = "duplicates"
_EVENT_TYPES = (MemoryRecorded.stored_type, MemoryRevised.stored_type)
_BATCH = 50
_MIN_LIKENESS = 0.6  # any higher, and a small team's short memories that differ by one word are missed


def is_pending() -> bool:
    return cursors.is_behind(_CURSOR)


def compare_new_memories() -> bool:
    with cursors.unread(_CURSOR, _EVENT_TYPES, _BATCH) as events:
        reworded = {event.stream for event in events if event.data.get("reworded")}
        recorded = {event.stream for event in events if event.version == 1}
        if reworded:
            DuplicatePair.objects.filter(Q(newer_id__in=reworded) | Q(older_id__in=reworded)).delete()
        for memory in Memory.objects.filter(id__in=recorded | reworded, archived=False, owner=0):
            _compare(memory)
    return len(events) == _BATCH


def _compare(memory: Memory) -> None:
    for other in similar(Principal.server(memory.team_id), memory):
        if other.likeness >= _MIN_LIKENESS and _is_worth_a_look(memory, other.slug):
            pair = Memory.objects.filter(slug__in=[memory.slug, other.slug], owner=0).order_by(
                "created_at", "slug"
            )
            for older, newer in pairwise(pair.values_list("id", flat=True)):
                DuplicatePair.objects.get_or_create(
                    team_id=memory.team_id,
                    older_id=older,
                    newer_id=newer,
                    defaults={"likeness": other.likeness},
                )


def _is_worth_a_look(memory: Memory, other_slug: str) -> bool:
    """Documents repeat each other, and a page has all the words of many a memory that says something else."""
    documents = imported_text().filter(slug__in=[memory.slug, other_slug]).count()
    if documents != 1:
        return documents == 0
    the_other_way = similar(Principal.server(memory.team_id), Memory.objects.get(slug=other_slug, owner=0))
    return any(one.slug == memory.slug and one.likeness >= _MIN_LIKENESS for one in the_other_way)


def dismiss(principal: Principal, newer: str, older: str) -> None:
    """Keeps two memories, named by slug, out of review until either is reworded."""
    principal.require(Access.WRITE)
    DuplicatePair.objects.filter(newer__slug=newer, older__slug=older).update(dismissed=True)
