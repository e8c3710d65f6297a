"""Reads of memories. These are the only ways to a memory, and they hide whether an unseen one exists."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from memories.events import MemoryRevised, Place, Relation
from memories.models import Link, Memory
from streams import sql
from streams.models import Event
from streams.refusals import Conflict, Forbidden, NotFound
from streams.tenancy.principal import Access, Principal
from streams.tenancy.viewer import Viewer

_CARD_LINKS = """
SELECT source_id, relation, target_id FROM memories_link
WHERE team_id = %(team)s AND (
    source_id = ANY(%(ids)b::uuid[]) AND relation = 'contradicts'
    OR target_id = ANY(%(ids)b::uuid[]) AND relation IN ('contradicts', 'supersedes')
)
"""


def id_array(ids: Collection[UUID]) -> RawSQL:
    """One parameter for an `__in` filter. Thousands of separate ones take long to put into a statement."""
    literal = "{" + ",".join(map(str, ids)) + "}"  # once, since a filter may go into many statements
    return RawSQL("SELECT unnest(%s::uuid[])", [literal])


def visible_memories(principal: Principal) -> QuerySet[Memory]:
    return Memory.objects.filter(Viewer.of(principal).rows())


def live_memories(principal: Principal, places: Q) -> QuerySet[Memory]:
    return visible_memories(principal).filter(places, archived=False)


def access_memory(principal: Principal, slug: str, *, field: str = "slug") -> Memory:
    return _one(visible_memories(principal), slug, field)


def access_memory_to_change(principal: Principal, slug: str) -> Memory:
    """Locks the memory until the transaction ends."""
    principal.require(Access.WRITE)
    memory = _one(visible_memories(principal).select_for_update(no_key=True), slug, "slug")
    require_writable(principal, memory)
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


def require_writable(principal: Principal, place: Memory | Place, *, field: str | None = None) -> None:
    """Refuses a limited token a write to the whole team's memories. The caller must see the place."""
    if principal.repositories is not None and not (place.repository or place.plan or place.owner):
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


def visible_links(principal: Principal, memory: Memory) -> QuerySet[Link]:
    """The links from and to a memory whose other end the caller sees."""
    viewer = Viewer.of(principal)
    links = Link.objects.filter(
        Q(source=memory) | Q(target=memory), viewer.rows("source"), viewer.rows("target")
    )
    return links.order_by("relation", "source__slug", "target__slug")


def card_links(ids: Collection[UUID]) -> list[tuple[UUID, Relation, UUID]]:
    """(source, relation, target) of the links that contradict or supersede these memories, seen or not."""
    return sql.run(_CARD_LINKS, ids=list(ids))


def revised_since(memory: Memory, version: int) -> bool:
    """Whether its fields or anchors changed. Links, vouches and moves only raise the version."""
    return Event.objects.filter(
        stream=memory.id, version__gt=version, type=MemoryRevised.stored_type
    ).exists()
