"""Finds where a part has moved to.

A move must land at a place that did not hold the part before, and a copy that already existed (a twin)
is never taken for the original.
"""

import posixpath
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from stoat_client.fingerprints.baselines import MAX_LISTED, look_alikes, search_word
from stoat_client.fingerprints.formats import format_of
from stoat_client.fingerprints.parts import Part, Unanchorable
from stoat_client.fingerprints.sources import Source
from stoat_common.anchors.digests import compare
from stoat_common.anchors.records import Baseline
from stoat_common.anchors.targets import InvalidTarget, Target, parse_target

SourceAtBaseline = Callable[[str], Source | None]

_MIN_LINES_TO_FOLLOW = 3


class Place(NamedTuple):
    source: Source
    part: Part

    @property
    def target(self) -> Target:
        return Target(self.source.path, self.part.name)


class _Similarity(NamedTuple):
    """How well a new place matches an old one. Compared field by field."""

    same_name: bool
    shared_ending: int  # path segments, from the file name backwards


def follow(
    baseline: Baseline,
    source: Source | None,
    candidates: Iterable[Source],
    renamed_to: str | None,
    before: SourceAtBaseline | None,
) -> Place | None:
    """Where the part is now, intact or edited. `source` is the file at its old path."""
    stays = _moves_only_with_its_file(baseline)
    if stays and source:
        return None
    others = (file for file in candidates if file.path != baseline.path and _is_anchorable(file.path))
    could_matter = _file_filter(baseline, renamed_to, before)
    found: list[Place] = []
    renamed_file = None
    for file in chain([source] if source and not baseline.landmarks else [], filter(could_matter, others)):
        found += [Place(file, part) for part in look_alikes(baseline, file)]
        if not source and file.path == renamed_to:
            renamed_file = file
    search = _MoveSearch(baseline, found)
    if renamed_file and (place := search.in_renamed_file(renamed_file)):
        return place
    new_places = [
        place
        for place in found
        if (not stays or place.source.fingerprint == baseline.file)
        and search.is_contender(place)
        and not search.was_there(place, before)
    ]
    return search.intact(new_places) or search.edited(new_places)


def _file_filter(
    baseline: Baseline, renamed_to: str | None, before: SourceAtBaseline | None
) -> Callable[[Source], bool]:
    """A symbol with a common name is followed only if it keeps its full name or its code.

    A file with the words of neither need not be parsed, and parsing is most of what a search costs.
    """
    is_common = search_word(baseline.target) and (baseline.twins or baseline.namesakes)
    old = before(baseline.path) if before and is_common else None
    code: set[str] = set()
    with suppress(Unanchorable):
        if old and old.outline.unchanged(baseline.name, baseline.fingerprint):
            code = old.outline.identifiers(baseline.name)
    name = re.findall(r"\w+", baseline.name)
    always = {renamed_to, *(twin.path for twin in baseline.twins)}

    def could_matter(file: Source) -> bool:
        if not code or file.path in always:
            return True
        known = file.words.lower()
        return any(
            all(word.encode().lower() in known for word in words if word.isascii()) for words in (name, code)
        )

    return could_matter


