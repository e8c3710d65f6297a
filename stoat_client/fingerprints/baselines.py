"""Takes a baseline: a part's fingerprint, the symbols that it uses, and its twins and namesakes."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace

from stoat_client.fingerprints.formats import format_of
from stoat_client.fingerprints.parts import Part, Unanchorable
from stoat_client.fingerprints.quotations import require_holding, settings_avoided
from stoat_client.fingerprints.sources import Source
from stoat_common.anchors.conditions import NO_FILE, Condition
from stoat_common.anchors.digests import compare
from stoat_common.anchors.records import Baseline
from stoat_common.anchors.targets import Target

MAX_LISTED = 25  # of twins, of namesakes and of uses, so that 50 baselines fit in one request


def take_baseline(
    target: Target, source: Source, others: Iterable[Source] = (), condition: Condition | None = None
) -> Baseline:
    """Fingerprint `target` in `source`, noting its twins there and in `others`."""
    part = source.part(target.selector)
    baseline = Baseline(
        target.path, target.selector, part.name, part.fingerprint, source.fingerprint, condition=condition
    )
    require_holding(baseline.claim, source, part)
    baseline = replace(baseline, outside=settings_avoided(condition, source, part))
    if target.lines:
        if source.lines.is_blank(*target.lines):
            raise Unanchorable(f"{target} is blank, so it could not be found again.")
        baseline = replace(baseline, landmarks=source.lines.landmarks(*target.lines))
    elif target.selector:
        used = source.outline.uses(part.name)[:MAX_LISTED]
        baseline = replace(baseline, uses={use.name: use.fingerprint for use in used})
    return _with_look_alikes(baseline, source, others)


def absent_file(path: str) -> Baseline:
    return Baseline(path, "", "", fingerprint="", file="", condition=NO_FILE)


def could_hold(target: Target, path: str) -> bool:
    """Whether a file at `path` is of a kind that could hold this target after a move, or its twin."""
    return not target.selector or bool(target.lines) or format_of(path) == format_of(target.path)


def search_word(target: Target) -> str | None:
    """A word for `git grep -F` that any file holding this target must contain, if there is one."""
    format_ = format_of(target.path)
    if target.lines or not format_ or format_.parts != "symbols":
        return None
    words = re.findall(r"\w+", target.selector)
    return words[-1] if words else None


def look_alikes(baseline: Baseline, source: Source) -> list[Part]:
    """The parts of a file that have the baseline's name or, where parts have no names, its content."""
    target = baseline.target
    if not target.selector:
        same_name = posixpath.basename(source.path) == posixpath.basename(target.path)
        return [source.part()] if same_name or source.fingerprint == baseline.fingerprint else []
    word = search_word(target) or ""
    if source.is_binary or not could_hold(target, source.path) or not source.has_word(word):
        return []
    if span := target.lines:
        starts = source.lines.copies(baseline)[:1]
        return [source.lines.part(start, start + span[1] - span[0]) for start in starts]
    try:
        return source.outline.namesakes(baseline.name)
    except Unanchorable:
        return []


def _with_look_alikes(baseline: Baseline, source: Source, others: Iterable[Source]) -> Baseline:
    twins: list[Target] = []
    namesakes: list[Target] = []

    def note(file: Source) -> None:
        for part in look_alikes(baseline, file):
            place = Target(file.path, part.name)
            if file is source and (part.name == baseline.name or baseline.landmarks):
                continue
            if compare(part.fingerprint, baseline.fingerprint) == "same":
                twins.append(place)
            else:
                namesakes.append(place)

    note(source)
    for other in others:
        if len(twins) > MAX_LISTED:
            break
        if other.path != source.path:
            note(other)
    namesakes.sort(key=lambda place: (place.selector != baseline.name, place.path != baseline.path))
    return replace(
        baseline,
        twins=twins[:MAX_LISTED],
        namesakes=namesakes[:MAX_LISTED],
        crowded=len(twins) > MAX_LISTED,
    )
