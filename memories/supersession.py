"""Which memories are superseded, and by what. `supersedes` links never form a cycle."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from graphlib import TopologicalSorter
from uuid import UUID

from django.db.models import BooleanField, ExpressionWrapper, Q

from memories.models import Link, Memory
from memories.queries import id_array, live_memories, visible_memories
from streams import sql
from streams.tenancy.principal import Principal

# The array subquery keeps each step to one look-up in the index, where a join may scan the table every time.
_SUCCESSIONS = """
WITH RECURSIVE succession(earlier, later) AS (
    SELECT target_id, source_id FROM memories_link
    WHERE team_id = %(team)s AND target_id = ANY(%(ids)b::uuid[]) AND relation = 'supersedes'
    UNION
    SELECT later, unnest(ARRAY(
        SELECT source_id FROM memories_link
        WHERE team_id = %(team)s AND target_id = later AND relation = 'supersedes'
    )) FROM succession
)
SELECT earlier, later FROM succession
"""
EVERY_PLACE = Q()


def successions_from(ids: Collection[UUID]) -> list[tuple[UUID, UUID]]:
    """(superseded, successor) for these memories, for their successors, and so on. In one query."""
    return sql.run(_SUCCESSIONS, ids=list(ids))


@dataclass(frozen=True)
class Supersessions:
    """The result of `find_supersessions`."""

    superseded: set[UUID]
    successors: dict[UUID, list[UUID]]  # direct ones, the newest memory's first
    eligible: dict[UUID, str]  # the slugs of the successors that can replace a memory

    def nearest_slugs(self, memory_id: UUID) -> list[str]:
        """The first eligible successor along each chain of links from a memory."""
        seen: set[UUID] = set()
        waiting = list(self.successors.get(memory_id, []))
        while waiting:
            later = waiting.pop()
            if later not in seen and later not in self.eligible:
                waiting += self.successors[later]
            seen.add(later)
        return sorted(self.eligible[later] for later in seen if later in self.eligible)

    def latest(self, ids: Collection[UUID]) -> dict[UUID, set[UUID]]:
        """For each of `ids` that is superseded, its eligible successors that are not superseded in turn."""
        # Which of `ids` each memory descends from, as bits: a search has few hits, and a chain may be long.
        bits = {memory_id: 1 << index for index, memory_id in enumerate(ids) if memory_id in self.superseded}
        ancestors = defaultdict(int, bits)
        for memory_id in reversed(self.successors):
            for later in self.successors[memory_id]:
                ancestors[later] |= ancestors[memory_id]
        current = self.eligible.keys() - self.superseded
        return {
            memory_id: {later for later in current if ancestors[later] & bit}
            for memory_id, bit in bits.items()
        }


def find_supersessions(principal: Principal, ids: Collection[UUID], places: Q = EVERY_PLACE) -> Supersessions:
    """A memory is superseded if a chain of `supersedes` links leads to it from a live memory in `places`.

    So one repository's exception leaves the team's rule standing in the others. A chain runs on through
    memories that are archived or elsewhere, but not through those that the caller cannot see.
    """
    successions = successions_from(ids) if ids else []
    if not successions:
        return Supersessions(set(), {}, {})
    reached = visible_memories(principal).filter(id__in=id_array({later for _, later in successions}))
    is_eligible = ExpressionWrapper(Q(archived=False) & places, BooleanField())
    rows = reached.values_list("id", "slug", is_eligible)
    visible = {memory_id for memory_id, _, _ in rows}
    eligible = {memory_id: slug for memory_id, slug, can_replace in rows if can_replace}

    graph = defaultdict(list)
    for earlier, later in successions:
        if later in visible:
            graph[earlier].append(later)
    successors = {memory_id: graph[memory_id] for memory_id in list(TopologicalSorter(graph).static_order())}
    superseded: set[UUID] = set()
    for memory_id, direct in successors.items():
        if any(later in eligible or later in superseded for later in direct):
            superseded.add(memory_id)
    return Supersessions(superseded, successors, eligible)


def superseded_ids(principal: Principal, places: Q = EVERY_PLACE) -> set[UUID]:
    """`find_supersessions` for all the live memories in `places`."""
    links = Link.objects.filter(relation="supersedes", target__in=live_memories(principal, places))
    return find_supersessions(principal, set(links.values_list("target_id", flat=True)), places).superseded


def standing_successors(
    principal: Principal, memories: Iterable[Memory], repositories: Collection[str] = ()
) -> dict[UUID, list[str]]:
    """The slugs of each memory's nearest successors where it is filed, or in the reader's `repositories`.

    A successor in some other repository does not count, since recall goes on giving the memory.
    """
    by_places: dict[Q, list[UUID]] = defaultdict(list)
    for memory in memories:
        here = Q(scope="repository", repository__in=(memory.repository, *repositories))
        is_shared = memory.scope in ("global", "repository")
        by_places[Q(scope="global") | here if is_shared else EVERY_PLACE].append(memory.id)
    found: dict[UUID, list[str]] = {}
    for places, ids in by_places.items():
        supersessions = find_supersessions(principal, ids, places)
        found |= {memory_id: supersessions.nearest_slugs(memory_id) for memory_id in ids}
    return found


def replaced_ids(principal: Principal) -> set[UUID]:
    """The live memories that recall no longer gives, even where they are filed."""
    targets = Link.objects.filter(relation="supersedes").values("target_id")
    memories = live_memories(principal, Q(id__in=targets)).only("scope", "repository")
    return {memory_id for memory_id, slugs in standing_successors(principal, memories).items() if slugs}
