from memories.actions.stream import append_to
from memories.events import MemoryLinked, MemoryUnlinked, Relation
from memories.models import Link, Memory
from memories.queries import access_memory, access_memory_to_change, require_writable
from memories.supersession import successions_from
from streams.refusals import Invalid
from streams.tenancy import lock
from streams.tenancy.principal import Principal


def link(principal: Principal, slug: str, relation: Relation, target_slug: str) -> Memory:
    source, target, linked = _ends(principal, slug, relation, target_slug)
    if linked:
        return source
    if source == target:
        raise Invalid("a memory cannot be linked to itself.", field="target")
    if relation == "supersedes":
        lock("supersedes")
        if any(later == target.id for _, later in successions_from([source.id])):
            raise Invalid(
                f"'{target.slug}' already supersedes '{source.slug}'. Unlink that first.", field="target"
            )
    return append_to(
        principal, source, MemoryLinked(relation=relation, target=target.id), also_about=[target.id]
    )


def unlink(principal: Principal, slug: str, relation: Relation, target_slug: str) -> Memory:
    source, target, linked = _ends(principal, slug, relation, target_slug)
    if linked:
        payload = MemoryUnlinked(relation=relation, target=target.id)
        return append_to(principal, source, payload, also_about=[target.id])
    if Link.objects.filter(source=target, relation=relation, target=source).exists():
        raise Invalid(
            f"that link runs from '{target.slug}' to '{source.slug}'. Swap the two.", field="target"
        )
    return source


def _ends(
    principal: Principal, slug: str, relation: Relation, target_slug: str
) -> tuple[Memory, Memory, bool]:
    source = access_memory_to_change(principal, slug)
    target = access_memory(principal, target_slug, field="target")
    if relation == "supersedes":  # which takes the target out of recall, and so is a write to it
        require_writable(principal, target.repository, target.plan, field="target")
    return source, target, Link.objects.filter(source=source, relation=relation, target=target).exists()
