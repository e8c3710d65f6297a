"""The audit log: a team's administrative events, newest first."""

from datetime import datetime
from typing import Any, NamedTuple

from django.utils.text import camel_case_to_spaces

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
    page = list((events.filter(position__lt=before) if before else events)[: limit + 1])
    return AuditPage(list(map(_entry, page[:limit])), page[limit - 1].position if len(page) > limit else None)


def _entry(event: Event) -> AuditEntry:
    payload = payload_to_show(event)
    data = payload.model_dump(mode="json")
    summary = (
        getattr(payload, "summary", "").format_map(data) or camel_case_to_spaces(event.type).capitalize()
    )
    return AuditEntry(event.position, event.at, event.type, Actor.model_validate(event.actor), summary, data)
