"""Changing where a memory is filed.

A memory's stream is personal or shared for life, so no history ever changes its readers. A move between
the two records what the memory says now as a new one, and archives the old.
"""

from typing import Any

from memories.actions import archiving, links, record
from memories.actions.scope import place_for, place_of
from memories.actions.stream import append_to
from memories.anchors.models import Anchor
from memories.anchors.queries import anchoring_of
from memories.events import MemoryRefiled, MemoryRenamed, Place, Scope
from memories.fields import EDITABLE_FIELDS
from memories.models import Memory
from memories.queries import access_memory_to_change, visible_links
from memories.schemas import RecordArguments
from streams.refusals import Conflict, Forbidden
from streams.tenancy.principal import Principal


def refile(principal: Principal, slug: str, scope: Scope, repository: str | None, plan: str | None) -> Memory:
    memory = access_memory_to_change(principal, slug)
    place = place_for(principal, scope, repository or memory.repository, plan or memory.plan)
    if place == place_of(memory):
        return memory
    if memory.owner:
        return _share(principal, memory, place)
    if place.owner:
        return _make_personal(principal, memory, place)
    return append_to(principal, memory, MemoryRefiled(place=place))


def _share(principal: Principal, memory: Memory, place: Place) -> Memory:
    if memory.archived:
        raise Conflict(f"'{memory.slug}' is archived. Restore it first.", field="slug")
    arguments = _copy_of(principal, memory, place).model_copy(update={"slug": memory.slug})
    to_keep = visible_links(principal, memory).filter(source=memory, target__owner=0)
    kept: list[tuple[Any, str]] = list(to_keep.values_list("relation", "target__slug"))
    private = append_to(principal, memory, MemoryRenamed())
    archiving.archive(principal, private.slug, f"Shared as {memory.slug}.")
    shared, _ = record.record(principal, arguments)
    for relation, target in kept:
        shared, _ = links.link_once_merged(principal, shared.slug, relation, target)
    return shared


def _make_personal(principal: Principal, memory: Memory, place: Place) -> Memory:
    writers = [memory.author, memory.revised_by or memory.author]
    people = {*memory.vouched_by, *(writer.get("person") for writer in writers)}
    if people != {principal.actor.person} or "imported" in memory.author:
        raise Forbidden(
            "others wrote or vouched for this, so it stays with the team. Record a personal one of your own.",
            field="scope",
        )
    personal, _ = record.record(principal, _copy_of(principal, memory, place))
    archiving.archive(principal, memory.slug, "Its author withdrew it.")
    return personal


def _copy_of(principal: Principal, memory: Memory, place: Place) -> RecordArguments:
    anchored = anchoring_of(principal, [memory])[memory.id]
    anchors = Anchor.objects.filter(memory=memory, active=True)
    repository = anchors.values_list("repository", flat=True).first() if anchored.anchors else None
    # The new memory would take the baselines of earlier wordings, which come first, as its own.
    superseded = anchors.exclude(reworded_at=None).values("baseline").distinct().count()
    del anchored.baselines[:superseded]
    stored = {name: getattr(memory, name) for name in (*EDITABLE_FIELDS, "immutable")} | dict(anchored)
    return RecordArguments.model_construct(
        **stored,
        scope=place.scope,
        repository=place.repository or repository or None,
        plan=place.plan or None,
    )
