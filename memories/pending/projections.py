"""From a memory's events to its pending changes."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.events import RepositoryFolded
from memories.anchors.models import NO_BASELINE, Anchor
from memories.anchors.projections import create_anchors
from memories.baselines import Anchoring
from memories.events import MemoryChangeDropped, MemoryChangeLanded, MemoryChangeProposed, MemoryRedacted
from memories.fields import WORDING_FIELDS
from memories.models import Memory
from memories.pending.models import PendingChange
from streams.log.payloads import projection
from streams.models import Event


@projection
def add_change(event: Event, payload: MemoryChangeProposed) -> None:
    if payload.replaces:
        _remove(PendingChange.objects.filter(memory_id=event.stream, version=payload.replaces))
    if payload.proposal is None:  # redacted
        return
    code, anchoring = payload.proposal.code, payload.proposal.anchoring
    PendingChange.objects.create(
        team_id=event.team_id,
        memory_id=event.stream,
        version=event.version,
        action=payload.action,
        successor_id=payload.successor,
        **payload.proposal.model_dump(mode="json"),
        reason=payload.reason or "",
        repository=code.repository,
        branch=code.branch,
        actor=event.actor,
        since=event.at,
    )
    markers = Anchoring(repository=code.repository, targets=[], baselines=[code.as_baseline()], wording=0)
    create_anchors(event, markers, NO_BASELINE, is_pending=True)
    if anchoring and anchoring.baselines:
        # Numbered below zero, so that a client cannot take it for one of the memory's own.
        latest = anchoring.model_copy(update={"baselines": anchoring.baselines[-1:]})
        create_anchors(event, latest, -event.version, is_pending=True)
    flag_memories({event.stream, payload.successor})


@projection
def end_change(event: Event, payload: MemoryChangeLanded | MemoryChangeDropped) -> None:
    changes = PendingChange.objects.filter(memory_id=event.stream)
    _remove(changes.filter(version=payload.change))
    if isinstance(payload, MemoryChangeLanded):
        changes.update(overtaken=True)


def keep_wordings_whole(memory_id: UUID) -> None:
    """Before a memory is reworded for other code, gives its pending revisions the words that they left alone.

    Otherwise a branch's title would land, trusted, above a body that its author never saw.
    """
    for change in PendingChange.objects.filter(memory_id=memory_id, action="revise").select_related("memory"):
        change.edits = {name: getattr(change.memory, name) for name in WORDING_FIELDS} | change.edits
        change.save(update_fields=["edits"])


@projection
def forget_changes(event: Event, payload: MemoryRedacted) -> None:
    _remove(PendingChange.objects.filter(memory_id=event.stream))


@projection
def fold_changes(event: Event, payload: RepositoryFolded) -> None:
    PendingChange.objects.filter(repository=payload.folded).update(repository=payload.repository)


def _remove(changes: QuerySet[PendingChange]) -> None:
    for change in changes:
        Anchor.objects.filter(memory_id=change.memory_id, version=change.version, is_pending=True).delete()
        concerned = {change.memory_id, change.successor_id}
        change.delete()
        flag_memories(concerned)


def flag_memories(ids: Collection[UUID | None]) -> None:
    """Brings `Memory.has_pending` up to date."""
    changes = PendingChange.objects.filter(Q(memory_id=OuterRef("id")) | Q(successor_id=OuterRef("id")))
    Memory.objects.filter(id__in=[one for one in ids if one]).update(has_pending=Exists(changes))
