"""Exporting each memory with the steps that recreate it. They hold no id of this server's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, Func, IntegerField, OuterRef, Q, QuerySet, TextField, UUIDField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce

from accounts.queries import access_repository, repositories
from memories.actions.scope import place_of
from memories.anchors.clientless.events import with_taken_baseline
from memories.anchors.queries import anchoring_of
from memories.baselines import Anchoring
from memories.events import (
    MemoryChangeProposed,
    MemoryConfirmationWithdrawn,
    MemoryConfirmed,
    MemoryRecorded,
    Place,
    Proposal,
)
from memories.fields import EDITABLE_FIELDS
from memories.history import first_within
from memories.models import Link, Memory
from memories.pending.models import PendingChange
from memories.projections import erased_slug
from memories.queries import visible_memories
from memories.transfer.schemas import Author, ExportArguments, ExportedLink, ExportedMemory, ExportPage, Step
from streams.log.payloads import EventPayload, payload_of
from streams.models import Event
from streams.refusals import NotFound, TooLarge
from streams.tenancy.principal import Actor, Principal
from streams.tenancy.viewer import Viewer

_PAGE_SIZE = 100
_PAGE_BYTES = 500_000
_UNSPLIT_PAGE_BYTES = 2_000_000
_PLAIN_FIELDS = {*EDITABLE_FIELDS, "immutable", "relation", "reason", "outdates_baselines"}
_STORED_FIELDS = (*EDITABLE_FIELDS, "slug", "scope", "immutable", "archived")


def export_page(principal: Principal, arguments: ExportArguments) -> ExportPage:
    exportable = visible_memories(principal).filter(redacted=False, owner=0)  # an export is passed around
    chosen = exportable.filter(slug__gt=arguments.after or "")
    if arguments.after_version:
        chosen = exportable.filter(slug__gte=arguments.after or "")
    if arguments.repository:
        chosen = chosen.filter(repository=access_repository(principal, arguments.repository))
    memories = list(chosen.order_by("slug")[:_PAGE_SIZE])
    if arguments.after_version and [memory.slug for memory in memories[:1]] != [arguments.after]:
        raise NotFound("this memory was redacted or moved during the export. Export again.", field="after")
    # Events give the name that a repository had at the time.
    names = {name: own for own, aliases in repositories(principal).items() for name in (own, *aliases)}
    reader = replace(principal, repositories=frozenset(names)) if principal.limited else principal
    steps = _exportable_events(reader, exportable)
    streams, next_version = _page_of(steps, memories, arguments)
    memories = memories[: len(streams)]

    targets = {target for events in streams.values() for event in events for target in event.subjects[1:]}
    slugs = dict(Memory.objects.filter(id__in=targets).values_list("id", "slug"))
    links, anchored = _links(memories, exportable), anchoring_of(principal, memories)
    viewer = Viewer.of(reader)
    exported = [
        ExportedMemory(
            **{name: getattr(memory, name) for name in _STORED_FIELDS},
            repository=memory.repository or None,
            plan=memory.plan or None,
            anchors=anchored[memory.id].anchors,
            links=links[memory.id],
            history=_history(viewer, memory, streams[memory.id], slugs, steps, names),
        )
        for memory in memories
    ]
    redacted_times = [] if exported else _redacted_times(principal)
    return ExportPage(memories=exported, next_version=next_version, redacted_times=redacted_times)


def _redacted_times(principal: Principal) -> list[datetime]:
    """By these a client finds the files that it exported earlier, under slugs that are now erased."""
    candidates = visible_memories(principal).filter(slug__startswith="redacted-").only("slug")
    erased = [memory.id for memory in candidates if memory.slug == erased_slug(memory.id)]
    return [event.claimed_at for event in Event.objects.filter(stream__in=erased, version=1)]


def _exportable_events(principal: Principal, exportable: QuerySet[Memory]) -> QuerySet[Event]:
    """Without links to what is not exported, and changes only to anchors that the caller may not see."""
    events = Event.objects.alias(target=Cast(KT("data__target"), UUIDField())).filter(
        Q(target=None) | Exists(exportable.filter(id=OuterRef("target")))
    )
    # A change that has landed is there as an ordinary event, and a dropped one changed nothing.
    pending = PendingChange.objects.filter(
        Q(successor_id=None) | Q(successor_id__in=exportable.values("id")),
        Q() if principal.repositories is None else Q(repository__in=principal.repositories),
        memory=OuterRef("stream"),
        version=OuterRef("version"),
    )
    events = events.filter(~Q(type__startswith="MemoryChange") | Exists(pending))
    if principal.repositories is None:
        return events
    events = events.alias(
        anchored_in=Coalesce(KT("text__anchoring__repository"), Value(""), output_field=TextField()),
        edited=Coalesce(*(KT(f"{field.column}__{name}") for name, field in EDITABLE_FIELDS.items())),
    ).filter(Q(anchored_in__in=["", *principal.repositories]) | Q(edited__isnull=False))
    withdrawn = Cast(KT("data__confirmation"), IntegerField())
    confirmation = events.filter(stream=OuterRef("stream"), version=OuterRef("withdrawn"))
    return events.alias(withdrawn=withdrawn).filter(Q(withdrawn=None) | Exists(confirmation))


def _page_of(
    steps: QuerySet[Event], memories: Sequence[Memory], arguments: ExportArguments
) -> tuple[dict[UUID, list[Event]], int]:
    """The events of the first memories that fit a page, and the version at which the last one is cut."""
    if not memories:
        return {}, 0
    ids, read_at = [memory.id for memory in memories], {memory.id: memory.version for memory in memories}
    in_order = (
        steps.filter(stream__in=ids)
        .exclude(stream=ids[0], version__lte=arguments.after_version or 0)
        .order_by(
            Func(Value(ids), F("stream"), function="array_position", output_field=IntegerField()), "version"
        )
    )
    may_split = arguments.after_version is not None
    streams: dict[UUID, list[Event]] = {ids[0]: []}
    for event in first_within(in_order, _PAGE_BYTES if may_split else _UNSPLIT_PAGE_BYTES):
        if event.version <= read_at[event.stream]:
            streams.setdefault(event.stream, []).append(event)
    last = ids[len(streams) - 1]
    cut_at = max((event.version for event in streams[last]), default=read_at[last])
    if not steps.filter(stream=last, version__gt=cut_at, version__lte=read_at[last]).exists():
        return streams, 0
    if may_split:
        return streams, cut_at
    if len(streams) == 1:
        raise TooLarge(
            f"The history of '{memories[0].slug}' spans pages. Upgrade `stoat`, or send after_version."
        )
    del streams[last]
    return streams, 0


def _links(memories: Sequence[Memory], exportable: QuerySet[Memory]) -> dict[UUID, list[ExportedLink]]:
    stored = Link.objects.filter(source__in=memories, target__in=exportable)
    links = defaultdict(list)
    for source, relation, target in sorted(stored.values_list("source_id", "relation", "target__slug")):
        links[source].append(ExportedLink(relation=relation, target=target))
    return links


def _history(
    viewer: Viewer,
    memory: Memory,
    events: Sequence[Event],
    slugs: dict[UUID, str],
    steps: QuerySet[Event],
    names: dict[str, str],
) -> list[Step]:
    history: list[Step] = []
    numbers: dict[int, int] = {}
    for event in events:
        payload = payload_of(event)
        arguments = payload.model_dump(mode="json", include=_PLAIN_FIELDS, exclude_none=True)
        anchoring: Anchoring | None = getattr(payload, "anchoring", None)
        if anchoring and viewer.sees(anchoring.repository):
            arguments |= _anchors(payload, with_taken_baseline(memory.id, event.version, anchoring))
        place: Place | None = getattr(payload, "place", None)
        if place:
            seen = place if viewer.sees(place.repository, place.plan) else place_of(memory)
            arguments |= seen.shown(viewer)
        if event.subjects[1:]:
            arguments["target"] = slugs[event.subjects[1]]
        if isinstance(payload, MemoryChangeProposed) and payload.proposal:
            arguments |= {"action": payload.action, **_proposal(payload.proposal)}
        if isinstance(payload, MemoryConfirmationWithdrawn):
            numbers = numbers or _step_numbers(steps.filter(stream=memory.id))
            arguments["withdraw"] = numbers[payload.confirmation]
        arguments = _with_present_names(arguments, names)
        history.append(Step(type=event.type, at=event.claimed_at, author=_author(event), arguments=arguments))
    return history


def _with_present_names(value: Any, names: dict[str, str], field: str = "") -> Any:
    """Places, baselines and markers each name a repository."""
    if isinstance(value, dict) and field != "fingerprints":
        return {key: _with_present_names(part, names, key) for key, part in value.items()}
    if isinstance(value, list):
        return [_with_present_names(part, names) for part in value]
    return names.get(value, value) if field == "repository" else value


def _step_numbers(steps: QuerySet[Event]) -> dict[int, int]:
    """Each version's step number, which is lower than the version if earlier events are left out."""
    versions = steps.order_by("version").values_list("version", flat=True)
    return {version: number for number, version in enumerate(versions, 1)}


def _anchors(payload: EventPayload, anchoring: Anchoring) -> dict[str, Any]:
    baselines = [baseline.model_dump(mode="json") for baseline in anchoring.baselines]
    if isinstance(payload, MemoryConfirmed):
        return {"baseline": baselines[-1]}
    arguments: dict[str, Any] = {"anchors": anchoring.targets, "baselines": baselines}
    if isinstance(payload, MemoryRecorded) and anchoring.repository:
        arguments["repository"] = anchoring.repository
    return arguments | anchoring.model_dump(include={"commit"})


def _proposal(proposal: Proposal) -> dict[str, Any]:
    stored = proposal.model_dump(mode="json")
    revision = stored["edits"]
    if proposal.anchoring:
        revision |= {"anchors": proposal.anchoring.targets, "baselines": stored["anchoring"]["baselines"]}
    return {"revision": revision, "unmerged": stored["code"]}


def _author(event: Event) -> Author:
    """An export carries no mark of an earlier import: the next import marks every author anyway."""
    actor = Actor.model_validate(event.actor)
    named = actor.imported if actor.imported and actor.imported.names_someone else actor
    return Author(person=named.person, agent=named.agent, session=named.session)
