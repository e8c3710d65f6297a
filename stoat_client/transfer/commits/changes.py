"""The code that a commit changed and that still exists, as anchors with that commit's fingerprints."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from stoat_client.anchors.baselines import refuse_lone_password
from stoat_client.anchors.blobs import with_blobs
from stoat_client.anchors.check import is_placeholder
from stoat_client.anchors.history import FileUnavailable, History
from stoat_client.anchors.trees import CommitTree
from stoat_client.fingerprints import (
    Baseline,
    InvalidTarget,
    Source,
    Target,
    Unanchorable,
    compare,
    judge,
    parse_target,
    take_baseline,
)
from stoat_client.fingerprints.formats import has_symbols, is_script
from stoat_client.git import GitError
from stoat_client.transfer.commits.log import Commit, Renames

NOT_FETCHED = "whose files this clone lacks"

_MAX_ANCHORS = 3
_MAX_FILES = 8  # the reason for a wider change is seldom about any one function
_MAX_FILE_BYTES = 500_000
_MAX_PARTS_TRIED = 12
_CONTEXT_LINES, _MAX_RANGE_LINES = 2, 40
_SHORT_PART_LINES, _LEAST_SHARE_LEFT = 5, 1 / 3
_PRESENT_FILES_KEPT = 50
_DIFF_SECONDS = 60
_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_NOT_THE_PRODUCT = re.compile(
    r"(?:^|/)(?:docs?|examples?|(?:__)?tests?(?:__)?|test(?:data|suite|scripts)|spec|fixtures|vendor"
    r"|issue_template|third_party|node_modules|dist)/"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py|changes|changelog|news|authors|license|readme|go\.sum)$"
    r"|[._](?:tests?|spec|min|pb|generated)\.\w+$|(?-i:Tests?\.\w+$)|[-.]lock(?:\.\w+)?$"
    r"|\.(?:mdx?|markdown|rst|adoc|txt|po|svg|snap|map)$",
    re.IGNORECASE,
)


class LeftOut(Exception):
    """Its message is the heading under which the commit is counted."""


class _ChangedPart(NamedTuple):
    is_symbol: bool
    lines_changed: int
    path: str
    selector: str


class Changes:
    def __init__(self, tip: CommitTree) -> None:
        self._tip, self._renames = tip, Renames(tip)
        self._present = lru_cache(_PRESENT_FILES_KEPT)(self._read_present)

    def baselines(self, commit: Commit) -> list[Baseline]:
        """Of the parts that it changed most. Raises LeftOut if there is none."""
        # A History keeps every file that it has parsed, so each commit gets its own.
        with History(self._tip.history.root) as history:
            try:
                return self._baselines(history, commit)
            except (FileUnavailable, GitError):
                raise LeftOut(NOT_FETCHED) from None

    def _baselines(self, history: History, commit: Commit) -> list[Baseline]:
        added_or_edited = ("-r", "-z", "--name-only", "--find-renames", "--diff-filter=AM")
        changed = history.listing("diff-tree", *added_or_edited, commit.parents[0], commit.id)
        paths = [path for path in changed if not _NOT_THE_PRODUCT.search(path)]
        if len(paths) > _MAX_FILES:
            raise LeftOut("too wide")
        present = {path: now for path in paths if (now := self._renames.present_path(path))}
        parts = sorted(
            (part for path in present for part in _changed_parts(history, commit, path)), reverse=True
        )
        baselines, is_gone = [], len(present) < len(paths)
        for part in parts[:_MAX_PARTS_TRIED]:
            with suppress(InvalidTarget, Unanchorable):
                source = _read(history, commit.id, part.path)
                if not source or (part.is_symbol and _is_same_as_before(history, commit, source, part)):
                    continue
                baseline = _baseline(history, commit, source, part.selector, present[part.path])
                if _survives(baseline, source, self._present(baseline.path)):
                    baselines.append(baseline)
                else:
                    is_gone = True
            if len(baselines) == _MAX_ANCHORS:
                break
        if not baselines:
            raise LeftOut("whose code is gone" if is_gone else "that change no code")
        return baselines

    def _read_present(self, path: str) -> Source | None:
        with History(self._tip.history.root) as history:
            return _read(history, self._tip.commit, path)


def _read(history: History, commit: str, path: str) -> Source | None:
    """None for what is not source code: a binary file, or a huge one."""
    try:
        source = history.read(commit, path, _MAX_FILE_BYTES)
    except FileUnavailable as problem:
        if problem.reason == "unreadable":
            return None
        raise
    return source if source and not (source.is_binary or is_placeholder(source)) else None


def _changed_parts(history: History, commit: Commit, path: str) -> Iterator[_ChangedPart]:
    """The innermost symbols with changed lines. Failing a grammar, or in a script, their largest run."""
    source = _read(history, commit.id, path)
    if source is None:
        return
    options = ("--patch", "--unified=0", "--ignore-space-change", "--ignore-blank-lines", "--text")
    patch = history.text(
        "diff-tree", *options, commit.parents[0], commit.id, "--", path, timeout=_DIFF_SECONDS
    )
    # Where lines were only removed, the line before them stands for them.
    hunks = [range(int(start), int(start) + max(int(count or 1), 1)) for start, count in _HUNK.findall(patch)]
    counts = Counter(_symbols_at(source, hunks) if has_symbols(path) else ())
    if counts or (has_symbols(path) and not is_script(path)):
        for name in counts.keys() - {member.rpartition(".")[0] for member in counts}:
            yield _ChangedPart(True, counts[name], path, name)
    elif hunks:
        largest = max(hunks, key=len)[:_MAX_RANGE_LINES]
        first, last = (
            max(largest[0] - _CONTEXT_LINES, 1),
            min(largest[-1] + _CONTEXT_LINES, len(source.lines)),
        )
        yield _ChangedPart(False, len(largest), path, f"L{first}-L{last}")


def _symbols_at(source: Source, hunks: list[range]) -> list[str]:
    """For each line, the innermost symbol that holds it. A long class is too wide an anchor."""
    try:
        extents = sorted(source.outline.extents(), key=lambda extent: extent[1][0] - extent[1][1])
    except Unanchorable:
        return []
    owners = {line: name for name, (first, last) in extents for line in range(first, last + 1)}
    parents = {name.rpartition(".")[0] for name, _ in extents}
    wide = {name for name, (first, last) in extents if name in parents and last - first > _MAX_RANGE_LINES}
    return [owners[line] for hunk in hunks for line in hunk if line in owners and owners[line] not in wide]


def _is_same_as_before(history: History, commit: Commit, source: Source, part: _ChangedPart) -> bool:
    """Whether only its comments or layout changed."""
    before = _read(history, commit.parents[0], part.path)
    old = before.outline.find(part.selector) if before else None
    return old is not None and compare(old.fingerprint, source.part(part.selector).fingerprint) == "same"


def _baseline(history: History, commit: Commit, source: Source, selector: str, present_path: str) -> Baseline:
    """Under the file's present name, so that no sync has to search for it."""
    target = Target(source.path, selector)
    if parse_target(str(target)) != target:
        raise InvalidTarget(str(target))
    refuse_lone_password(target, source)
    baseline = with_blobs(take_baseline(target, source), history, commit.id)
    return replace(
        baseline,
        path=present_path,
        former_path="" if present_path == source.path else source.path,
        twins=[twin._replace(path=present_path) for twin in baseline.twins],
        namesakes=[namesake._replace(path=present_path) for namesake in baseline.namesakes],
        uses={},  # they would double the size of every checkout's sync state
    )


def _survives(baseline: Baseline, then: Source, now: Source | None) -> bool:
    """A part that has kept little but its name is gone too."""
    result = judge(baseline, now)
    if not (now and result.part):
        return False
    if result.moved_to and not baseline.landmarks:  # a namesake, and perhaps one of many
        return False
    old, new = _lines(then.excerpt(then.part(baseline.selector))), _lines(now.excerpt(result.part))
    if result.state != "changed" or (len(old) <= _SHORT_PART_LINES and not baseline.landmarks):
        return True
    return len(old & new) >= _LEAST_SHARE_LEFT * len(old)


def _lines(code: str) -> set[str]:
    return {line.strip() for line in code.splitlines() if re.search(r"\w", line)}
