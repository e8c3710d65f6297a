"""Judging a baseline against the files as they are now."""

import re
from collections.abc import Iterable
from contextlib import suppress

from stoat_client.fingerprints import quotations
from stoat_client.fingerprints.moves import Place, SourceAtBaseline, follow
from stoat_client.fingerprints.parts import AnchorResult, Part, Unanchorable, Unreadable
from stoat_client.fingerprints.sources import Source
from stoat_common.anchors.conditions import NO_FILE, REDACTED
from stoat_common.anchors.digests import Comparison, compare, method_of
from stoat_common.anchors.records import Baseline
from stoat_common.anchors.targets import Target


def judge(
    baseline: Baseline,
    source: Source | None,
    candidates: Iterable[Source] = (),
    *,
    renamed_to: str | None = None,
    before: SourceAtBaseline | None = None,
) -> AnchorResult:
    """Check a baseline. `source` is the file now at its path, or None if there is none.

    `candidates` are files that it may have moved to: at least those added or edited since the baseline,
    and those of its twins.
    `renamed_to` is the path among them that git takes for the file's new name, if the file is gone.
    `before` gives a path's file as it was when the baseline was taken, or None if there was none. Pass it
    whenever that commit is at hand: it rules out places that the baseline had no room to list.
    """
    if baseline.condition == NO_FILE:
        return AnchorResult("changed", source.part()) if source else AnchorResult("valid")
    if source and source.fingerprint == baseline.file and baseline.landmarks:
        return AnchorResult("valid", source.part(baseline.selector))
    try:
        if source and (part := _find_in_place(baseline, source)):
            shifted = baseline.landmarks and part.name != baseline.name
            return _compare_at(baseline, Place(source, part), before, moved=bool(shifted))
        if source and baseline.landmarks and (part := source.lines.edited(baseline)):
            return AnchorResult(
                "changed", part, None if part.name == baseline.name else Target(source.path, part.name)
            )
        place = follow(baseline, source, candidates, renamed_to, before)
        if place and baseline.keeps_mentioned(place.part.name):
            return _compare_at(baseline, place, before, moved=True)
        return _not_found(baseline, source) if source and not baseline.landmarks else AnchorResult("missing")
    except Unreadable:
        return AnchorResult("unverified", reason="unreadable")
    except Unanchorable:
        # The selector now means several sections, or a pin has lost its version.
        return AnchorResult("changed")


def _find_in_place(baseline: Baseline, source: Source) -> Part | None:
    if not baseline.selector:
        return source.part()
    if baseline.landmarks:
        return source.lines.intact(baseline)
    outline = source.outline
    part = outline.unchanged(baseline.name, baseline.fingerprint)
    part = part or outline.find(baseline.name) or outline.find(baseline.selector)
    # A short selector can come to match a look-alike that outlived the anchored part.
    return None if part and Target(source.path, part.name) in baseline.twins + baseline.namesakes else part


def _not_found(baseline: Baseline, source: Source) -> AnchorResult:
    """Missing, unless the name is still in the file and the parser may have overlooked the part."""
    if re.split(r"\.| > ", baseline.name)[-1].encode() in source.content:
        if source.outline.damaged:
            return AnchorResult("unverified", reason="unreadable")
        if source.outline.method not in ("", method_of(baseline.fingerprint)):
            return AnchorResult("unverified", reason="other_grammar")
    return AnchorResult("missing")


def _compare_at(
    baseline: Baseline, place: Place, before: SourceAtBaseline | None, *, moved: bool
) -> AnchorResult:
    part, moved_to = place.part, place.target if moved else None
    comparison = compare(baseline.fingerprint, part.fingerprint)
    # A quotation that was cut says nothing, so the whole part counts.
    if baseline.condition and REDACTED not in baseline.condition.text:
        # A version that is quoted from another file is judged there, while the pin still leads to it.
        is_judged_elsewhere = any(used.is_quoted for used in baseline.follows) and (
            comparison == "same" or place.source.outline.has_version_elsewhere(part)
        )
        if not (
            is_judged_elsewhere or quotations.holds(baseline.condition, place.source, part, baseline.outside)
        ):
            return AnchorResult("changed", part, moved_to)
        uses, around = _changed_uses(baseline, place, moved), comparison == "different"
        return AnchorResult("moved" if moved else "valid", part, moved_to, uses, changed_around=around)
    if comparison == "unknown":
        comparison = _compare_by_this_method(baseline, place, before)
    match comparison:
        case "same":
            return AnchorResult(
                "moved" if moved else "valid", part, moved_to, _changed_uses(baseline, place, moved)
            )
        case "different":
            return AnchorResult("changed", part, moved_to)
        case "unknown":
            return AnchorResult("unverified", part, moved_to, reason="other_grammar")


def _compare_by_this_method(baseline: Baseline, place: Place, before: SourceAtBaseline | None) -> Comparison:
    """Fingerprint the anchored code again, by this client's method, if that code is at hand."""
    for file in filter(None, (place.source, before(baseline.path) if before else None)):
        with suppress(Unanchorable):
            old = file.part(baseline.name).fingerprint
            if file.fingerprint == baseline.file or compare(old, baseline.fingerprint) == "same":
                return compare(old, place.part.fingerprint)
    return "unknown"


def _changed_uses(baseline: Baseline, place: Place, moved: bool) -> tuple[str, ...]:
    """The symbols that the part used which have changed, or were deleted while the part stayed put."""

    def changed(name: str, was: str) -> bool:
        now = place.source.outline.unchanged(name, was) or place.source.outline.find(name)
        return compare(was, now.fingerprint) == "different" if now else not moved

    return tuple(name for name, was in baseline.uses.items() if changed(name, was))
