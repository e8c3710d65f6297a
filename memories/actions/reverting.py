"""Giving a memory the text and anchors that it had before. That is a new version: no history is lost."""

from typing import Any

from accounts.actions.repositories import register_repository
from memories.actions import archiving, proposing
from memories.actions.anchoring import append_anchoring
from memories.actions.stream import append_to
from memories.anchors.clientless.events import with_taken_baseline
from memories.anchors.past_texts import current_wording
from memories.baselines import MAX_BASELINES, Anchoring
from memories.events import MemoryRevised
from memories.fields import changes_wording
from memories.models import Memory
from memories.queries import access_memory_to_change, require_version
from memories.schemas import RestoreArguments
from memories.versions import MemoryState, outlines
from streams.log.payloads import payload_of
from streams.models import Event
from streams.refusals import Conflict, Forbidden, NotFound
from streams.tenancy.principal import Principal

_NO_ANCHORS = Anchoring(repository="", targets=[], baselines=[], wording=0)


def restore(principal: Principal, arguments: RestoreArguments) -> Memory:
    """Brings a memory out of the archive, and back to `version` if one is given. Scope and links stay."""
    memory = access_memory_to_change(principal, arguments.slug)
    revision = _revision_to_version(principal, memory, arguments.version) if arguments.version else None
    if arguments.expected_version is not None and (revision or memory.archived):
        require_version(memory, arguments.expected_version)
    if arguments.version:  # which takes back the caller's own later revisions, merged or not
        own = {"version__gt": arguments.version, "actor__person": principal.actor.person}
        proposing.drop(principal, memory.slug, arguments.reason, action="revise", **own)
    elif not memory.archived:
        proposing.drop(principal, memory.slug, arguments.reason, action="archive")
    memory = archiving.restore(principal, memory.slug, arguments.reason)
    if revision is None:
        return memory
    notes = {"restored_version": arguments.version, "reason": arguments.reason}
    return append_revision(principal, memory, revision.model_copy(update=notes))


def _revision_to_version(principal: Principal, memory: Memory, version: int) -> MemoryRevised | None:
    if version > memory.version:
        raise NotFound(f"this memory's versions are 1 to {memory.version}.", field="version")
    history = list(outlines(Event.objects.filter(stream=memory.id)))
    present, earlier = MemoryState.after(history), MemoryState.after(history[:version])
    revision = revision_between(principal, memory, present, earlier)
    if revision and memory.immutable:
        raise Conflict(f"'{memory.slug}' is immutable. Withdraw its confirmations instead.", field="slug")
    return revision


def revision_between(
    principal: Principal, memory: Memory, present: MemoryState, wanted: MemoryState
) -> MemoryRevised | None:
    """The event that gives the memory the `wanted` fields and anchors. None if it has them."""
    differing = {name: wanted.values[name].version for name in present.differing_values(wanted)}
    stored = Event.objects.filter(stream=memory.id, version__in=differing.values())
    payloads = {event.version: payload_of(event) for event in stored}
    changes: dict[str, Any] = {name: getattr(payloads[version], name) for name, version in differing.items()}
    if present.anchor_versions != wanted.anchor_versions:
        now, then = (anchoring_in(principal, memory, state) for state in (present, wanted))
        if now != then:
            changes["anchoring"] = then
    if not changes:
        return None
    if present.has_outdated_baselines or wanted.has_outdated_baselines:
        changes["outdates_baselines"] = wanted.has_outdated_baselines
    return MemoryRevised(**changes, reworded=changes_wording(changes))


def append_revision(principal: Principal, memory: Memory, revision: MemoryRevised) -> Memory:
    if revision.anchoring is None:
        return append_to(principal, memory, revision)
    wording = memory.version + 1 if revision.reworded else current_wording(memory.id)
    anchoring = revision.anchoring.model_copy(update={"wording": wording})
    return append_anchoring(principal, memory, revision.model_copy(update={"anchoring": anchoring}))


def anchoring_in(principal: Principal, memory: Memory, state: MemoryState) -> Anchoring:
    """The anchors with the baselines that counted in `state`, so that trust is judged as it was then."""
    events = Event.objects.filter(stream=memory.id, version__in=state.anchor_versions[-MAX_BASELINES:])
    stored = events.order_by("version").values_list("version", "text__anchoring")
    given = [
        with_taken_baseline(memory.id, version, Anchoring.model_validate(one)) for version, one in stored
    ]
    if not given or not given[-1].targets:
        return _NO_ANCHORS
    latest = given[-1]
    try:  # it may have been folded into another since
        repository = latest.repository and register_repository(principal, latest.repository)
    except Forbidden:
        raise Forbidden(
            f"'{memory.slug}' has been anchored in a repository that this token does not cover."
        ) from None
    baselines = [
        baseline.model_copy(update={"repository": repository})
        for anchoring in given
        if anchoring.wording == latest.wording
        for baseline in anchoring.baselines
    ]
    return Anchoring(
        repository=repository,
        targets=latest.targets,
        baselines=baselines[-MAX_BASELINES:],
        wording=0,
        commit=latest.commit,
    )
