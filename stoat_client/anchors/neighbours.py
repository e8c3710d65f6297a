"""The other files that could hold an anchor's twin, or the anchored code itself after a move."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from stoat_client.anchors.history import WITHHELD, FileUnavailable
from stoat_client.anchors.trees import Changes, Tree
from stoat_client.fingerprints import Baseline, Source, Target, could_hold, search_word

MAX_BYTES = 5_000_000
_MAX_READ, _MAX_PARSED = 5000, 200
_RENAME_SIMILARITY = 0.5  # as in git


class Neighbours:
    """Read on demand and nearest first, since a large repository has more than are worth reading."""

    def __init__(self, tree: Tree, target: Target, changes: Changes) -> None:
        self._tree, self._target, self._changes = tree, target, changes
        self._word = (search_word(target) or "").encode()
        self.withheld = ""  # why some could not be read, if so

    def __iter__(self) -> Iterator[Source]:
        left = _MAX_PARSED if self._word else _MAX_READ
        for path in sorted(filter(self._is_eligible, self._changes), key=self._distance)[:_MAX_READ]:
            try:
                source = self._tree.read(path, MAX_BYTES)
            except FileUnavailable as problem:
                self.withheld = problem.reason if problem.reason in WITHHELD else self.withheld
                continue
            if source and self._word in source.content:
                yield source
                left -= 1
                if not left:
                    return

    def _is_eligible(self, path: str) -> bool:
        target = self._target
        if path == target.path or not could_hold(target, path):
            return False
        has_name = bool(target.selector and not target.lines)
        return has_name or self._changes[path] or _suffix(path) == _suffix(target.path)

    def _distance(self, path: str) -> tuple[bool, bool, int, str]:
        origin = self._target.path
        renamed = posixpath.basename(path) != posixpath.basename(origin)
        return renamed, not self._changes[path], -len(posixpath.commonprefix([path, origin])), path


def find_rename(tree: Tree, baseline: Baseline, old: Source, changes: Changes) -> str | None:
    """The new file that is most like one that is gone. git tells this only of files that it tracks."""
    new = {path: False for path, added in changes.items() if added}
    lines = Counter(old.content.split(b"\n"))

    def similarity(source: Source) -> float:
        shared = lines & Counter(source.content.split(b"\n"))
        size = max(len(old.content), len(source.content), 1)
        return sum((len(line) + 1) * count for line, count in shared.items() if line) / size

    scores = {source.path: similarity(source) for source in Neighbours(tree, Target(baseline.path), new)}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _RENAME_SIMILARITY else None


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]
