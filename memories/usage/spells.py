"""Reads from the log how long memories stayed stale on the default branch, and what settled them."""

from accounts.events import MemberAddressChanged
from accounts.projections import rename_person
from memories import events
from memories.anchors.events import AnchorDrifted, AnchorRecovered
from memories.models import Memory
from memories.usage.counting import digest
from memories.usage.models import StaleSpell
from streams.log import cursors
from streams.log.payloads import EventPayload, payload_of
from streams.models import Event

_CURSOR = "stale spells"
_BATCH = 200
_OUTCOMES: dict[type[EventPayload], str] = {
    AnchorRecovered: "recovered",
    events.MemoryConfirmed: "confirmed",
    events.MemoryRevised: "revised",
    events.MemoryLinked: "superseded",
    events.MemoryArchived: "archived",
    events.MemoryRedacted: "archived",
}
_EVENT_TYPES = [
    AnchorDrifted.stored_type,
    MemberAddressChanged.stored_type,
    *(payload.stored_type for payload in _OUTCOMES),
]


def is_pending() -> bool:
    return cursors.is_behind(_CURSOR)


def read_new_events() -> bool:
    with cursors.unread(_CURSOR, _EVENT_TYPES, _BATCH) as unread:
        for event in unread:
            payload = payload_of(event)
            if isinstance(payload, AnchorDrifted):
                _begin(event, payload)
            elif isinstance(payload, MemberAddressChanged):
                rename_person(StaleSpell.objects.all(), "settled_by", payload)
            elif _may_settle(payload):
                _end(event, payload)
    return len(unread) == _BATCH


def _begin(event: Event, payload: AnchorDrifted) -> None:
    if not Memory.objects.filter(id=event.subjects[0], owner=0).exists():
        return
    spell, _ = StaleSpell.objects.get_or_create(
        team_id=event.team_id,
        memory_id=event.subjects[0],
        ended_at=None,
        defaults={"repository": payload.repository, "began_at": event.at, "drifted": []},
    )
    spell.drifted = list({*spell.drifted, digest(payload.anchor)})
    spell.save()


def _may_settle(payload: EventPayload) -> bool:
    if isinstance(payload, events.MemoryRevised):
        return payload.anchoring is not None  # new words alone leave it stale
    return not isinstance(payload, events.MemoryLinked) or payload.relation == "supersedes"


def _end(event: Event, payload: EventPayload) -> None:
    spell = StaleSpell.objects.filter(memory_id=event.subjects[-1], ended_at=None).first()
    if not spell:
        return
    if isinstance(payload, AnchorRecovered):
        spell.drifted = [anchor for anchor in spell.drifted if anchor != digest(payload.anchor)]
    else:
        spell.drifted, spell.settled_by = [], event.actor
    if not spell.drifted:
        spell.ended_at, spell.outcome = event.at, _OUTCOMES[type(payload)]
    spell.save()
