"""The files that anchors are judged against: a working tree as it is on disk, or one commit."""

import os
import posixpath
import socket
import stat
import time
from abc import ABC, abstractmethod
from functools import cached_property, lru_cache

from stoat_client.anchors.history import MAX_FILE_BYTES, FileUnavailable, History
from stoat_client.anchors.source_cache import blob_id
from stoat_client.file_status import is_settled, signature
from stoat_client.fingerprints import Source
from stoat_client.git import GitError
from stoat_common.anchors.digests import digest

# Each path, and whether the file is new.
Changes = dict[str, bool]

_SUBMODULE, _FILES = "160000", ("100644", "100755")
_DIFFS_KEPT = 50  # each may list most of a large repository


class Tree(ABC):
    key = ""  # names a working tree to the server
    branch = ""

    def __init__(self, history: History, commit: str) -> None:
        self.history, self.commit = history, commit
        self.changes_since = lru_cache(_DIFFS_KEPT)(self._changes_since)

    @abstractmethod
    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> Source | None:
        """None unless the path is a plain file. Links are never followed. Raises FileUnavailable."""

    @abstractmethod
    def stamp(self, path: str) -> str:
        """Differs whenever the file's content does. A path that ends in / says whether it has files."""

    def _folder_stamp(self, path: str) -> str:
        return "folder" if any(other.startswith(path) for other in self.paths()) else ""

    @abstractmethod
    def paths(self) -> list[str]: ...

    @abstractmethod
    def containing(self, texts: list[str]) -> list[str]:
        """The files that hold any of them."""

    @abstractmethod
    def _changes_since(self, commit: str) -> Changes: ...

    def _grep(self, texts: list[str], *where: str) -> list[str]:
        options = ("--no-color", "--files-with-matches", "-z", "--fixed-strings", "--no-recurse-submodules")
        patterns = [argument for text in texts for argument in ("-e", text)]
        return self.history.lines("grep", *options, *patterns, *where, separator="\0") if texts else []

    @cached_property
    def uncommitted(self) -> dict[str, str]:
        """The paths that differ from `commit`, each with a mark that starts with + if the file is new."""
        return {}

    @cached_property
    def committed(self) -> dict[str, tuple[str, str]]:
        """The mode and the object id of each path in `commit`."""
        listed = self.history.listing("ls-tree", "-r", "-z", self.commit) if self.commit else []
        entries = (entry.partition("\t") for entry in listed)
        return {path: (head[:6], head.rpartition(" ")[2]) for head, _, path in entries}

    def in_submodule(self, path: str) -> bool:
        while path := posixpath.dirname(path):
            if self.committed.get(path, ("",))[0] == _SUBMODULE:
                return True
        return False

    def differences(self, *commits: str) -> Changes:
        """Between two commits, or between one and the working tree. Deleted files are left out."""
        options = ("-z", "--name-status", "--no-renames", "--diff-filter=d", "--ignore-submodules")
        command = ("diff-tree", "-r") if len(commits) == 2 else ("diff-index",)
        try:
            fields = self.history.listing(*command, *options, *commits, "--")
        except GitError:  # a partial clone may lack an old commit's folders
            raise FileUnavailable("not_fetched") from None
        return {path: status == "A" for status, path in zip(fields[::2], fields[1::2], strict=True)}


class CommitTree(Tree):
    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> Source | None:
        if not (blob := self.stamp(path)):
            if self.in_submodule(path):
                raise FileUnavailable("submodule")
            return None
        if source := self.history.read_blob(blob, path, limit):
            return source
        raise FileUnavailable("not_fetched")

    def stamp(self, path: str) -> str:
        if path.endswith("/"):
            return self._folder_stamp(path)
        mode, blob = self.committed.get(path, ("", ""))
        return blob if mode in _FILES else ""

    def paths(self) -> list[str]:
        return list(self.committed)

    def containing(self, texts: list[str]) -> list[str]:
        return [found.removeprefix(f"{self.commit}:") for found in self._grep(texts, self.commit, "--")]

    def _changes_since(self, commit: str) -> Changes:
        return self.differences(commit, self.commit)


