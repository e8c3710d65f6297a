"""Doing one thing to many memories, each through the action that does it alone."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from memories.actions import record
from memories.models import Memory
from memories.queries import access_memory_to_change
from memories.schemas import ReviseArguments
from streams.refusals import Conflict, Forbidden, Invalid, NotFound, Refusal
from streams.tenancy import writing
from streams.tenancy.principal import Principal

MAX_MEMORIES = 100

Action = Callable[[Memory], object]


@dataclass
class BulkResult:
    done: int = 0  # with those that were as wanted already
    refused: dict[str, Refusal] = field(default_factory=dict)  # by slug


def apply_to_each(principal: Principal, versions_seen: Mapping[str, int], action: Action) -> BulkResult:
    """A memory that is refused, or that has changed since it was seen, is left alone. The rest go ahead."""
    if not 0 < len(versions_seen) <= MAX_MEMORIES:
        raise Invalid(f"Tick from 1 to {MAX_MEMORIES} memories. Nothing was changed.")
    result = BulkResult()
    for slug, version in sorted(versions_seen.items()):  # so that two batches lock in the same order
        try:
            with writing(principal.team_id) as transaction:
                memory, appended = access_memory_to_change(principal, slug), len(transaction.unsaved_events)
                action(memory)
                # An action that appends nothing is a repeat, whatever the version.
                if memory.version != version and len(transaction.unsaved_events) > appended:
                    raise Conflict("it changed after you saw it.")
            result.done += 1
        except (Conflict, Forbidden, Invalid, NotFound) as refusal:
            result.refused[slug] = refusal
    return result


def retag(
    principal: Principal, memory: Memory, *, add: Collection[str] = (), remove: Collection[str] = ()
) -> None:
    tags = [tag for tag in dict.fromkeys([*memory.tags, *add]) if tag not in remove]
    if tags != memory.tags:
        given = {"slug": memory.slug, "expected_version": memory.version, "tags": tags}
        record.revise(principal, ReviseArguments.parse(given))
