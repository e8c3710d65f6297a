"""Which memories are superseded, and by what. `supersedes` links never form a cycle."""

from collections import defaultdict
from collections.abc import Collection, Sequence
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
_SHARED_SCOPES = ("global", "repository")


def successions_from(ids: Collection[UUID]) -> list[tuple[UUID, UUID]]:
    """(superseded, successor) for these memories, for their successors, and so on. In one query."""
    return sql.run(_SUCCESSIONS, ids=list(ids))


@dataclass(frozen=True)
class Supersessions:
    """The result of `find_supersessions`."""

    superseded: set[UUID]
    successors: dict[UUID, list[UUID]]  # direct ones, the newest memory's first
    eligible: dict[UUID, str]  # the slugs of the successors that can replace a memory
    repositories: dict[UUID, str]  # of those that are filed under one, or "" if for the whole team

    def standing_slugs(self, memory: Memory, repositories: Collection[str] = ()) -> list[str]:
        """The nearest successors where the memory is filed, or in the reader's `repositories`.

        A successor in some other repository does not count, since recall goes on giving the memory.
        """
        within = ("", memory.repository, *repositories) if memory.scope in _SHARED_SCOPES else None
        return self.nearest_slugs(memory.id, within)

    def nearest_slugs(self, memory_id: UUID, within: Collection[str] | None = None) -> list[str]:
        """The first eligible successor on each chain of links, or the first `within` some repositories."""
        seen: set[UUID] = set()
        found = []
        waiting = list(self.successors.get(memory_id, []))
        while waiting:
            later = waiting.pop()
            if later in seen:
                continue
            seen.add(later)
            if later in self.eligible and (within is None or self.repositories.get(later) in within):
                found.append(self.eligible[later])
            else:
                waiting += self.successors[later]
        return sorted(found)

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
        return Supersessions(set(), {}, {}, {})
    reached = visible_memories(principal).filter(id__in=id_array({later for _, later in successions}))
    is_eligible = ExpressionWrapper(Q(archived=False) & places, BooleanField())
    rows = reached.annotate(is_eligible=is_eligible).values_list(
        "id", "slug", "scope", "repository", "is_eligible", named=True
    )
    visible = {row.id for row in rows}
    eligible = {row.id: row.slug for row in rows if row.is_eligible}
    repositories = {row.id: row.repository for row in rows if row.scope in _SHARED_SCOPES}

    graph = defaultdict(list)
    for earlier, later in successions:
        if later in visible:
            graph[earlier].append(later)
    successors = {memory_id: graph[memory_id] for memory_id in list(TopologicalSorter(graph).static_order())}
    superseded: set[UUID] = set()
    for memory_id, direct in successors.items():
        if any(later in eligible or later in superseded for later in direct):
            superseded.add(memory_id)
    return Supersessions(superseded, successors, eligible, repositories)


def superseded_ids(principal: Principal, places: Q = EVERY_PLACE) -> set[UUID]:
    """`find_supersessions` for all the live memories in `places`."""
    links = Link.objects.filter(relation="supersedes", target__in=live_memories(principal, places))
    return find_supersessions(principal, set(links.values_list("target_id", flat=True)), places).superseded


def standing_successors(
    principal: Principal, memories: Sequence[Memory], repositories: Collection[str] = ()
) -> dict[UUID, list[str]]:
    supersessions = find_supersessions(principal, [memory.id for memory in memories])
    return {memory.id: supersessions.standing_slugs(memory, repositories) for memory in memories}


def superseded_and_replaced_ids(principal: Principal) -> tuple[set[UUID], set[UUID]]:
    """The live memories that have a successor anywhere, and `replaced_ids`, from one reading of the links."""
    targets = Link.objects.filter(relation="supersedes").values("target_id")
    memories = live_memories(principal, Q(id__in=targets)).only("scope", "repository")
    found = find_supersessions(principal, [memory.id for memory in memories])
    return found.superseded, {memory.id for memory in memories if found.standing_slugs(memory)}


def replaced_ids(principal: Principal) -> set[UUID]:
    """The live memories that recall no longer gives, even where they are filed."""
    return superseded_and_replaced_ids(principal)[1]
