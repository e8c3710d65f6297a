"""From a memory's events to its snapshot."""

from typing import Any
from uuid import UUID

from accounts.events import MemberAddressChanged, MemberRemoved, RepositoryRenamed
from accounts.projections import rename_person
from memories import slugs
from memories.anchors.clientless import projections  # noqa: F401 (registers them)
from memories.anchors.projections import add_baseline, note_rewording, replace_anchors, withdraw_baseline
from memories.events import (
    MemoryArchived,
    MemoryChangeDropped,
    MemoryChangeLanded,
    MemoryChangeProposed,
    MemoryConfirmationWithdrawn,
    MemoryConfirmed,
    MemoryLinked,
    MemoryRecorded,
    MemoryRedacted,
    MemoryRefiled,
    MemoryRenamed,
    MemoryRestored,
    MemoryRevised,
    MemoryUnlinked,
    MemoryUnvouched,
    MemoryVouched,
)
from memories.facets.recounting import recount
from memories.fields import EDITABLE_FIELDS, ERASABLE_FIELDS
from memories.models import Link, Memory
from memories.pending.models import PendingChange
from memories.pending.projections import keep_wordings_whole
from memories.provisional import update_provisional
from memories.search.indexing import reindex
from memories.usage import projections as usage_projections  # noqa: F401 (registers them)
from streams.log.payloads import projection
from streams.models import Event, Subject


def erased_slug(memory_id: UUID) -> str:
    return f"redacted-{memory_id.hex}"


def advance(event: Event, **changes: Any) -> None:
    """Gives the memory the event's version and these changes, and has it reindexed."""
    Memory.objects.filter(id=event.stream).update(version=event.version, updated_at=event.dated, **changes)
    reindex(event.stream)


@projection
def recorded(event: Event, payload: MemoryRecorded) -> None:
    memory = Memory.objects.create(
        team_id=event.team_id,
        id=event.stream,
        slug=payload.slug or erased_slug(event.stream),
        version=event.version,
        **payload.model_dump(include=set(EDITABLE_FIELDS)),
        **payload.place.model_dump(),
        immutable=payload.immutable,
        author=event.actor,
        created_at=event.dated,
        imported_at=event.at if "imported" in event.actor else None,
        updated_at=event.dated,
        recorded_digest=payload.digest(),
        retry_key=payload.retry_key,
    )
    Subject.objects.create(
        team_id=event.team_id,
        id=memory.id,
        name=memory.slug,
        repository=memory.repository,
        plan=memory.plan,
        owner=memory.owner,
    )
    if payload.anchoring:
        replace_anchors(event, payload.anchoring)
    if "imported" in event.actor:
        update_provisional(memory.id)
    reindex(memory.id)


@projection
def revised(event: Event, payload: MemoryRevised) -> None:
    changes = payload.model_dump(include=set(EDITABLE_FIELDS), exclude_none=True)
    if payload.anchoring:
        replace_anchors(event, payload.anchoring)
    note_rewording(event, payload)
    if payload.reworded and (payload.anchoring or payload.outdates_baselines):
        keep_wordings_whole(event.stream)
    if payload.reworded:
        changes |= {"revised_by": event.actor, "vouched_by": []}
    advance(event, **changes)
    if payload.reworded or payload.anchoring:
        update_provisional(event.stream)


@projection
def confirmed(event: Event, payload: MemoryConfirmed) -> None:
    if payload.anchoring:
        add_baseline(event, payload.anchoring)
    advance(event)
    update_provisional(event.stream)


@projection
def confirmation_withdrawn(event: Event, payload: MemoryConfirmationWithdrawn) -> None:
    withdraw_baseline(event, payload.confirmation)
    advance(event)
    update_provisional(event.stream)


@projection
def pending_changed(
    event: Event, payload: MemoryChangeProposed | MemoryChangeLanded | MemoryChangeDropped
) -> None:
    advance(event)


@projection
def refiled(event: Event, payload: MemoryRefiled) -> None:
    advance(event, **payload.place.model_dump())
    Subject.objects.filter(id=event.stream).update(
        repository=payload.place.repository, plan=payload.place.plan
    )


@projection
def renamed(event: Event, payload: MemoryRenamed) -> None:
    slug = slugs.set_aside(Memory.objects.get(id=event.stream))
    advance(event, slug=slug)
    Subject.objects.filter(id=event.stream).update(name=slug)


@projection
def archived_or_restored(event: Event, payload: MemoryArchived | MemoryRestored) -> None:
    advance(event, archived=isinstance(payload, MemoryArchived))


@projection
def vouched_or_withdrawn(event: Event, payload: MemoryVouched | MemoryUnvouched) -> None:
    if "imported" in event.actor:  # a file cannot vouch
        return advance(event)
    before = Memory.objects.values_list("vouched_by", flat=True).get(id=event.stream)
    others = [person for person in before if person != event.actor["person"]]
    advance(
        event, vouched_by=[*others, event.actor["person"]] if isinstance(payload, MemoryVouched) else others
    )
    return update_provisional(event.stream)


@projection
def redacted(event: Event, payload: MemoryRedacted) -> None:
    slug = erased_slug(event.stream)
    erased = {name: MemoryRecorded.model_fields[name].default for name in ERASABLE_FIELDS}
    advance(
        event,
        slug=slug,
        archived=True,
        redacted=True,
        provisional=False,
        recorded_digest="",
        vouched_by=[],
        **erased,
    )
    Subject.objects.filter(id=event.stream).update(name=slug)


@projection
def linked(event: Event, payload: MemoryLinked) -> None:
    Link.objects.create(
        team_id=event.team_id, source_id=event.stream, relation=payload.relation, target_id=payload.target
    )
    advance(event)


@projection
def unlinked(event: Event, payload: MemoryUnlinked) -> None:
    Link.objects.filter(source_id=event.stream, relation=payload.relation, target_id=payload.target).delete()
    advance(event)


@projection
def member_removed(event: Event, payload: MemberRemoved) -> None:
    _replace_voucher(payload.email, [])


@projection
def address_changed(event: Event, payload: MemberAddressChanged) -> None:
    recount(*Memory.objects.filter(author__contains={"person": payload.old}).values_list("id", flat=True))
    rename_person(Memory.objects.all(), "author", payload)
    rename_person(Memory.objects.all(), "revised_by", payload)
    rename_person(PendingChange.objects.all(), "actor", payload)
    _replace_voucher(payload.old, [payload.email])


def _replace_voucher(person: str, replacement: list[str]) -> None:
    for memory in Memory.objects.filter(vouched_by__contains=[person]).only("vouched_by"):
        position = memory.vouched_by.index(person)
        memory.vouched_by[position : position + 1] = replacement
        memory.save(update_fields=["vouched_by"])
        update_provisional(memory.id)
        reindex(memory.id)


@projection
def repository_renamed(event: Event, payload: RepositoryRenamed) -> None:
    filed = Memory.objects.filter(repository=payload.folded)
    for memory_id in filed.values_list("id", flat=True):
        reindex(memory_id)
    filed.update(repository=payload.repository)
    Subject.objects.filter(repository=payload.folded).update(repository=payload.repository)
