"""Reads of memories. These are the only ways to a memory, and they hide whether an unseen one exists."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import QuerySet

from memories.events import MemoryRevised, Relation
from memories.models import Memory
from streams import sql
from streams.models import Event
from streams.refusals import Conflict, Forbidden, NotFound
from streams.tenancy.principal import Access, Principal
from streams.tenancy.viewer import Viewer

_LINKS = """
SELECT source_id, relation, target_id FROM memories_link
WHERE team_id = %(team)s AND (source_id = ANY(%(ids)b::uuid[]) OR target_id = ANY(%(ids)b::uuid[]))
"""


def visible_memories(principal: Principal) -> QuerySet[Memory]:
    return Memory.objects.filter(Viewer.of(principal).rows())


def access_memory(principal: Principal, slug: str, *, field: str = "slug") -> Memory:
    return _one(visible_memories(principal), slug, field)


def access_memory_to_change(principal: Principal, slug: str) -> Memory:
    """Locks the memory until the transaction ends."""
    principal.require(Access.WRITE)
    memory = _one(visible_memories(principal).select_for_update(no_key=True), slug, "slug")
    require_writable(principal, memory.repository, memory.plan)
    if memory.redacted:
        raise Conflict("this memory was redacted, and cannot be changed or restored.", field="slug")
    return memory


def require_version(memory: Memory, expected_version: int) -> None:
    if expected_version != memory.version:
        raise Conflict(
            f"the current version is {memory.version}, not {expected_version}. "
            "Get the memory again and make your change to that.",
            field="expected_version",
            current_version=memory.version,
        )


def require_writable(principal: Principal, repository: str, plan: str, *, field: str | None = None) -> None:
    """For a place that the caller sees."""
    if principal.repositories is not None and not (repository or plan):
        allowed = ", ".join(sorted(principal.repositories))
        raise Forbidden(
            f"This token is limited to {allowed}. It can read the whole team's memories but not write them.",
            field=field,
        )


def _one(memories: QuerySet[Memory], slug: str, field: str) -> Memory:
    try:
        return memories.get(slug=slug)
    except Memory.DoesNotExist:
        raise NotFound(f"there is no memory '{slug}'.", field=field, see="recall") from None


def visible_links(principal: Principal, ids: Collection[UUID]) -> list[tuple[Memory, Relation, Memory]]:
    """(source, relation, target) for each link from or to these memories, where the caller sees both ends."""
    rows = sql.run(_LINKS, ids=list(ids))
    if not rows:
        return []
    ends = visible_memories(principal).only("slug", "title", "archived", "version")
    seen = ends.in_bulk({end for source, _, target in rows for end in (source, target)})
    found = [
        (seen[source], relation, seen[target])
        for source, relation, target in rows
        if {source, target} <= seen.keys()
    ]
    return sorted(found, key=lambda link: (link[1], link[0].slug, link[2].slug))


def revised_since(memory: Memory, version: int) -> bool:
    """Links, vouches and moves raise the version too, and leave what was read as it was."""
    return Event.objects.filter(
        stream=memory.id, version__gt=version, type=MemoryRevised.stored_type
    ).exists()
