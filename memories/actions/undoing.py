"""Undoing one writer's events: a memory is given the state that its history has without them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from accounts.actions.repositories import register_repository
from accounts.queries import addresses_of
from memories.actions import archiving, links, proposing
from memories.actions.anchoring import append_anchoring
from memories.actions.reverting import anchoring_in, append_revision, revision_between
from memories.actions.stream import append_to
from memories.events import (
    MemoryConfirmationWithdrawn,
    MemoryRefiled,
    MemoryRestored,
    MemoryRevised,
    MemoryUnvouched,
    MemoryVouched,
    Place,
)
from memories.fields import EDITABLE_FIELDS, WORDING_FIELDS, parts_of
from memories.models import Memory
from memories.versions import LinkEnd, MemoryState, Outline, Value
from streams.refusals import Conflict, Invalid
from streams.tenancy.principal import Principal


@dataclass(frozen=True)
class Undo:
    memory: Memory
    present: MemoryState
    wanted: MemoryState
    is_writers_own: bool  # the writer recorded it, and nobody has taken it over
    needs_a_look: bool  # someone else has acted on the writer's words, which may live on

    @property
    def parts(self) -> list[str]:
        """What undoing changes. The text and place of a memory that stays archived are left as they are."""
        present, wanted = self.present, self.wanted
        parts = set()
        if present.archived != wanted.archived:
            parts.add("archiving")
        if present.links != wanted.links:
            parts.add("links")
        if present.proposals - wanted.proposals:
            parts.add("pending changes")
        if not (self.is_writers_own or (present.archived and wanted.archived)):
            parts |= parts_of(present.differing_values(wanted))
            if present.anchor_versions != wanted.anchor_versions:
                parts.add("anchors")
            if present.place != wanted.place:
                parts.add("scope")
        return sorted(parts)


def plan_undo(memory: Memory, history: Sequence[Outline], is_undone: Callable[[Outline], bool]) -> Undo:
    """Replays the history without the undone events.

    Anyone else who later reworded the memory or vouched for it had read it, so their wording is kept.
    """
    present, wanted = MemoryState.after(history[:1]), MemoryState.after(history[:1])
    is_writers_own, taken_over = is_undone(history[0]), False
    vouches = _current_vouches(history)
    # Another recovery may bring this writer's words back, and that is no repair of them.
    wanted_in_place_of = {_wording_digests(present): _wording_values(wanted)}
    for event in history[1:]:
        has_writers_text = is_writers_own or _wording_digests(present) != _wording_digests(wanted)
        present.apply(event)
        if is_undone(event) or (event.is_confirmation and has_writers_text and not is_writers_own):
            wanted_in_place_of[_wording_digests(present)] = _wording_values(wanted)
            continue
        if event.is_confirmation and wanted.anchored_at != present.anchored_at:
            wanted.anchored_at, wanted.confirmations = present.anchored_at, []
        wanted.apply(event)
        if event.data.get("recovery"):
            wanted.values |= wanted_in_place_of.get(_wording_digests(present), {})
        elif event.data.get("reworded") or event.version in vouches:
            wanted.values |= _wording_values(present)
            wanted.outdated |= present.outdated
            is_writers_own, taken_over = False, taken_over or has_writers_text
        elif event.type == MemoryRestored.stored_type and is_writers_own:
            is_writers_own, taken_over = False, True
        wanted_in_place_of[_wording_digests(present)] = _wording_values(wanted)
    archived_with_writers_text = (
        present.archived and wanted.archived and _wording_digests(present) != _wording_digests(wanted)
    )
    wanted.archived |= is_writers_own
    needs_a_look = (taken_over and not present.archived) or (
        archived_with_writers_text and not is_writers_own
    )
    return Undo(memory, present, wanted, is_writers_own, needs_a_look)


def _wording_values(state: MemoryState) -> dict[str, Value]:
    return {name: state.values[name] for name in WORDING_FIELDS}


def _wording_digests(state: MemoryState) -> tuple[str, ...]:
    return tuple(state.values[name].digest for name in WORDING_FIELDS)


def _current_vouches(history: Sequence[Outline]) -> set[int]:
    by_person = {}
    for event in history:
        if event.type == MemoryVouched.stored_type and "imported" not in event.actor:
            by_person[event.actor["person"]] = event.version
        elif event.type == MemoryUnvouched.stored_type:
            for address in addresses_of(event.actor["person"]):
                by_person.pop(address, None)
    return set(by_person.values())


def apply_undos(principal: Principal, undos: Sequence[Undo], reason: str) -> list[Undo]:
    """For memories that the caller has locked. Returns those with a link that could not be put back."""
    for undo in undos:
        _restore_fields(principal, undo, reason)
        for link in sorted(undo.present.links - undo.wanted.links):
            links.unlink(principal, undo.memory.slug, link.relation, _slug_of(link))
    # Links are put back last, since the writer may have reversed a chain of `supersedes` links.
    incomplete = []
    for undo in undos:
        results = [
            _relink(principal, undo.memory, link) for link in sorted(undo.wanted.links - undo.present.links)
        ]
        if not all(results):
            incomplete.append(undo)
    return incomplete


def _restore_fields(principal: Principal, undo: Undo, reason: str) -> None:
    memory, parts = undo.memory, set(undo.parts)
    if "pending changes" in parts:
        theirs = undo.present.proposals - undo.wanted.proposals
        memory = proposing.drop(principal, memory.slug, reason, version__in=theirs)
    if "archiving" in parts and not undo.wanted.archived:
        memory = archiving.restore(principal, memory.slug, reason)
    if parts & {*parts_of(EDITABLE_FIELDS), "anchors"}:
        memory = _restore_content(principal, memory, undo, reason)
    if "scope" in parts:
        place = Place.model_validate(undo.wanted.place)
        if place.repository:  # it may have been folded into another since
            place = place.model_copy(update={"repository": register_repository(principal, place.repository)})
        append_to(principal, memory, MemoryRefiled(place=place))
    if "archiving" in parts and undo.wanted.archived:
        archiving.archive(principal, memory.slug, reason)


def _restore_content(principal: Principal, memory: Memory, undo: Undo, reason: str) -> Memory:
    present, wanted = undo.present, undo.wanted
    if present.anchored_at == wanted.anchored_at and set(wanted.confirmations) <= set(present.confirmations):
        for version in sorted(set(present.confirmations) - set(wanted.confirmations)):
            withdrawal = MemoryConfirmationWithdrawn(confirmation=version, reason=reason)
            memory = append_anchoring(principal, memory, withdrawal)
        present = replace(present, confirmations=wanted.confirmations)
    revision = revision_between(principal, memory, present, wanted)
    if present.anchor_versions != wanted.anchor_versions:
        # Even if they are alike, or the writer's anchors would stay on the list for ever.
        anchors = {
            "anchoring": anchoring_in(principal, memory, wanted),
            "outdates_baselines": wanted.has_outdated_baselines or None,
        }
        revision = (revision or MemoryRevised()).model_copy(update=anchors)
    if revision is None:
        return memory
    return append_revision(
        principal, memory, revision.model_copy(update={"recovery": True, "reason": reason})
    )


def _slug_of(link: LinkEnd) -> str:
    return Memory.objects.values_list("slug", flat=True).get(id=link.target)


def _relink(principal: Principal, memory: Memory, link: LinkEnd) -> bool:
    try:
        links.link(principal, memory.slug, link.relation, _slug_of(link))
    except (Invalid, Conflict):  # someone has since linked the two the other way round
        return False
    return True
