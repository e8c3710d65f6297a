"""Holding a change back until the code that called for it is merged, and giving one up."""

from typing import Any
from uuid import UUID

from accounts.actions.repositories import register_repository
from memories.actions.stream import append_to
from memories.anchors.queries import anchoring_of
from memories.anchors.schemas import CheckoutName
from memories.anchors.trust import trust_reports
from memories.baselines import Anchoring, Marker, StoredCode
from memories.events import ChangeAction, MemoryChangeDropped, MemoryChangeProposed, Proposal
from memories.models import Memory
from memories.pending.holding import Holding, holdings
from memories.pending.models import PendingChange
from memories.queries import access_memory_to_change
from memories.schemas import Written
from streams.log.payloads import payload_of
from streams.models import Event
from streams.tenancy.principal import Principal

AWAITS_MERGE = "This applies where your branch's code is, and for everyone else once that is merged."


def written(memory: Memory) -> Written:
    """The reply to a write, which says so if the change has to wait."""
    waits = (
        memory.has_pending and PendingChange.objects.filter(memory=memory, version=memory.version).exists()
    )
    return Written.of(memory, AWAITS_MERGE if waits else None)


def holding_at(principal: Principal, memory: Memory, repository: str, checkout: str) -> Holding:
    """The memory as the writer's own checkout reads it."""
    return holdings(principal, [memory], CheckoutName(repository=repository, id=checkout))[0]


def must_wait(principal: Principal, memory: Memory, code: StoredCode) -> bool:
    """A memory whose own code was never merged holds nothing on the default branch, so need not wait."""
    if memory.owner:  # nobody else reads it
        return False
    is_marked = bool(code.markers or holding_at(principal, memory, code.repository, code.checkout).applied)
    return is_marked and not _awaits_merge(principal, memory)


def _awaits_merge(principal: Principal, memory: Memory) -> bool:
    [report] = trust_reports(principal, [memory], None)
    return any(anchor.reason == "awaiting_merge" for anchor in report.anchors)


def unmerged_code_of(principal: Principal, memory: Memory) -> StoredCode | None:
    """The code of the memory's latest baseline, if the default branch lacks it."""
    if not _awaits_merge(principal, memory):
        return None
    baseline = anchoring_of(principal, [memory])[memory.id].baselines[-1]
    markers = [
        Marker(**dict(anchor), base=anchor.fingerprints.get("default_tip", "")) for anchor in baseline.anchors
    ]
    return StoredCode(**baseline.model_dump(exclude={"anchors"}), markers=markers)


def propose(
    principal: Principal,
    memory: Memory,
    code: StoredCode,
    action: ChangeAction,
    *,
    edits: dict[str, Any] | None = None,
    anchoring: Anchoring | None = None,
    successor: UUID | None = None,
    reason: str | None = None,
    confirms: bool = False,
) -> Memory:
    """For a locked memory. It builds on a like change that applies in the writer's checkout.

    It replaces that change only on the same branch, since the other branch may be merged first.
    """
    applied = holding_at(principal, memory, code.repository, code.checkout).applied
    alike = [change for change in applied if (change.action, change.successor_id) == (action, successor)]
    earlier = alike[-1] if alike else None
    markers = {
        marker.target: marker
        for change in (applied if not code.markers else alike[-1:])
        for marker in StoredCode.model_validate(change.code).markers
    }
    markers |= {marker.target: marker for marker in code.markers}
    if earlier:
        edits, reason = earlier.edits | (edits or {}), reason or earlier.reason or None
        anchoring = anchoring or (earlier.anchoring and Anchoring.model_validate(earlier.anchoring))
    located = {"repository": register_repository(principal, code.repository), "markers": [*markers.values()]}
    proposal = Proposal(
        edits={name: value for name, value in (edits or {}).items() if value != getattr(memory, name)},
        anchoring=anchoring,
        code=StoredCode(**dict(code) | located),
    )
    replaces = earlier.version if earlier and earlier.branch == code.branch else None
    if action == "revise" and not (proposal.edits or proposal.anchoring):
        return drop(principal, memory.slug, reason, version=replaces) if replaces else memory
    if _is_pending_already(memory, action, successor, proposal):
        return memory
    payload = MemoryChangeProposed(
        action=action,
        successor=successor,
        replaces=replaces,
        confirms=confirms,
        proposal=proposal,
        reason=reason,
    )
    return append_to(principal, memory, payload)


def _is_pending_already(
    memory: Memory, action: ChangeAction, successor: UUID | None, proposal: Proposal
) -> bool:
    stored = PendingChange.objects.filter(memory=memory, action=action, successor_id=successor)
    return proposal.model_dump(mode="json") in list(stored.values(*Proposal.model_fields))


def withdraw_confirmation(
    principal: Principal, memory: Memory, version: int, reason: str | None
) -> Memory | None:
    """Brings back the pending revision as it was before. None if that version did not confirm one."""
    proposals = Event.objects.filter(stream=memory.id, type=MemoryChangeProposed.stored_type)
    event = proposals.filter(version=version, data__confirms=True).first()
    change = PendingChange.objects.filter(memory=memory, version=version).first()
    if not (event and change and principal.covers(change.repository)):
        return None
    if not event.data["replaces"]:
        return drop(principal, memory.slug, reason, version=version)
    earlier = payload_of(proposals.get(version=event.data["replaces"]))
    assert isinstance(earlier, MemoryChangeProposed)
    notes = {"replaces": version, "confirms": False, "reason": reason or earlier.reason}
    return append_to(principal, memory, earlier.model_copy(update=notes))


def drop(principal: Principal, slug: str, reason: str | None = None, **which: Any) -> Memory:
    """Gives up the memory's pending changes that have these field values."""
    memory = access_memory_to_change(principal, slug)
    if not memory.has_pending:
        return memory
    for change in PendingChange.objects.filter(memory=memory, **which).order_by("version"):
        if principal.covers(change.repository):
            memory = append_to(principal, memory, MemoryChangeDropped(change=change.version, reason=reason))
    return memory
