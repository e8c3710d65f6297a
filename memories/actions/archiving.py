"""Taking a memory out of recall, and putting it back."""

from memories.actions import proposing
from memories.actions.stream import append_to
from memories.baselines import StoredCode
from memories.events import MemoryArchived, MemoryRestored
from memories.models import Memory
from memories.queries import access_memory_to_change
from streams.tenancy.principal import Principal


def archive(
    principal: Principal, slug: str, reason: str | None = None, unmerged: StoredCode | None = None
) -> Memory:
    """If the caller's branch has changed the memory's code, it is archived elsewhere when that is merged."""
    memory = access_memory_to_change(principal, slug)
    if memory.archived:
        return memory
    if unmerged and proposing.must_wait(principal, memory, unmerged):
        return proposing.propose(principal, memory, unmerged, "archive", reason=reason)
    memory = proposing.drop(principal, slug, action="archive") if memory.has_pending else memory
    return append_to(principal, memory, MemoryArchived(reason=reason))


def restore(principal: Principal, slug: str, reason: str | None = None) -> Memory:
    memory = access_memory_to_change(principal, slug)
    return append_to(principal, memory, MemoryRestored(reason=reason)) if memory.archived else memory
