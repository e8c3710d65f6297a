"""Erasing for good a memory that holds a secret."""

from typing import NamedTuple
from uuid import UUID

from accounts.events import note
from memories.actions.stream import append_to
from memories.events import MemoryRedacted
from memories.models import Memory
from memories.projections import erased_slug
from memories.queries import access_memory
from plans.actions.stream import settle
from plans.events import PlanSaved
from stoat_client.secrets import describe_secret
from stoat_client.text import one_line
from stoat_server.administration.quotes import Quote, find_quotes, holds, wordings
from stoat_server.events import RedactionMade
from streams import log
from streams.models import Event, Subject
from streams.principal import Access, Principal
from streams.refusals import Conflict, Invalid
from streams.replay import rebuild
from streams.tenancy import writing

MAX_REASON_LENGTH = 300
MIN_SECRET_LENGTH = 6


class Redaction(NamedTuple):
    tombstone: str  # the slug that the memory has afterwards
    events: int
    cut_from: list[str]
    left_in: list[str]  # these share its wording, which is theirs to keep unless `secret` names it


class _Reach(NamedTuple):
    memory: Memory
    events: list[Event]  # its own, and what Stoat observed of its anchors
    quotes: list[Quote]


def preview_redaction(principal: Principal, slug: str, secret: str = "") -> Redaction:
    return _told(_reach(principal, slug, secret))


def redact(principal: Principal, slug: str, reason: str, secret: str = "") -> Redaction:
    """`secret` is the leaked text itself, to be cut from other memories and plans too. It is not stored."""
    principal.require(Access.ADMIN)
    with writing(principal.team_id, alone=True):
        reach = _reach(principal, slug, secret)
        reason = _checked_reason(reason, {secret, *wordings(reach.events)} - {""})
        log.erase(*{event.stream for event in reach.events})
        cuts = [(quote.event, quote.without) for quote in reach.quotes if quote.without]
        for event, text in cuts:
            log.cut(event, text)
        if cuts:
            rebuild(principal.team_id)  # any snapshot may hold what those events said
        for plan in {event.plan for event, _ in cuts if event.type == PlanSaved.stored_type}:
            settle(plan)  # and so may what is watched for a plan
        append_to(principal, reach.memory, MemoryRedacted(reason=reason))
        note(principal, RedactionMade(memory=reach.memory.id, reason=reason, quotes=len(cuts)))
        return _told(reach)


def _reach(principal: Principal, slug: str, secret: str) -> _Reach:
    principal.require(Access.ADMIN)
    memory = access_memory(principal, slug.strip().lower())
    if memory.redacted:
        raise Conflict("this memory has been redacted already.", field="slug")
    about = Event.objects.filter(subjects__contains=[memory.id])
    events = [event for event in about if event.subjects[0] == memory.id]
    if secret and len(secret) < MIN_SECRET_LENGTH:
        raise Invalid(f"must be at least {MIN_SECRET_LENGTH} characters.", field="secret")
    if secret and not holds([event.text for event in events], secret):
        raise Invalid("is nowhere in this memory or its history. Copy it exactly.", field="secret")
    quotes = find_quotes({event.stream for event in events}, wordings(events), secret)
    return _Reach(memory, events, list(quotes))


def _checked_reason(reason: str, erased: set[str]) -> str:
    reason = one_line(reason)
    if not 0 < len(reason) <= MAX_REASON_LENGTH:
        raise Invalid(f"must be 1 to {MAX_REASON_LENGTH} characters.", field="reason")
    if describe_secret(reason) or any(holds(reason, text) for text in erased):
        raise Invalid("stays on the tombstone, so it must not repeat the memory or a secret.", field="reason")
    return reason


def _told(reach: _Reach) -> Redaction:
    about: set[UUID] = {subject for quote in reach.quotes for subject in quote.event.subjects}
    slugs = dict(Subject.objects.filter(id__in=about).values_list("id", "name"))

    def place(event: Event) -> str:
        if event.subjects:
            return f"memory {slugs[event.subjects[0]]}"
        return f"plan {event.plan}" if event.plan else "the audit log"

    return Redaction(
        tombstone=erased_slug(reach.memory.id),
        events=len(reach.events),
        cut_from=sorted({place(quote.event) for quote in reach.quotes if quote.without}),
        left_in=sorted({place(quote.event) for quote in reach.quotes if not quote.without}),
    )
