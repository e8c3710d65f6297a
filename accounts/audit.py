"""The audit log: a team's administrative events, newest first."""

from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils.text import camel_case_to_spaces

from accounts.events import AuditEvent
from accounts.queries import addresses_of
from streams.log.feed import within_bytes
from streams.log.payloads import EVENT_TYPES, payload_to_show
from streams.models import Event
from streams.tenancy.principal import Access, Actor, Principal

PAGE_SIZE = 50
_NULL_MEANS = {"repositories": "all", "expires_at": "never"}


class AuditChange(NamedTuple):
    field: str
    before: str | None  # None for something new, and in entries from before this was kept
    after: str


class AuditEntry(NamedTuple):
    position: int
    at: datetime
    type: str
    actor: Actor
    summary: str
    changes: list[AuditChange]
    data: dict[str, Any]


class AuditPage(NamedTuple):
    entries: list[AuditEntry]
    before: int | None  # where the next page starts


def kinds() -> list[tuple[str, str]]:
    """Each type of entry, and its label."""
    return sorted((name, _label(name)) for name, payload in EVENT_TYPES.items() if payload.administrative)


def audit_log(
    principal: Principal,
    before: int | None = None,
    limit: int = PAGE_SIZE,
    person: str = "",
    kind: str = "",
    day: date | None = None,
) -> AuditPage:
    """`person` finds what they did and what was done to them, under their former addresses too."""
    principal.require(Access.ADMIN)
    events = Event.objects.filter(administrative=True).order_by("-position")
    if before:
        events = events.filter(position__lt=before)
    if person:
        addresses = addresses_of(person.strip().lower())
        events = events.filter(Q(actor__person__in=addresses) | Q(data__email__in=addresses))
    if kind:
        events = events.filter(type=kind)
    if day:
        events = events.filter(at__date=day)
    entries = within_bytes(map(audit_entry, events[:limit].iterator(chunk_size=PAGE_SIZE)))
    has_older = entries and events.filter(position__lt=entries[-1].position).exists()
    return AuditPage(entries, entries[-1].position if has_older else None)


def audit_entry(event: Event) -> AuditEntry:
    payload = payload_to_show(event)
    data = payload.model_dump(mode="json")
    summary = getattr(payload, "summary", "").format_map(data) or _label(event.type)
    changes = _changes(payload.compared, data) if isinstance(payload, AuditEvent) else []
    actor = Actor.model_validate(event.actor)
    return AuditEntry(event.position, event.at, event.type, actor, summary, changes, data)


def _label(event_type: str) -> str:
    return (
        camel_case_to_spaces(event_type)
        .capitalize()
        .replace("Git hub", "GitHub")
        .replace("Git lab", "GitLab")
    )


def _changes(fields: tuple[str, ...], data: dict[str, Any]) -> list[AuditChange]:
    previous = data.get("previous", {})
    changes = (
        AuditChange(
            field, _shown(field, previous[field]) if field in previous else None, _shown(field, data[field])
        )
        for field in fields
    )
    return [change for change in changes if change.before != change.after]


def _shown(field: str, value: Any) -> str:
    if not value:
        return _NULL_MEANS.get(field, "none")
    if field == "expires_at":
        return f"{datetime.fromisoformat(value).astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return ", ".join(value) if isinstance(value, list) else str(value)
