"""Each memory with the steps that would make it again. Nothing in them is particular to this server."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from accounts.queries import find_repository
from memories.actions.filing import place_of
from memories.anchors.baselines import Anchoring
from memories.anchors.queries import anchoring_of
from memories.events import MemoryConfirmationWithdrawn, MemoryConfirmed, MemoryRecorded, Place
from memories.models import Memory
from memories.queries import visible_memories
from memories.transfer.schemas import Author, ExportArguments, ExportedLink, ExportedMemory, Step
from streams.facts import Fact, fact_of
from streams.models import Event
from streams.principal import Actor, Principal
from streams.refusals import NotFound
from streams.viewer import Viewer

_PAGE_SIZE = 100
_PLAIN_FIELDS = {"title", "body", "kind", "tags", "immutable", "relation", "reason"}


def export_page(principal: Principal, arguments: ExportArguments) -> list[ExportedMemory]:
    exportable = visible_memories(principal).filter(redacted=False)
    chosen = exportable.filter(slug__gt=arguments.after or "")
    if arguments.repository:
        if (repository := find_repository(principal, arguments.repository)) is None:
            raise NotFound("the team has no such repository.", field="repository")
        chosen = chosen.filter(repository=repository)
    memories = list(chosen.order_by("slug")[:_PAGE_SIZE])
    streams: dict[UUID, list[Event]] = defaultdict(list)
    for event in Event.objects.filter(stream__in=[memory.id for memory in memories]).order_by("version"):
        streams[event.stream].append(event)
    subjects = {subject for events in streams.values() for event in events for subject in event.subjects}
    slugs = dict(exportable.filter(id__in=subjects).values_list("id", "slug"))
    viewer, anchored = Viewer.of(principal), anchoring_of(principal, memories)
    exported = []
    for memory in memories:
        history = list(_history(viewer, memory, streams[memory.id], slugs))
        exported.append(
            ExportedMemory(
                **{
                    name: getattr(memory, name) for name in ("slug", "title", "body", "kind", "tags", "scope")
                },
                repository=memory.repository or None,
                plan=memory.plan or None,
                anchors=anchored[memory.id].anchors,
                links=_standing_links(history),
                immutable=memory.immutable,
                archived=memory.archived,
                history=history,
            )
        )
    return exported


def _history(
    viewer: Viewer, memory: Memory, events: Sequence[Event], slugs: dict[UUID, str]
) -> Iterator[Step]:
    """Without what the viewer may not see, so a step's version here may be lower than its event's."""
    versions: dict[int, int] = {}
    for event in events:
        fact = fact_of(event)
        arguments = fact.model_dump(mode="json", include=_PLAIN_FIELDS, exclude_none=True)
        anchoring: Anchoring | None = getattr(fact, "anchoring", None)
        if anchoring and viewer.sees(anchoring.repository):
            arguments |= _anchors(fact, anchoring)
        elif anchoring and (isinstance(fact, MemoryConfirmed) or not arguments):
            continue
        place: Place | None = getattr(fact, "place", None)
        if place:
            arguments |= (place if viewer.sees(place.repository, place.plan) else place_of(memory)).shown(
                viewer
            )
        if not all(subject in slugs for subject in event.subjects):
            continue
        if event.subjects[1:]:
            arguments["target"] = slugs[event.subjects[1]]
        if isinstance(fact, MemoryConfirmationWithdrawn):
            if fact.confirmation not in versions:
                continue
            arguments["withdraw"] = versions[fact.confirmation]
        versions[event.version] = len(versions) + 1
        yield Step(type=event.type, at=event.dated, author=_author(event), arguments=arguments)


def _anchors(fact: Fact, anchoring: Anchoring) -> dict[str, Any]:
    baselines = [baseline.model_dump(mode="json") for baseline in anchoring.baselines]
    if isinstance(fact, MemoryConfirmed):
        return {"baseline": baselines[-1]}
    where = (
        {"repository": anchoring.repository}
        if isinstance(fact, MemoryRecorded) and anchoring.repository
        else {}
    )
    return {"anchors": anchoring.targets, "baselines": baselines, **where}


def _author(event: Event) -> Author:
    """An export carries no mark of an earlier import: the next import marks every author anyway."""
    actor = Actor.model_validate(event.actor)
    named = actor.imported if actor.imported and actor.imported.names_someone else actor
    return Author(person=named.person, agent=named.agent, session=named.session)


def _standing_links(history: Sequence[Step]) -> list[ExportedLink]:
    last = {
        (step.arguments["relation"], step.arguments["target"]): step.type
        for step in history
        if "relation" in step.arguments
    }
    standing = sorted(link for link, step in last.items() if step == "MemoryLinked")
    return [ExportedLink(relation=relation, target=target) for relation, target in standing]