class WorkingTree(Tree):
    def __init__(self, history: History, known: dict[str, list[str]] | None = None) -> None:
        """`known` holds [status, stamp] for files that were read before, and is kept up to date."""
        commit, self.branch = history.head()
        super().__init__(history, commit)
        self._root = os.path.realpath(history.root)
        self.key = digest(f"{socket.gethostname()} {(history.root / '.git').stat().st_ino} {self._root}")
        self._known = {} if known is None else known
        self._stamps: dict[str, str] = {}
        self._is_real_folder = lru_cache(None)(self._check_real_folder)
        self._blobs: dict[str, tuple[str, int]] = {}  # the id and the size of each file that was read

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> Source | None:
        blob, size = self._blobs.get(path, ("", 0))
        if size <= limit and (source := self.history.sources.get((path, blob))):
            return source
        if status := self._status(path):
            if status.st_size > limit:
                raise FileUnavailable("unreadable")
            return self._read_file(path, status)
        self._stamps[path] = ""
        if path in self._outside_sparse_checkout:
            raise FileUnavailable("sparse_checkout")
        if self.in_submodule(path):
            raise FileUnavailable("submodule")
        return None

    def stamp(self, path: str) -> str:
        if path.endswith("/"):
            return self._folder_stamp(path) if os.path.lexists(f"{self._root}/{path}") else ""
        if path not in self._stamps:
            try:
                status, known = self._status(path), self._known.get(path)
                if status and known and known[0] == signature(status):
                    return known[1]
                if not (status and self.read(path)):
                    return ""
            except FileUnavailable as problem:
                return problem.reason
        return self._stamps[path]

    def paths(self) -> list[str]:
        return list(self.committed.keys() | self.uncommitted.keys())

    def containing(self, texts: list[str]) -> list[str]:
        return self._grep(texts, "--untracked")

    @cached_property
    def uncommitted(self) -> dict[str, str]:
        options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules")
        marks = {}
        for entry in self.history.listing("status", *options):
            path, sign = entry[3:], "+" if {"?", "A"} & set(entry[:2]) else " "
            try:
                marks[path] = sign + signature(self._status(path))
            except FileUnavailable:
                marks[path] = sign
        return marks

    def _changes_since(self, commit: str) -> Changes:
        return self.differences(commit) | {
            path: True for path, mark in self.uncommitted.items() if mark[0] == "+"
        }

    @cached_property
    def _outside_sparse_checkout(self) -> frozenset[str]:
        listed = self.history.listing("ls-files", "-t", "-z")
        return frozenset(entry[2:] for entry in listed if entry.startswith("S "))

    def _status(self, path: str) -> os.stat_result | None:
        """None unless it is a regular file with no symlink in its path, and so is inside the checkout."""
        try:
            if not self._is_real_folder(path.rpartition("/")[0]):
                return None
            status = os.lstat(f"{self._root}/{path}")
        except PermissionError:
            raise FileUnavailable("unreadable") from None
        except OSError:
            return None
        return status if stat.S_ISREG(status.st_mode) else None

    def _check_real_folder(self, folder: str) -> bool:
        if not folder:
            return True
        inside = self._is_real_folder(folder.rpartition("/")[0])
        return inside and stat.S_ISDIR(os.lstat(f"{self._root}/{folder}").st_mode)

    def _read_file(self, path: str, status: os.stat_result) -> Source:
        started = time.time_ns()
        self.history.sources.make_room(status.st_size)
        try:
            data = (self.history.root / path).read_bytes()
        except OSError:
            raise FileUnavailable("unreadable") from None
        blob = blob_id([data], len(data), len(self.commit))
        self._blobs[path] = blob, len(data)
        source = self.history.sources.add((path, blob), data)
        if self._stamps.setdefault(path, source.fingerprint) != source.fingerprint:
            self._stamps[path] = "changed while it was judged"
        settled = is_settled(status, started)
        self._known[path] = [signature(status) if settled else "", source.fingerprint]
        return source
