"""The default branch's commits, what was reverted, and where files have been renamed to."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from stoat_client.anchors.default_branch import default_tip
from stoat_client.anchors.history import USUAL_DEFAULT_BRANCHES, History
from stoat_client.anchors.trees import CommitTree
from stoat_client.errors import StoatError
from stoat_client.git import as_utf8

_FIELDS = ("%H", "%P", "%aN", "%aE", "%at", "%B")
_REVERTED_ID = re.compile(r"\breverts (?:commit )?([0-9a-f]{7,64})\b", re.IGNORECASE)
_REVERTED_SUBJECT = re.compile(r'revert:? "(.+)"', re.IGNORECASE)
_LATEST_TIME = 2**35  # a commit may claim any date


class Commit(NamedTuple):
    id: str
    parents: list[str]
    author: str
    email: str
    date: datetime
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()


def default_branch_tip(history: History) -> str:
    """The remote's default branch, so that unmerged work stays out. Failing that, the local one."""
    usual = (history.branches.get(f"refs/heads/{name}") for name in USUAL_DEFAULT_BRANCHES)
    tip = default_tip(history) or next((branch.commit for branch in usual if branch), "")
    if not tip and history.remote and history.head()[0]:
        raise StoatError(
            f"This clone does not know its default branch. Run `git remote set-head {history.remote} --auto`."
        )
    return tip or history.head()[0]


def read_log(history: History, tip: str, *limits: str) -> list[Commit]:
    """Each commit comes before its parents. `limits` are options of `git log`."""
    if not tip:
        return []
    options = ("-z", "--date-order", "--encoding=UTF-8", "--no-color", f"--format={'%x00'.join(_FIELDS)}")
    fields = list(map(as_utf8, history.listing("log", *options, *limits, tip, "--")))
    rows = (fields[start : start + len(_FIELDS)] for start in range(0, len(fields), len(_FIELDS)))
    return [
        Commit(id_, parents.split(), author, email, _date(seconds), message.replace("\r\n", "\n").strip())
        for id_, parents, author, email, seconds, message in rows
    ]


def _date(seconds: str) -> datetime:
    return datetime.fromtimestamp(min(int(seconds or 0), _LATEST_TIME), UTC)


def reverted(commits: Iterable[Commit]) -> Iterator[str]:
    """The ids of those that a later one reverts. A revert that was itself reverted undoes nothing."""
    prefixes: set[str] = set()
    subjects: set[str] = set()  # a rebase changes the id that a revert names
    for commit in commits:
        if commit.id[:7] in prefixes or commit.subject in subjects:
            subjects.discard(commit.subject)
            yield commit.id
            continue
        prefixes.update(named[:7] for named in _REVERTED_ID.findall(commit.message))
        if quoted := _REVERTED_SUBJECT.match(commit.subject):
            subjects.add(quoted[1])


class Renames:
    def __init__(self, tip: CommitTree) -> None:
        self._tip = tip
        self._of_suffix = cache(self._read)

    def present_path(self, path: str) -> str | None:
        """What a file is called at the tip. None if it is gone."""
        seen = set()
        while path not in seen and not self._tip.stamp(path):
            seen.add(path)
            path = self._of_suffix(posixpath.splitext(path)[1]).get(path, path)
        return path if self._tip.stamp(path) else None

    def _read(self, suffix: str) -> dict[str, str]:
        """One kind of file at a time, since comparing every image that ever moved takes minutes."""
        if not suffix[1:].isalnum():
            return {}
        options = ("-z", "--reverse", "--format=", "--name-status", "--find-renames", "--diff-filter=R")
        command = ("--no-literal-pathspecs", "log", "--no-follow", "--full-history", *options)
        fields = self._tip.history.lines(*command, self._tip.commit, "--", f"*{suffix}", separator="\0")
        return dict(zip(fields[1::3], fields[2::3], strict=True))
