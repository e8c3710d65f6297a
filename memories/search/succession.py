"""A superseded memory gives way to its successor."""

from collections import defaultdict
from collections.abc import Collection
from graphlib import TopologicalSorter
from uuid import UUID

from django.db.models import Q, QuerySet

from memories.models import Memory
from memories.queries import visible_memories
from memories.search.filters import SearchFilters
from memories.search.places import live_memories
from memories.successors import successions_from
from streams.tenancy.principal import Principal


def current_successors(
    principal: Principal, ids: Collection[UUID], places: Q, narrowing: SearchFilters
) -> dict[UUID, list[UUID]]:
    """For each of `ids` that is superseded, the last in its lines of succession that pass `narrowing`.

    Only a live memory in `places` can inherit, so one repository's exception leaves the team's rule standing
    in the others. A line runs on through memories that cannot, such as an archived one.
    """
    successions = successions_from(ids)
    if not successions:
        return {}
    reached = Q(id__in={later for _, later in successions})
    eligible = _ids(live_memories(principal, places).filter(reached))
    if principal.limited:
        visible = _ids(visible_memories(principal).filter(reached))
        successions = [(earlier, later) for earlier, later in successions if later in visible]
    last = _last_successors(ids, successions, eligible)
    passing = _ids(narrowing.apply(Memory.objects.filter(id__in=set().union(*last.values()))))
    return {memory_id: sorted(found & passing) for memory_id, found in last.items()}


def _ids(memories: QuerySet[Memory]) -> set[UUID]:
    return set(memories.values_list("id", flat=True))


def _last_successors(
    ids: Collection[UUID], successions: list[tuple[UUID, UUID]], eligible: set[UUID]
) -> dict[UUID, set[UUID]]:
    """For each of `ids` that has any, its eligible successors that have none themselves. In two passes."""
    successors: defaultdict[UUID, list[UUID]] = defaultdict(list)
    for earlier, later in successions:
        successors[earlier].append(later)
    newest_first = list(TopologicalSorter(successors).static_order())

    superseded: set[UUID] = set()
    for memory_id in newest_first:
        if any(later in eligible or later in superseded for later in successors[memory_id]):
            superseded.add(memory_id)

    # Which of `ids` each memory descends from, as bits: a search has few hits, and a line may be long.
    bits = {memory_id: 1 << index for index, memory_id in enumerate(ids) if memory_id in superseded}
    ancestors = defaultdict(int, bits)
    for memory_id in reversed(newest_first):
        for later in successors[memory_id]:
            ancestors[later] |= ancestors[memory_id]

    last = [(memory_id, ancestors[memory_id]) for memory_id in eligible - superseded]
    return {memory_id: {heir for heir, mask in last if mask & bit} for memory_id, bit in bits.items()}
