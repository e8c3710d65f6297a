"""Confirming, revising and archiving several memories at once, each through the tool that does it alone."""

from typing import Any

from memories.events import MemoryArchived, MemoryConfirmed, MemoryEvent, MemoryRevised
from memories.fields import WORDING_FIELDS
from memories.models import Memory
from memories.pending.models import PendingChange
from memories.queries import access_memory_to_change, require_version
from memories.review.schemas import Outcome, Settlement
from memories.schemas import Written
from stoat_common.anchors.doubt import SETTLING_TOOLS
from stoat_common.text import one_line, shortened
from streams.models import Event
from streams.operations.registry import OPERATIONS
from streams.refusals import Refusal
from streams.tenancy import writing
from streams.tenancy.principal import Principal

_EVENTS: dict[str, type[MemoryEvent]] = {
    "confirm": MemoryConfirmed,
    "revise": MemoryRevised,
    "archive": MemoryArchived,
}
_STATUSES = {"confirm": "confirmed", "revise": "revised", "archive": "archived"}
_NO_BASELINE = "No new baseline was taken. To make it trusted, confirm it in a checkout of its code."


def settle(principal: Principal, items: list[dict[str, Any]]) -> list[Outcome]:
    slugs = [shortened(one_line(str(item.get("slug", ""))).lower(), 200) for item in items]
    outcomes = {}
    # By slug, so that two batches lock their memories in the same order.
    for index in sorted(range(len(items)), key=slugs.__getitem__):
        try:
            with writing(principal.team_id):
                outcomes[index] = _settle_one(principal, items[index])
        except Refusal as refusal:
            outcomes[index] = Outcome(slug=slugs[index], status="refused", detail=str(refusal))
    return [outcomes[index] for index in range(len(items))]


def _settle_one(principal: Principal, item: dict[str, Any]) -> Outcome:
    settlement = Settlement.parse({name: item.get(name) for name in Settlement.model_fields})
    tool = OPERATIONS[SETTLING_TOOLS[settlement.action]]
    unwanted = Settlement.model_fields.keys() - tool.arguments.model_fields.keys()
    given = {name: value for name, value in item.items() if name not in unwanted and value is not None}
    arguments = tool.parse(principal, given)
    memory = access_memory_to_change(principal, settlement.slug)
    status = _STATUSES[settlement.action]
    if _is_repeat(principal, memory, settlement, arguments.model_dump(include=set(WORDING_FIELDS))):
        return Outcome(slug=memory.slug, status=status, version=memory.version, detail="It was done already.")
    require_version(memory, settlement.expected_version)
    written = tool.function(principal, arguments)
    assert isinstance(written, Written)
    lacks_baseline = settlement.action == "revise" and memory.anchored and "baselines" not in given
    detail = _NO_BASELINE if lacks_baseline else written.notice
    return Outcome(slug=memory.slug, status=status, version=written.version, detail=detail)


def _is_repeat(principal: Principal, memory: Memory, settlement: Settlement, words: dict[str, Any]) -> bool:
    """Whether the one change since the expected version is this caller's, and did the same."""
    if memory.version != settlement.expected_version + 1:
        return False
    last = Event.objects.get(stream=memory.id, version=memory.version)
    if {**last.actor, "session": None} != {**principal.actor.model_dump(mode="json"), "session": None}:
        return False
    now = {name: getattr(memory, name) for name in words}
    if pending := PendingChange.objects.filter(memory=memory, version=memory.version).first():
        now |= pending.edits
        # Confirming a pending revision proposes it anew.
        is_alike = pending.action == ("archive" if settlement.action == "archive" else "revise")
    else:
        is_alike = last.type == _EVENTS[settlement.action].stored_type
    return is_alike and all(text in (None, now[name]) for name, text in words.items())
