"""Anchors functions at one commit and judges them at later ones, by each method."""

import hashlib
import random
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from benchmarks.drift.history import DAY, History
from benchmarks.drift.labels import Label, Place, Snapshot, labels
from stoat_client.fingerprints import (
    AnchorResult,
    Baseline,
    Source,
    Target,
    Unanchorable,
    judge,
    take_baseline,
)

HORIZONS = (30, 180, 365)

_NOT_PRODUCT = re.compile(r"(^|/)(tests?|testing|tests_typing|docs?|examples?|extras|scripts|benchmarks?)/")
_source = cache(Source)


class Case(NamedTuple):
    span: str  # the horizon, or the one commit
    commits: tuple[str, str]
    place: Place
    label: Label
    same_file: bool  # by SHA-256
    finding: AnchorResult
    finding_without_history: AnchorResult  # as in a shallow clone, with no renames and no earlier files


def over_time(history: History, bases: int, sample: int) -> Iterator[Case]:
    """A random sample of each base's functions, and all those edited in the 30 days before it."""

    def product(time: int) -> dict[str, bytes]:
        files = history.python_files(history.commit_at(time))
        return {path: content for path, content in files.items() if not _NOT_PRODUCT.search(path)}

    for time in history.base_times(bases, max(HORIZONS)):
        base, files = history.commit_at(time), product(time)
        functions = Snapshot(files).functions
        settled = set(Snapshot(product(time - 30 * DAY)).functions.values())
        places = set(random.Random(base).sample(sorted(functions), min(sample, len(functions))))
        anchored = _Anchored(
            files, places | {place for place, tree in functions.items() if tree not in settled}
        )
        for days in HORIZONS:
            commits = base, history.commit_at(time + days * DAY)
            yield from anchored.cases(f"{days} days", commits, product(time + days * DAY), history)


def over_commit(history: History, commit: str) -> Iterator[Case]:
    """Every function in the files that a commit touched."""
    old, new = history.python_files(f"{commit}^"), history.python_files(commit)
    touched = Snapshot({path: content for path, content in old.items() if new.get(path) != content})
    yield from _Anchored(old, set(touched.functions)).cases(commit, (f"{commit}^", commit), new, history)


class _Anchored:
    def __init__(self, files: dict[str, bytes], places: set[Place]) -> None:
        self._files, self._sources = files, _sources(files)
        self._baselines = {place: self._baseline(Target(*place)) for place in sorted(places)}

    def cases(
        self, span: str, commits: tuple[str, str], files: dict[str, bytes], history: History
    ) -> Iterator[Case]:
        sources, renames = _sources(files), history.renames(*commits)
        edited = [sources[path] for path, content in files.items() if self._files.get(path) != content]
        for place, label in labels(list(self._baselines), Snapshot(self._files), Snapshot(files)):
            path, baseline = place[0], self._baselines[place]
            same_file = path in files and _sha256(files[path]) == _sha256(self._files[path])
            informed = uninformed = AnchorResult("unverified")  # a refused anchor counts against Stoat
            if baseline:
                informed = judge(
                    baseline,
                    sources.get(path),
                    edited,
                    renamed_to=renames.get(path),
                    before=self._sources.get,
                )
                uninformed = judge(baseline, sources.get(path), sources.values())
            yield Case(span, commits, place, label, same_file, informed, uninformed)

    def _baseline(self, target: Target) -> Baseline | None:
        try:
            return take_baseline(target, self._sources[target.path], self._sources.values())
        except Unanchorable:
            return None


def _sources(files: dict[str, bytes]) -> dict[str, Source]:
    return {path: _source(path, content) for path, content in files.items()}


@cache
def _sha256(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
