"""A memory's events, a page at a time."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Max, QuerySet
from django.db.models.fields.json import KT

from memories.events import MemoryConfirmationWithdrawn, MemoryConfirmed, MemoryLinked, MemoryRevised
from memories.fields import EDITABLE_FIELDS
from memories.models import Link, Memory
from streams.log.feed import EventBatch, ShownEvent
from streams.log.payloads import payload_of
from streams.models import Event
from streams.tenancy.principal import Actor, Principal

_PAGE_BYTES = 500_000
_EVENT_BYTES = 1000  # what any event counts for beside its text, which also bounds their number
_FETCHED_AT_ONCE = 10
_MAX_SUPERSESSIONS = 20


def first_within(events: QuerySet[Event], max_bytes: int) -> Iterator[Event]:
    """The events up to the one that fills `max_bytes`. The rest are never read."""
    size = 0
    for event in events.iterator(_FETCHED_AT_ONCE):
        yield event
        size += _EVENT_BYTES + len(json.dumps(event.text))
        if size >= max_bytes:
            return


def shown(principal: Principal, events: Iterable[Event]) -> list[ShownEvent]:
    return list(EventBatch.of(events).shown_to(principal))


def history_after(principal: Principal, memory: Memory, version: int) -> tuple[list[ShownEvent], int | None]:
    """Oldest first, with the version to go on after while more remain."""
    later = Event.objects.filter(stream=memory.id, version__gt=version, version__lte=memory.version)
    page = list(first_within(later.order_by("version"), _PAGE_BYTES))
    is_last = not page or page[-1].version == memory.version
    if is_last:
        return shown(principal, page) + supersessions_of(principal, memory), None
    return shown(principal, page), page[-1].version


def supersessions_of(principal: Principal, memory: Memory) -> list[ShownEvent]:
    """The events that made the `supersedes` links which stand. They are in the successors' streams."""
    successors = Link.objects.filter(target=memory, relation="supersedes").values("source_id")
    linkings = Event.objects.filter(
        stream__in=successors,
        type=MemoryLinked.stored_type,
        data__relation="supersedes",
        data__target=str(memory.id),
    )
    latest = linkings.order_by("stream", "-version").distinct("stream")[:_MAX_SUPERSESSIONS]
    return shown(principal, sorted(latest, key=lambda event: event.position))


def last_content_change(memory: Memory) -> int:
    """The version since which the text and the anchors have been as they are."""
    types = [payload.stored_type for payload in (MemoryRevised, MemoryConfirmed, MemoryConfirmationWithdrawn)]
    version: int | None = Event.objects.filter(stream=memory.id, type__in=types).aggregate(
        last=Max("version")
    )["last"]
    return version or 1


def revisers_since(memory: Memory, version: int) -> list[Actor]:
    later = Event.objects.filter(stream=memory.id, version__gt=version, type=MemoryRevised.stored_type)
    return [
        Actor.model_validate(actor) for actor in later.order_by("version").values_list("actor", flat=True)
    ]


def fields_at(memory: Memory, version: int) -> dict[str, Any]:
    """The editable fields as they were at a version. Empty before the first."""
    earlier = Event.objects.filter(stream=memory.id, version__lte=version).order_by("-version")
    values = {}
    for name, field in EDITABLE_FIELDS.items():
        event = earlier.alias(value=KT(f"{field.column}__{name}")).filter(value__gt="").first()
        if event:
            values[name] = getattr(payload_of(event), name)
    return values
