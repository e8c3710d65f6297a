"""What a session did, across plans and memories. It is read from the log, as the caller may see it."""

from datetime import datetime
from itertools import islice
from uuid import UUID

from pydantic import Field

from accounts.queries import AddressHistory
from plans.events import NumberAttached
from plans.references import References, issue_nodes, merged, references_in
from plans.sessions import SessionCard, session_cards, session_events
from streams.log.feed import ShownEvent, shown_events, within_bytes
from streams.log.payloads import Origin
from streams.refusals import Invalid, NotFound
from streams.tenancy.principal import Principal

MAX_ENTRIES = 500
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


class JournalEntry(References):
    at: datetime
    type: str
    origin: Origin
    deed: str = Field(description="A verb, such as `claimed`.")
    plan: str | None
    node: str | None
    memory: str | None
    text: str = Field(description="The note, question, outcome or title that went with it.")


class Journal(References, SessionCard):
    entries: list[JournalEntry] = Field(
        description=f"The latest {MAX_ENTRIES}, or fewer if large; oldest first."
    )
    truncated: bool = Field(description="Whether earlier entries were left out.")


def access_journal(principal: Principal, session: str, agent: str | None = None) -> Journal:
    """`agent` is a token's name or id. It is needed if several others used this session id."""
    events = session_events(principal)
    cards = [
        card
        for card in session_cards(events, [session], AddressHistory())
        if agent in (None, card.actor.agent, str(card.token))
    ]
    cards = [card for card in cards if card.token == principal.actor.token] or cards
    if not cards:
        raise NotFound("no session of this name has left anything that you can see.", field="session")
    if len(cards) > 1:
        choices = ", ".join(f"{card.actor.agent} ({card.token})" for card in cards)
        raise Invalid(f"several tokens used this session id. Name one: {choices}.", field="agent")
    events = events.filter(session=session, actor__token=str(cards[0].token)).order_by("-position")
    issues = issue_nodes(events.filter(type=NumberAttached.stored_type).values("stream"))
    newest_first = (_entry(event, issues) for event in shown_events(events[: MAX_ENTRIES + 1], principal))
    entries = within_bytes(islice(newest_first, MAX_ENTRIES))[::-1]
    return Journal(
        **dict(cards[0]),
        entries=entries,
        truncated=next(newest_first, None) is not None,
        **dict(merged(entries)),
    )


def _entry(event: ShownEvent, issues: set[UUID]) -> JournalEntry:
    data = event.data
    texts = (data[name] for name in ("note", "question", "title", "reason") if data.get(name))
    return JournalEntry(
        at=event.at,
        type=event.type,
        origin=event.origin,
        deed=_VERBS.get(event.type) or event.type.removeprefix("Memory").lower(),
        plan=event.plan,
        node=data.get("node"),
        memory=data.get("slug"),
        text=str(next(texts, "")),
        **dict(references_in(event, issues)),
    )
