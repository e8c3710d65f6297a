"""A clone's commits and the files in them. Nothing here fetches, and nothing writes."""

import os
import re
import subprocess
from collections import Counter
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import IO, NamedTuple, Self

from stoat_client.anchors.source_cache import SourceCache
from stoat_client.file_status import StatusCache
from stoat_client.fingerprints import Source
from stoat_client.git import checked_git, git
from stoat_client.git_files import ref_files

MAX_FILE_BYTES = 100_000_000
USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")
# Why a sparse checkout or a partial clone lacks a file. It may get it at any time.
WITHHELD = ("sparse_checkout", "not_fetched")

# A path is never a pattern, and a partial clone must not go to the network for what it lacks.
_SETTINGS = ("--literal-pathspecs", "-c", "protocol.allow=never", "-c", "log.showSignature=false")
_HEADER = re.compile(rb"([0-9a-f]+) (\w+) (\d+)\n")
_PARENT = re.compile(rb"^parent ([0-9a-f]+)$", re.MULTILINE)
_LOGGED_COMMITS = 2000
_VERSIONS_TRIED = 20
_LOGS_KEPT = 20
_ASKED_SINGLY, _LISTED_COMMITS = 20, 100_000


class FileUnavailable(Exception):
    """The file may well exist, but cannot be read from here. `reason` is one of an unverified anchor's."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


def as_commit(text: object) -> str:
    """A full commit id, or nothing. What the server calls a commit reaches git only through this."""
    return text if isinstance(text, str) and re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", text) else ""


def _split(output: bytes, separator: str) -> list[str]:
    return os.fsdecode(output).removesuffix(separator).split(separator) if output else []


class Branch(NamedTuple):
    commit: str
    is_current: bool
    points_to: str  # the full name of another branch, if this is a symbolic ref


class _Object(NamedTuple):
    id: str
    type: str
    size: int


_branches = StatusCache[dict[str, Branch]]()


class History:
    def __init__(self, root: Path, remote: str | None = None) -> None:
        self.root, self.remote = root, remote
        self.sources = SourceCache()
        self._readers: dict[str, subprocess.Popen[bytes]] = {}
        self._find = lru_cache(None)(self._look_up)
        self._log = lru_cache(_LOGS_KEPT)(partial(self.lines, "log"))  # each anchor of a file asks the same
        self._times_asked: Counter[str] = Counter()
        self._ancestors = lru_cache(2)(self._list_ancestors)
        self.has = lru_cache(None)(self._has)
        self.is_ancestor = lru_cache(None)(self._is_ancestor)
        self.parents_cut_off = lru_cache(None)(self._parents_cut_off)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop_readers()
        self.sources = SourceCache()  # frees the files now: cycles keep this object until the next collection

    def lines(self, *arguments: str, separator: str = "\n") -> list[str]:
        """The lines that git prints, or none if it fails."""
        return _split(git(self.root, *_SETTINGS, *arguments) or b"", separator)

    def listing(self, *arguments: str) -> list[str]:
        """The entries of a `-z` listing. Raises GitError, as an empty one would say that files are gone."""
        return _split(checked_git(self.root, *_SETTINGS, *arguments), "\0")

    def text(self, *arguments: str, timeout: float) -> str:
        """What git prints. Raises GitError if it fails or takes too long."""
        return os.fsdecode(checked_git(self.root, *_SETTINGS, *arguments, timeout=timeout))

    def first_line(self, *arguments: str) -> str:
        return next(iter(self.lines(*arguments)), "")

    @cached_property
    def branches(self) -> dict[str, Branch]:
        """The local branches and the remote's likely default ones, by full name.

        Read together, because every recall needs both and starting git is most of the cost.
        """
        return _branches.get((self.root, self.remote), self._read_branches)

    def _read_branches(self) -> tuple[dict[str, Branch], list[Path]]:
        names = ("HEAD", *USUAL_DEFAULT_BRANCHES) if self.remote else ()
        patterns = ["refs/heads", *(f"refs/remotes/{self.remote}/{name}" for name in names)]
        lines = self.lines(
            "for-each-ref", "--format=%(refname)%09%(objectname)%09%(HEAD)%09%(symref)", *patterns
        )
        rows = (line.split("\t") for line in lines)
        branches = {name: Branch(commit, mark == "*", points_to) for name, commit, mark, points_to in rows}
        targets = [branch.points_to for branch in branches.values() if branch.points_to]
        return branches, ref_files(self.root, patterns + targets) if branches else []

    def head(self) -> tuple[str, str]:
        """The commit and the branch that are checked out. Either may be empty."""
        for name, branch in self.branches.items():
            if branch.is_current:
                return branch.commit, name.removeprefix("refs/heads/")
        if commit := self.first_line("rev-parse", "--verify", "--quiet", "HEAD"):
            return commit, ""
        return "", self.first_line("symbolic-ref", "HEAD").removeprefix("refs/heads/")

    def object_id(self, name: str) -> str:
        """Empty if this clone lacks the object."""
        with suppress(FileUnavailable):
            found = self._find(name)
            return found.id if found else ""
        return ""

    def resolve(self, prefix: str) -> str:
        """The one commit here whose id starts so, if there is one."""
        commit = self.object_id(f"{prefix}^{{commit}}") if re.fullmatch(r"[0-9a-f]+", prefix) else ""
        return commit if commit.startswith(prefix) else ""  # git would also take it for a branch's name

    def _has(self, commit: str) -> bool:
        return bool(commit and self.object_id(f"{commit}^{{commit}}"))

    def _is_ancestor(self, earlier: str, later: str) -> bool:
        """Whether `later` is `earlier` or descends from it."""
        if not (self.has(earlier) and self.has(later)):
            return False
        if earlier == later:
            return True
        self._times_asked[later] += 1
        if self._times_asked[later] > _ASKED_SINGLY:  # each memory may be from a commit of its own
            ancestors = self._ancestors(later)
            if earlier in ancestors or 0 < len(ancestors) < _LISTED_COMMITS:
                return self.object_id(f"{earlier}^{{commit}}") in ancestors
        return git(self.root, *_SETTINGS, "merge-base", "--is-ancestor", earlier, later) == b""

    def _list_ancestors(self, commit: str) -> set[str]:
        return set(self.lines("rev-list", f"--max-count={_LISTED_COMMITS}", commit, "--"))

    def left_behind(self, earlier: str, later: str) -> set[str] | None:
        """The commits in the history of `earlier` that `later` lacks. None if that cannot be told."""
        listed = (
            git(self.root, *_SETTINGS, "rev-list", earlier, f"^{later}", "--") if earlier and later else None
        )
        return None if listed is None or (listed and self.is_shallow) else set(_split(listed, "\n"))

    @cached_property
    def is_shallow(self) -> bool:
        return self.first_line("rev-parse", "--is-shallow-repository") == "true"

    def parents(self, commit: str) -> list[str]:
        """As the commit itself names them, so also those that a shallow clone lacks."""
        headers = self._content(commit).partition(b"\n\n")[0] if self.has(commit) else b""
        return [parent.decode() for parent in _PARENT.findall(headers)]

    def _parents_cut_off(self, commit: str) -> set[str]:
        """The commits that a shallow clone's history of `commit` stops just short of."""
        oldest = self.lines("rev-list", "--max-parents=0", commit, "--") if commit and self.is_shallow else []
        return {parent for one in oldest for parent in self.parents(one)}

    def source(self, commit: str, path: str) -> Source | None:
        """For a search through history, where an unavailable file counts as absent."""
        with suppress(FileUnavailable):
            return self.read(commit, path)
        return None

    def read(self, commit: str, path: str, limit: int = MAX_FILE_BYTES) -> Source | None:
        """The file as that commit holds it. One that many commits share is parsed once."""
        found = self._find(f"{commit}:{path}") if commit and "\n" not in path else None
        return self._source(found, path, limit) if found and found.type == "blob" else None

    def read_blob(self, blob: str, path: str, limit: int) -> Source | None:
        """Quicker than `read`, for a caller that has listed the commit's files."""
        found = self._find(blob)
        return self._source(found, path, limit) if found else None

    def _source(self, blob: _Object, path: str, limit: int) -> Source:
        if blob.size > limit:
            raise FileUnavailable("unreadable")
        if source := self.sources.get((path, blob.id)):
            return source
        self.sources.make_room(blob.size)
        return self.sources.add((path, blob.id), self._content(blob.id))

    def versions(self, path: str, revisions: list[str], since: float) -> list[str]:
        """Commits that hold the likeliest versions of a file: its latest, and its first after `since`."""
        log = self._log("--no-follow", f"-{_LOGGED_COMMITS}", "--format=%ct %H %P", *revisions, "--", path)
        changes = [line.split() for line in log]
        afterwards = [change for change in changes if int(change[0]) >= int(since)]
        chosen = changes[:_VERSIONS_TRIED] + afterwards[-_VERSIONS_TRIED:]
        return list(dict.fromkeys(commit for _, *with_parents in chosen for commit in with_parents))

    def _look_up(self, name: str) -> _Object | None:
        return self._ask("--batch-check", name)[0]

    def _content(self, object_id: str) -> bytes:
        found, output = self._ask("--batch", object_id)
        if not found:
            raise FileUnavailable("not_fetched")
        content = output.read(found.size)
        output.readline()
        return content

    def _ask(self, mode: str, name: str) -> tuple[_Object | None, IO[bytes]]:
        """A git process for each mode stays up: starting one costs more than a read."""
        if mode not in self._readers:
            self._readers[mode] = subprocess.Popen(
                ["git", "-C", self.root, *_SETTINGS, "cat-file", mode],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        reader = self._readers[mode]
        assert reader.stdin
        assert reader.stdout
        reader.stdin.write(os.fsencode(name) + b"\n")
        reader.stdin.flush()
        line = reader.stdout.readline()
        if not line:  # git ends when a partial clone lacks the object
            self._stop_readers()
            raise FileUnavailable("not_fetched")
        header = _HEADER.fullmatch(line)
        found = _Object(header[1].decode(), header[2].decode(), int(header[3])) if header else None
        return found, reader.stdout

    def _stop_readers(self) -> None:
        while self._readers:
            with self._readers.popitem()[1] as reader:
                reader.kill()
