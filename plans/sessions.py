"""The agents' sessions. They are read from the log, as the caller may see it."""

from collections.abc import Collection
from datetime import UTC, date, datetime, time
from typing import Annotated
from uuid import UUID

from django.db.models import Count, Func, JSONField, Max, Min, Q, QuerySet
from pydantic import AwareDatetime, BaseModel, Field

from accounts.queries import AddressHistory, find_repository, members, repositories
from memories.events import MemoryLinked, MemoryUnlinked, memory_event_types
from memories.schemas import Slug
from memories.usage.events import MemoryReportedWrong
from plans.events import ClaimRenewed, PlanEvent, event_types
from streams.log.feed import visible_events
from streams.models import IN_SESSION, Event
from streams.operations.arguments import Arguments
from streams.tenancy.principal import Actor, Principal
from streams.tenancy.viewer import Viewer

_FIRST_STRETCH, _MAX_STRETCH = 500, 8000  # events
# An import adds what its file says of the author, and is still the work of the session that ran it.
_CALLER = Func("actor", template="(%(expressions)s - 'imported')", output_field=JSONField())
_Name = Annotated[str, Field(max_length=500)]


class SessionsArguments(Arguments):
    plan: Slug | None = None
    person: _Name | None = Field(None, description="Their e-mail address, present or former.")
    repository: _Name | None = None
    day: date | None = Field(None, description="In UTC.")
    before: AwareDatetime | None = Field(None, description="The last page's `before`.")
    limit: Annotated[int, Field(ge=1, le=200)] = 20


class SessionCard(BaseModel):
    session: str
    token: UUID
    actor: Actor
    started_at: datetime
    last_at: datetime
    claims: int
    reports: int
    memories: int = Field(description="How many it recorded.")


class Sessions(BaseModel):
    sessions: list[SessionCard]
    before: str | None = Field(None, description="Where the next page starts, if there is one.")


def journal_types() -> frozenset[str]:
    listed = memory_event_types() | event_types(PlanEvent, MemoryReportedWrong)
    return frozenset(listed - event_types(ClaimRenewed, MemoryLinked, MemoryUnlinked))


def session_events(principal: Principal) -> QuerySet[Event]:
    """The events that belong in a journal and that the caller may see."""
    return visible_events(principal).filter(IN_SESSION, type__in=journal_types(), actor__has_key="token")


def list_sessions(principal: Principal, asked: SessionsArguments) -> Sessions:
    """The most recently active first. Counts and times are of the events that pass the filters."""
    history = AddressHistory()
    person = (asked.person or "").strip().lower()
    if person and not members(principal).filter(person__email=person).exists():
        person = history.present_address(person, held_at=datetime.min.replace(tzinfo=UTC))
    filters = _filters(principal, asked, history.addresses_of(person) if person else [])
    if filters is None:
        return Sessions(sessions=[])
    events = session_events(principal).filter(filters)
    found: list[SessionCard] = []
    known: set[str] = set()
    latest: set[str] = set()
    end, stretch = asked.before, _FIRST_STRETCH
    # Backwards through the log, until a page is sure. With no other condition, Postgres keeps to an index.
    while True:
        earlier = Event.objects.filter(IN_SESSION, filters).exclude(session__in=latest)
        if end:
            earlier = earlier.filter(at__lte=end)
        rows = list(earlier.order_by("-at").values_list("session", "at")[:stretch])
        latest = {session for session, _ in rows}
        found += [
            card
            for card in session_cards(events, latest - known, history)
            if person in ("", card.actor.person) and not (asked.before and card.last_at >= asked.before)
        ]
        known |= latest
        if len(rows) < stretch:
            return _page(found, asked.limit)
        end, stretch = rows[-1][1], min(stretch * 4, _MAX_STRETCH)
        if sum(card.last_at >= end for card in found) > asked.limit:
            return _page(found, asked.limit)


def _filters(principal: Principal, asked: SessionsArguments, addresses: list[str]) -> Q | None:
    """None if they name what the caller may not know of."""
    filters = Q(person__in=addresses) if addresses else Q()
    if asked.plan:
        if not Viewer.of(principal).sees(plan=asked.plan):
            return None
        filters &= Q(plan=asked.plan)
    if asked.repository:
        name = find_repository(principal, asked.repository)
        if not name:
            return None
        filters &= Q(repository__in=[name, *repositories(principal)[name]])  # the log keeps former names
    if asked.day:
        filters &= Q(at__range=[datetime.combine(asked.day, edge, UTC) for edge in (time.min, time.max)])
    return filters


def _page(cards: list[SessionCard], limit: int) -> Sessions:
    cards = sorted(cards, key=lambda card: card.last_at, reverse=True)
    if len(cards) <= limit:
        return Sessions(sessions=cards)
    end = cards[limit - 1].last_at
    return Sessions(sessions=[card for card in cards if card.last_at >= end], before=end.isoformat())


def session_cards(
    events: QuerySet[Event], names: Collection[str], history: AddressHistory
) -> list[SessionCard]:
    """One for each token that used one of these session ids, under its person's present address."""
    rows = (
        events.filter(session__in=names)
        .values(caller=_CALLER)
        .annotate(
            started_at=Min("at"),
            last_at=Max("at"),
            claims=Count("at", filter=Q(type="NodeClaimed")),
            reports=Count("at", filter=Q(type="NodeReported")),
            memories=Count("at", filter=Q(type="MemoryRecorded")),
        )
    )
    cards: dict[tuple[str, UUID], SessionCard] = {}
    for row in rows.order_by("last_at"):
        actor = {**row["caller"], "person": history.present_address(row["caller"]["person"], row["last_at"])}
        card = SessionCard.model_validate({**actor, **row, "actor": actor})
        if earlier := cards.get((card.session, card.token)):  # the address changed during the session
            card.started_at = earlier.started_at
            card.claims += earlier.claims
            card.reports += earlier.reports
            card.memories += earlier.memories
        cards[card.session, card.token] = card
    return list(cards.values())
