"""What a session did, across plans and memories. It is read from the log, as the caller may see it."""

from datetime import datetime
from itertools import islice
from uuid import UUID

from django.db.models import Count, Func, JSONField, Max, Min, Q, QuerySet
from pydantic import BaseModel, Field

from memories.events import MemoryLinked, MemoryUnlinked, memory_event_types
from memories.usage.events import MemoryReportedWrong
from plans.events import ClaimRenewed, PlanEvent, event_types
from streams import log
from streams.log.feed import ShownEvent, shown_events, visible_events, within_bytes
from streams.log.payloads import Origin
from streams.models import Event
from streams.refusals import Invalid, NotFound
from streams.tenancy.principal import Actor, Principal
from streams.tenancy.viewer import Viewer

MAX_ENTRIES = 500
_FIRST_STRETCH = 2000  # events
# An import adds what its file says of the author, and is still the work of the session that ran it.
_CALLER = Func("actor", template="(%(expressions)s - 'imported')", output_field=JSONField())
_VERBS = {
    "MemoryReportedWrong": "reported as wrong",
    "PlanSaved": "saved",
    "NodeClaimed": "claimed",
    "NodeReleased": "released",
    "NodeReported": "reported on",
    "NumberAttached": "attached a number to",
    "TaskCompleted": "completed",
    "QuestionAsked": "asked",
    "NodeObserved": "observed",
    "GateObserved": "ran",
    "GateAsserted": "ran",
}


class SessionCard(BaseModel):
    session: str
    token: UUID
    actor: Actor
    started_at: datetime
    last_at: datetime
    claims: int
    reports: int
    memories: int = Field(description="How many it recorded.")


class JournalEntry(BaseModel):
    at: datetime
    type: str
    origin: Origin
    deed: str = Field(description="A verb, such as `claimed`.")
    plan: str | None
    node: str | None
    memory: str | None
    text: str = Field(description="The note, question, outcome or title that went with it.")
    commits: list[str]
    pull_requests: list[str]


class Journal(SessionCard):
    entries: list[JournalEntry] = Field(
        description=f"The latest {MAX_ENTRIES}, or fewer if large; oldest first."
    )
    truncated: bool = Field(description="Whether earlier entries were left out.")
    commits: list[str]
    pull_requests: list[str]


def _events(principal: Principal) -> QuerySet[Event]:
    """The sessions' events that belong in a journal and that the caller may see."""
    types = (memory_event_types() | event_types(PlanEvent, MemoryReportedWrong)) - event_types(
        ClaimRenewed, MemoryLinked, MemoryUnlinked
    )
    return visible_events(principal).filter(type__in=types, actor__has_key="token").exclude(session="")


def sessions(
    principal: Principal, *, named: str | None = None, plan: str | None = None, limit: int = 50
) -> list[SessionCard]:
    """The most recently active first. With a `plan`, those that worked on it, and what they did there."""
    events = _events(principal)
    if plan:
        if not Viewer.of(principal).sees(plan=plan):
            return []
        events = events.filter(plan=plan)
    latest = [named] if named else _latest_sessions(events, log.head(principal.team_id), limit)
    rows = (
        events.filter(session__in=latest)
        .values(caller=_CALLER)
        .annotate(
            started_at=Min("at"),
            last_at=Max("at"),
            claims=Count("at", filter=Q(type="NodeClaimed")),
            reports=Count("at", filter=Q(type="NodeReported")),
            memories=Count("at", filter=Q(type="MemoryRecorded")),
        )
    )
    return [
        SessionCard.model_validate({**row["caller"], **row, "actor": row["caller"]})
        for row in rows.order_by("-last_at")[:limit]
    ]


def _latest_sessions(events: QuerySet[Event], end: int, limit: int) -> list[str]:
    """Reads the log backwards from `end`, in growing stretches, and no further than it needs to."""
    found: list[str] = []
    stretch = _FIRST_STRETCH
    while end > 0 and len(found) < limit:
        unseen = events.filter(position__gt=end - stretch, position__lte=end).exclude(session__in=found)
        newest_first = unseen.values("session").annotate(last=Max("position")).order_by("-last")
        found += newest_first.values_list("session", flat=True)[: limit - len(found)]
        end, stretch = end - stretch, stretch * 4
    return found


def access_journal(principal: Principal, session: str, agent: str | None = None) -> Journal:
    """`agent` is a token's name or id. It is needed if several others used this session id."""
    cards = [
        card
        for card in sessions(principal, named=session)
        if agent in (None, card.actor.agent, str(card.token))
    ]
    cards = [card for card in cards if card.token == principal.actor.token] or cards
    if not cards:
        raise NotFound("no session of this name has left anything that you can see.", field="session")
    if len(cards) > 1:
        choices = ", ".join(f"{card.actor.agent} ({card.token})" for card in cards)
        raise Invalid(f"several tokens used this session id. Name one: {choices}.", field="agent")
    actor = cards[0].actor.model_dump(mode="json")
    events = _events(principal).filter(session=session, actor__contains=actor).order_by("-position")
    newest_first = map(_entry, shown_events(events[: MAX_ENTRIES + 1], principal))
    entries = within_bytes(islice(newest_first, MAX_ENTRIES))[::-1]
    return Journal(
        **dict(cards[0]),
        entries=entries,
        truncated=next(newest_first, None) is not None,
        commits=list(dict.fromkeys(commit for entry in entries for commit in entry.commits)),
        pull_requests=list(dict.fromkeys(pull for entry in entries for pull in entry.pull_requests)),
    )


def _entry(event: ShownEvent) -> JournalEntry:
    data = event.data
    texts = (data[name] for name in ("note", "question", "title", "reason", "number") if data.get(name))
    return JournalEntry(
        at=event.at,
        type=event.type,
        origin=event.origin,
        deed=_VERBS.get(event.type) or event.type.removeprefix("Memory").lower(),
        plan=event.plan,
        node=data.get("node"),
        memory=data.get("slug"),
        text=str(next(texts, "")),
        commits=data.get("commits", []),
        pull_requests=data.get("pull_requests", []),
    )
