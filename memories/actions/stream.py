from memories.events import MemoryChangeProposed, MemoryEvent, MemoryLinked, MemoryRefiled, MemoryUnlinked
from memories.models import Memory
from streams import log
from streams.tenancy.principal import Principal


def append_to(principal: Principal, memory: Memory, payload: MemoryEvent) -> Memory:
    """Appends an event to a memory that the caller has locked, and returns the updated memory."""
    place = payload.place if isinstance(payload, MemoryRefiled) else memory
    targets = [payload.target] if isinstance(payload, MemoryLinked | MemoryUnlinked) else []
    if isinstance(payload, MemoryChangeProposed) and payload.successor:
        targets = [payload.successor]
    log.append(
        principal,
        memory.id,
        payload,
        version=memory.version + 1,
        repository=place.repository,
        plan=place.plan,
        subjects=[memory.id, *targets],
    )
    return Memory.objects.get(id=memory.id)
