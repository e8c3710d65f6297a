from collections.abc import Sequence
from uuid import UUID

from memories.events import MemoryEvent, Place
from memories.models import Memory
from streams import log
from streams.tenancy.principal import Principal


def append_to(
    principal: Principal,
    memory: Memory,
    payload: MemoryEvent,
    *,
    also_about: Sequence[UUID] = (),
    moving_to: Place | None = None,
) -> Memory:
    """Appends to a memory that the caller has locked, and returns it as it is afterwards."""
    place = moving_to or memory
    log.append(
        principal,
        memory.id,
        payload,
        version=memory.version + 1,
        repository=place.repository,
        plan=place.plan,
        subjects=[memory.id, *also_about],
    )
    return stored_memory(memory.id)


def stored_memory(memory_id: UUID) -> Memory:
    return Memory.objects.get(id=memory_id)