class _MoveSearch:
    def __init__(self, baseline: Baseline, found: list[Place]) -> None:
        self._baseline, self._origin = baseline, Target(baseline.path, baseline.name)
        self._look_alikes = baseline.twins + baseline.namesakes
        present = {self._key(place.target) for place in found}
        self._vanished_twins = [twin for twin in baseline.twins if self._key(twin) not in present]

    def in_renamed_file(self, file: Source) -> Place | None:
        """A renamed file takes its parts along. But git pairs files by content, and may pick a twin."""
        baseline, target = self._baseline, Target(file.path, self._baseline.name)
        ours = _similarity(target, self._origin)
        is_disputed = any(_similarity(target, twin) >= ours for twin in self._vanished_twins)
        if is_disputed or (baseline.crowded and not baseline.selector):
            return None
        if not baseline.selector:
            part: Part | None = file.part()
        elif baseline.landmarks:
            part = file.lines.intact(baseline) or file.lines.edited(baseline)
        else:
            part = next((part for part in look_alikes(baseline, file) if part.name == baseline.name), None)
        return Place(file, part) if part else None

    def is_contender(self, place: Place) -> bool:
        """Whether `intact` or `edited` could choose it. This spares parsing every namesake's old file."""
        return (
            not self._look_alikes
            or bool(self._baseline.landmarks)
            or _similarity(place.target, self._origin).same_name
            or compare(place.part.fingerprint, self._baseline.fingerprint) == "same"
        )

    def was_there(self, place: Place, before: SourceAtBaseline | None) -> bool:
        """Whether this place held a look-alike when the baseline was taken, or may have."""
        baseline, key = self._baseline, self._key(place.target)
        if key in map(self._key, self._look_alikes):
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
        return (
            not _similarity(place.target, self._origin).same_name or _similarity(last, self._origin).same_name
        )

    def intact(self, new_places: list[Place]) -> Place | None:
        """The new place with the same content that no look-alike can account for."""
        baseline = self._baseline
        if baseline.crowded:
            return None
        if baseline.landmarks:
            parts = ((place.source, place.source.lines.intact(baseline)) for place in new_places)
            new_places = [Place(file, part) for file, part in parts if part]
        same = [
            place for place in new_places if compare(place.part.fingerprint, baseline.fingerprint) == "same"
        ]

        def is_the_move(place: Place) -> bool:
            ours = _similarity(place.target, self._origin)
            beats_twins = all(_similarity(place.target, twin) < ours for twin in self._vanished_twins)
            return (ours.same_name and beats_twins) or len(same) > len(self._vanished_twins)

        return self._nearest(filter(is_the_move, same))

    def edited(self, new_places: list[Place]) -> Place | None:
        """The new place with the same full name or, if the name is unique, in any class."""

        def is_the_move(place: Place) -> bool:
            is_unique = not self._look_alikes and len(new_places) == 1
            differs = compare(place.part.fingerprint, self._baseline.fingerprint) != "same"
            return differs and (is_unique or _similarity(place.target, self._origin).same_name)

        return self._nearest(filter(is_the_move, new_places))

    def _nearest(self, places: Iterable[Place]) -> Place | None:
        """The closest of the places that no twin or namesake matches better."""

        def is_best_match(place: Place) -> bool:
            ours = _similarity(place.target, self._origin)
            better = (other for other in self._look_alikes if _similarity(place.target, other) > ours)
            return not any(
                _similarity(place.target, it).same_name or it in self._vanished_twins for it in better
            )

        def nearness(place: Place) -> tuple[_Similarity, int, Target]:
            shared_start = _common_prefix_length(place.source.path.split("/"), self._origin.path.split("/"))
            return _similarity(place.target, self._origin), shared_start, place.target

        return max(filter(is_best_match, places), key=nearness, default=None)

    def _key(self, place: Target) -> Target:
        """Line numbers shift, so a file counts as one place for a line range."""
        return Target(place.path) if self._baseline.landmarks else place


def _similarity(new: Target, old: Target) -> _Similarity:
    shared_ending = _common_prefix_length(new.path.split("/")[::-1], old.path.split("/")[::-1])
    has_name = new.selector and not new.lines
    return _Similarity(new.selector == old.selector if has_name else shared_ending > 0, shared_ending)


def _common_prefix_length(one: list[str], other: list[str]) -> int:
    return len(posixpath.commonprefix([one, other]))


def _moves_only_with_its_file(baseline: Baseline) -> bool:
    """The same key, pin or couple of lines in another file is most likely another setting."""
    if lines := baseline.target.lines:
        return lines[1] - lines[0] + 1 < _MIN_LINES_TO_FOLLOW
    format_ = format_of(baseline.path)
    return bool(baseline.selector and format_ and format_.parts == "keys")


def _is_anchorable(path: str) -> bool:
    try:
        return parse_target(path) == Target(path)
    except InvalidTarget:
        return False
