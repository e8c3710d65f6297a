"""The audit log: a team's administrative events, newest first."""

from datetime import datetime
from typing import Any, NamedTuple

from django.utils.text import camel_case_to_spaces

from streams.log.feed import within_bytes
from streams.log.payloads import payload_to_show
from streams.models import Event
from streams.tenancy.principal import Access, Actor, Principal

PAGE_SIZE = 50


class AuditEntry(NamedTuple):
    position: int
    at: datetime
    type: str
    actor: Actor
    summary: str
    data: dict[str, Any]


class AuditPage(NamedTuple):
    entries: list[AuditEntry]
    before: int | None  # where the next page starts


def audit_log(principal: Principal, before: int | None = None, limit: int = PAGE_SIZE) -> AuditPage:
    principal.require(Access.ADMIN)
    events = Event.objects.filter(administrative=True).order_by("-position")
    if before:
        events = events.filter(position__lt=before)
    entries = within_bytes(map(_entry, events[:limit].iterator(chunk_size=PAGE_SIZE)))
    has_older = entries and events.filter(position__lt=entries[-1].position).exists()
    return AuditPage(entries, entries[-1].position if has_older else None)


def _entry(event: Event) -> AuditEntry:
    payload = payload_to_show(event)
    data = payload.model_dump(mode="json")
    summary = (
        getattr(payload, "summary", "").format_map(data) or camel_case_to_spaces(event.type).capitalize()
    )
    return AuditEntry(event.position, event.at, event.type, Actor.model_validate(event.actor), summary, data)
