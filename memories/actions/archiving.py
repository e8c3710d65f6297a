"""Taking a memory out of recall, and putting it back."""

from memories.actions.stream import append_to
from memories.events import MemoryArchived, MemoryRestored
from memories.models import Memory
from memories.queries import access_memory_to_change
from streams.tenancy.principal import Principal


def archive(principal: Principal, slug: str, reason: str | None = None) -> Memory:
    memory = access_memory_to_change(principal, slug)
    return memory if memory.archived else append_to(principal, memory, MemoryArchived(reason=reason))


def restore(principal: Principal, slug: str, reason: str | None = None) -> Memory:
    memory = access_memory_to_change(principal, slug)
    return append_to(principal, memory, MemoryRestored(reason=reason)) if memory.archived else memory
