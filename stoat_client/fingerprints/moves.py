"""Following a part that left its place.

A move must land at a place that did not hold the part before, and a twin, moved or not, never stands in.
"""

import posixpath
from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

from stoat_client.fingerprints.baselines import MAX_LISTED, look_alikes
from stoat_client.fingerprints.formats import format_of
from stoat_client.fingerprints.sources import Source
from stoat_common.anchors.digests import compare
from stoat_common.anchors.records import Baseline, Part
from stoat_common.anchors.targets import InvalidTarget, Target, parse_target

Earlier = Callable[[str], Source | None]

_FEWEST_LINES_TO_TRAVEL = 3


class Place(NamedTuple):
    source: Source
    part: Part

    @property
    def target(self) -> Target:
        return Target(self.source.path, self.part.name)


class _Claim(NamedTuple):
    """How well a new place fits an old one. Claims compare field by field."""

    same_name: bool
    shared_ending: int  # path segments, from the file name backwards


def follow(
    baseline: Baseline,
    source: Source | None,
    candidates: Iterable[Source],
    renamed_to: str | None,
    before: Earlier | None,
) -> Place | None:
    """Where the part is now, intact or edited. `source` is the file at its old path."""
    stays = _stays_with_its_file(baseline)
    if stays and source:
        return None
    others = (file for file in candidates if file.path != baseline.path and _is_anchorable(file.path))
    found: list[Place] = []
    successor = None
    for file in chain([source] if source and not baseline.landmarks else [], others):
        found += [Place(file, part) for part in look_alikes(baseline, file)]
        if not source and file.path == renamed_to:
            successor = file
    search = _Search(baseline, found)
    if successor and (place := search.in_successor(successor)):
        return place
    fresh = [
        place
        for place in found
        if (not stays or place.source.fingerprint == baseline.file) and not search.was_there(place, before)
    ]
    return search.intact(fresh) or search.edited(fresh)


class _Search:
    def __init__(self, baseline: Baseline, found: list[Place]) -> None:
        self._baseline, self._origin = baseline, Target(baseline.path, baseline.name)
        self._rivals = baseline.twins + baseline.namesakes
        present = {self._key(place.target) for place in found}
        self._vanished_twins = [twin for twin in baseline.twins if self._key(twin) not in present]

    def in_successor(self, file: Source) -> Place | None:
        """A renamed file takes its parts along. But git pairs files by content, and may pick a twin."""
        baseline, target = self._baseline, Target(file.path, self._baseline.name)
        ours = _claim(target, self._origin)
        is_disputed = any(_claim(target, twin) >= ours for twin in self._vanished_twins)
        if is_disputed or (baseline.crowded and not baseline.selector):
            return None
        if not baseline.selector:
            part: Part | None = file.part()
        elif baseline.landmarks:
            part = file.lines.intact(baseline) or file.lines.edited(baseline)
        else:
            part = next((part for part in look_alikes(baseline, file) if part.name == baseline.name), None)
        return Place(file, part) if part else None

    def was_there(self, place: Place, before: Earlier | None) -> bool:
        """Whether this place held a look-alike when the baseline was taken, or may have."""
        baseline, key = self._baseline, self._key(place.target)
        if key in map(self._key, self._rivals):
            return True
        if place.source.path == baseline.path:  # listed first, and its edits may have been uncommitted
            return sum(namesake.path == baseline.path for namesake in baseline.namesakes) == MAX_LISTED
        if before:
            earlier = before(place.source.path)
            parts = look_alikes(baseline, earlier) if earlier else []
            return key in (self._key(Target(place.source.path, part.name)) for part in parts)
        if len(baseline.namesakes) < MAX_LISTED or place.source.fingerprint == baseline.file:
            return False
        # The list is full. It has all those with the very same name, unless even its last has that name.
        last = baseline.namesakes[-1]
        return not _claim(place.target, self._origin).same_name or _claim(last, self._origin).same_name

    def intact(self, fresh: list[Place]) -> Place | None:
        """The new place with the same content that no look-alike can account for."""
        baseline = self._baseline
        if baseline.crowded:
            return None
        if baseline.landmarks:
            parts = ((place.source, place.source.lines.intact(baseline)) for place in fresh)
            fresh = [Place(file, part) for file, part in parts if part]
        same = [place for place in fresh if compare(place.part.fingerprint, baseline.fingerprint) == "same"]

        def is_ours(place: Place) -> bool:
            ours = _claim(place.target, self._origin)
            beats_twins = all(_claim(place.target, twin) < ours for twin in self._vanished_twins)
            return (ours.same_name and beats_twins) or len(same) > len(self._vanished_twins)

        return self._nearest(filter(is_ours, same))

    def edited(self, fresh: list[Place]) -> Place | None:
        """The new place with the same full name or, if the name is one of a kind, in any class."""

        def is_ours(place: Place) -> bool:
            is_unique = not self._rivals and len(fresh) == 1
            differs = compare(place.part.fingerprint, self._baseline.fingerprint) != "same"
            return differs and (is_unique or _claim(place.target, self._origin).same_name)

        return self._nearest(filter(is_ours, fresh))

    def _nearest(self, places: Iterable[Place]) -> Place | None:
        """Of the places to which no look-alike has a better claim."""

        def is_free(place: Place) -> bool:
            ours = _claim(place.target, self._origin)
            better = (rival for rival in self._rivals if _claim(place.target, rival) > ours)
            return not any(_claim(place.target, it).same_name or it in self._vanished_twins for it in better)

        def nearness(place: Place) -> tuple[_Claim, int, Target]:
            shared_start = _shared(place.source.path.split("/"), self._origin.path.split("/"))
            return _claim(place.target, self._origin), shared_start, place.target

        return max(filter(is_free, places), key=nearness, default=None)

    def _key(self, place: Target) -> Target:
        """Line numbers shift, so a file counts as one place for a line range."""
        return Target(place.path) if self._baseline.landmarks else place


def _claim(new: Target, old: Target) -> _Claim:
    shared_ending = _shared(new.path.split("/")[::-1], old.path.split("/")[::-1])
    has_name = new.selector and not new.lines
    return _Claim(new.selector == old.selector if has_name else shared_ending > 0, shared_ending)


def _shared(one: list[str], other: list[str]) -> int:
    return len(posixpath.commonprefix([one, other]))


def _stays_with_its_file(baseline: Baseline) -> bool:
    """The same key, pin or couple of lines in another file is most likely another setting."""
    if lines := baseline.target.lines:
        return lines[1] - lines[0] + 1 < _FEWEST_LINES_TO_TRAVEL
    format_ = format_of(baseline.path)
    return bool(baseline.selector and format_ and format_.parts == "keys")


def _is_anchorable(path: str) -> bool:
    try:
        return parse_target(path) == Target(path)
    except InvalidTarget:
        return False
