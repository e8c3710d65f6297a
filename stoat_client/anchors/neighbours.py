"""The other files that could hold an anchor's twin, or the anchored code itself after a move."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from stoat_client.anchors.history import WITHHELD, FileUnavailable
from stoat_client.anchors.trees import Changes, Tree
from stoat_client.fingerprints import Baseline, Source, Target, search_word
from stoat_client.fingerprints.formats import format_of

MAX_BYTES = 5_000_000
_MAX_READ, _MAX_PARSED = 5000, 200
_RENAME_SIMILARITY = 0.5  # as in git
# Of a file that is gone to new ones, by their fingerprints. Each of its anchors asks, in each tree.
_similarities: WeakKeyDictionary[Source, dict[str, float]] = WeakKeyDictionary()


class Neighbours:
    """Read on demand and nearest first, since a large repository has more than are worth reading."""

    def __init__(self, tree: Tree, target: Target, changes: Changes) -> None:
        self._tree, self._target, self._changes = tree, target, changes
        self._word = search_word(target) or ""
        self.withheld = ""  # why some could not be read, if so

    def __iter__(self) -> Iterator[Source]:
        paths = self._eligible()
        if len(paths) > _MAX_READ:
            paths = sorted(paths, key=self._distance)[:_MAX_READ]
        if self._word:  # before sorting, which costs more than looking
            paths = [path for path in paths if self._read(path)]
        nearest = sorted(paths, key=self._distance)[: _MAX_PARSED if self._word else None]
        yield from filter(None, map(self._read, nearest))

    def _read(self, path: str) -> Source | None:
        try:
            source = self._tree.read(path, MAX_BYTES)
        except FileUnavailable as problem:
            self.withheld = problem.reason if problem.reason in WITHHELD else self.withheld
            return None
        return source if source and source.has_word(self._word) else None

    def _eligible(self) -> list[str]:
        target = self._target
        paths = [path for path in self._changes if path != target.path]
        if target.selector and not target.lines:
            format_ = format_of(target.path)
            return [path for path in paths if format_of(path) == format_]
        suffix = _suffix(target.path)
        alike = {path for path in paths if path.endswith(suffix) and _suffix(path) == suffix}
        return [path for path in paths if self._changes[path] or path in alike]

    def _distance(self, path: str) -> tuple[bool, bool, int, str]:
        origin = self._target.path
        renamed = path.rpartition("/")[2] != origin.rpartition("/")[2]
        return renamed, not self._changes[path], -len(posixpath.commonprefix([path, origin])), path


def find_rename(tree: Tree, baseline: Baseline, old: Source, changes: Changes) -> str | None:
    """The new file that is most like one that is gone. git tells this only of files that it tracks."""
    new = {path: False for path, added in changes.items() if added}
    known = _similarities.setdefault(old, {})
    scores = {}
    for source in Neighbours(tree, Target(baseline.path), new):
        if source.fingerprint not in known:
            known[source.fingerprint] = _similarity(old.content, source.content)
        scores[source.path] = known[source.fingerprint]
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _RENAME_SIMILARITY else None


def _similarity(old: bytes, new: bytes) -> float:
    smaller, larger = sorted((len(old), len(new)))
    if smaller < larger * _RENAME_SIMILARITY - 1:
        return 0
    shared = Counter(old.split(b"\n")) & Counter(new.split(b"\n"))
    return sum((len(line) + 1) * count for line, count in shared.items() if line) / max(larger, 1)


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]
