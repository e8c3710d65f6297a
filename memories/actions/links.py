from memories.actions import proposing
from memories.actions.stream import append_to
from memories.baselines import StoredCode
from memories.events import MemoryLinked, MemoryUnlinked, Relation
from memories.models import Link, Memory
from memories.queries import access_memory, access_memory_to_change, require_writable
from memories.supersession import successions_from
from streams.refusals import Invalid
from streams.tenancy import lock
from streams.tenancy.principal import Principal


def link(principal: Principal, slug: str, relation: Relation, target: str) -> Memory:
    source, other, linked = _access_ends(principal, slug, relation, target)
    if linked:
        return source
    _require_linkable(source, relation, other)
    if other.has_pending and relation == "supersedes":
        proposing.drop(principal, target, successor_id=source.id)
    return append_to(principal, source, MemoryLinked(relation=relation, target=other.id))


def link_once_merged(
    principal: Principal, slug: str, relation: Relation, target: str, unmerged: StoredCode | None = None
) -> tuple[Memory, bool]:
    """As `link`, but a successor that goes with unmerged code waits for it. Also returns whether it does."""
    source, other, linked = _access_ends(principal, slug, relation, target)
    if relation == "supersedes" and not (linked or other.archived or source.owner):
        _require_linkable(source, relation, other)
        if not (unmerged and unmerged.markers):
            unmerged = proposing.unmerged_code_of(principal, source) or unmerged
        if unmerged and proposing.must_wait(principal, other, unmerged):
            other = access_memory_to_change(principal, target)
            proposing.propose(principal, other, unmerged, "supersede", successor=source.id)
            return source, True
    return link(principal, slug, relation, target), False


def _require_linkable(source: Memory, relation: Relation, other: Memory) -> None:
    if source == other:
        raise Invalid("a memory cannot be linked to itself.", field="target")
    if other.owner and not source.owner:
        raise Invalid("is personal, so a shared memory cannot link to it. Share it first.", field="target")
    if relation == "supersedes":
        lock("supersedes")
        if any(later == other.id for _, later in successions_from([source.id])):
            raise Invalid(
                f"'{other.slug}' already supersedes '{source.slug}'. Unlink that first.", field="target"
            )


def unlink(principal: Principal, slug: str, relation: Relation, target: str) -> Memory:
    source, other, linked = _access_ends(principal, slug, relation, target)
    if linked:
        return append_to(principal, source, MemoryUnlinked(relation=relation, target=other.id))
    if other.has_pending and relation == "supersedes":
        proposing.drop(principal, target, successor_id=source.id)
    if Link.objects.filter(source=other, relation=relation, target=source).exists():
        raise Invalid(f"that link runs from '{other.slug}' to '{source.slug}'. Swap the two.", field="target")
    return source


def _access_ends(
    principal: Principal, slug: str, relation: Relation, target_slug: str
) -> tuple[Memory, Memory, bool]:
    """The source, the target, and whether they have this link."""
    source = access_memory_to_change(principal, slug)
    target = access_memory(principal, target_slug, field="target")
    if relation == "supersedes":  # which takes the target out of recall, and so is a write to it
        require_writable(principal, target, field="target")
    return source, target, Link.objects.filter(source=source, relation=relation, target=target).exists()
