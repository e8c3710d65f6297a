"""From a memory's events to its snapshot."""

from typing import Any
from uuid import UUID

from memories.anchors.projections import add_baseline, replace_anchors, withdraw_baseline
from memories.events import (
    MemoryArchived,
    MemoryConfirmationWithdrawn,
    MemoryConfirmed,
    MemoryLinked,
    MemoryRecorded,
    MemoryRedacted,
    MemoryRefiled,
    MemoryRestored,
    MemoryRevised,
    MemoryUnlinked,
    MemoryUnvouched,
    MemoryVouched,
)
from memories.models import Link, Memory
from memories.search.indexing import reindex
from streams.log.payloads import projection
from streams.models import Event, Subject


def erased_slug(memory_id: UUID) -> str:
    return f"redacted-{memory_id.hex}"


def advance(event: Event, **changes: Any) -> None:
    """Every event on a memory's stream ends in this."""
    Memory.objects.filter(id=event.stream).update(version=event.version, updated_at=event.dated, **changes)
    reindex(event.stream)


@projection
def recorded(event: Event, fact: MemoryRecorded) -> None:
    memory = Memory.objects.create(
        team_id=event.team_id,
        id=event.stream,
        slug=fact.slug or erased_slug(event.stream),
        version=event.version,
        title=fact.title,
        body=fact.body,
        kind=fact.kind,
        tags=fact.tags,
        **fact.place.model_dump(),
        immutable=fact.immutable,
        author=event.actor,
        created_at=event.dated,
        updated_at=event.dated,
        recorded_digest=fact.digest(),
        retry_key=fact.retry_key,
    )
    Subject.objects.create(
        team_id=event.team_id, id=memory.id, name=memory.slug, repository=memory.repository, plan=memory.plan
    )
    if fact.anchoring:
        replace_anchors(event, fact.anchoring)
    reindex(memory.id)


@projection
def revised(event: Event, fact: MemoryRevised) -> None:
    changes = fact.model_dump(include={"title", "body", "tags", "kind"}, exclude_none=True)
    if fact.anchoring:
        replace_anchors(event, fact.anchoring)
    advance(event, **changes, **({"revised_by": event.actor, "vouched_by": []} if fact.reworded else {}))


@projection
def confirmed(event: Event, fact: MemoryConfirmed) -> None:
    if fact.anchoring:
        add_baseline(event, fact.anchoring)
    advance(event)


@projection
def confirmation_withdrawn(event: Event, fact: MemoryConfirmationWithdrawn) -> None:
    withdraw_baseline(event, fact.confirmation)
    advance(event)


@projection
def refiled(event: Event, fact: MemoryRefiled) -> None:
    advance(event, **fact.place.model_dump())
    Subject.objects.filter(id=event.stream).update(repository=fact.place.repository, plan=fact.place.plan)


@projection
def archived_or_restored(event: Event, fact: MemoryArchived | MemoryRestored) -> None:
    advance(event, archived=isinstance(fact, MemoryArchived))


@projection
def vouched_or_withdrawn(event: Event, fact: MemoryVouched | MemoryUnvouched) -> None:
    if "imported" in event.actor:  # a file cannot vouch
        return advance(event)
    before = Memory.objects.values_list("vouched_by", flat=True).get(id=event.stream)
    others = [person for person in before if person != event.actor["person"]]
    return advance(
        event, vouched_by=[*others, event.actor["person"]] if isinstance(fact, MemoryVouched) else others
    )


@projection
def redacted(event: Event, fact: MemoryRedacted) -> None:
    slug = erased_slug(event.stream)
    erased = {"title": "", "body": "", "tags": [], "recorded_digest": "", "vouched_by": []}
    advance(event, slug=slug, archived=True, redacted=True, **erased)
    Subject.objects.filter(id=event.stream).update(name=slug)


@projection
def linked(event: Event, fact: MemoryLinked) -> None:
    Link.objects.create(
        team_id=event.team_id, source_id=event.stream, relation=fact.relation, target_id=fact.target
    )
    advance(event)


@projection
def unlinked(event: Event, fact: MemoryUnlinked) -> None:
    Link.objects.filter(source_id=event.stream, relation=fact.relation, target_id=fact.target).delete()
    advance(event)
