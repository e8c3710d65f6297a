"""Tells drift that an agent's own edits and commits caused from what was there before or came with git."""

from contextlib import suppress
from functools import cached_property

from stoat_client.anchors.check import check_anchor
from stoat_client.anchors.history import MAX_FILE_BYTES, FileUnavailable, History
from stoat_client.anchors.staleness import was_stale
from stoat_client.anchors.sync import Synced
from stoat_client.anchors.trees import CommitTree, WorkingTree
from stoat_client.connection import Json
from stoat_client.fingerprints import Source, Target, Unanchorable
from stoat_client.sessions.turns import Start, was_written_since
from stoat_common.anchors.conditions import path_of, place_of_use
from stoat_common.anchors.states import DRIFTED

# How the reflog names a commit made here, as opposed to one that was pulled, merged, picked or rebased.
_OWN_COMMITS = ("commit:", "commit (amend):", "commit (initial):", "revert:")
# While git's folder holds one of these, uncommitted changes are other people's too.
_UNDER_WAY = ("MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply")
_MAX_COMPARED_BYTES = 100_000  # so that a few files are parsed well within the stop hook's time


class _StartTree(CommitTree):
    def __init__(self, history: History, start: Start) -> None:
        super().__init__(history, start.commit)
        self._edited = start.edited
        self.uncommitted = dict.fromkeys(start.edited, " ")

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> Source | None:
        if path not in self._edited:
            return super().read(path, limit)
        content = self._edited[path]
        return None if content is None else Source(path, content)


class OwnWork:
    def __init__(self, history: History, start: Start | None) -> None:
        """With no `start`, the work is whatever is uncommitted."""
        self._history, self._start = history, start
        self._tree = WorkingTree(history)
        self._head = CommitTree(history, self._tree.commit)
        self._before = _StartTree(history, start) if start and start.commit else None

    def exists(self) -> bool:
        return bool(self._edited_paths or self._commits)

    def made_stale(self, memory: Json, synced: Synced) -> bool:
        """For a memory that is stale now."""
        drifted = [anchor for anchor in memory["anchors"] if anchor["state"] in DRIFTED]
        places = (place for anchor in drifted for place in (anchor["target"], anchor["moved_to"]) if place)
        paths = {path_of(place) for place in places} | {
            place_of_use(name, anchor["target"]).path
            for anchor in drifted
            for name in anchor.get("changed_uses", [])
        }
        if self._start and not any(
            was_written_since(self._history.root / path, self._start.nanoseconds) for path in paths
        ):
            return False
        if self._before and was_stale(memory, synced, self._before):
            return False
        if paths & self._edited_paths and not was_stale(memory, synced, self._head):
            return True
        wanted = (memory["slug"], memory["judged"]["baseline"])
        records = [one for one in synced.state.anchors.values() if (one["slug"], one["baseline"]) == wanted]
        return any(
            any(parent.stamp(path) != commit.stamp(path) for path in paths)
            and any(check_anchor(record, commit).state in DRIFTED for record in records)
            and not was_stale(memory, synced, parent)
            for parent, commit in self._commits
        )

    def touched(self, path: str) -> bool:
        """Whether it wrote or deleted the file."""
        is_committed = (parent.stamp(path) != commit.stamp(path) for parent, commit in self._commits)
        return path in self._edited_paths or any(is_committed)

    def paths(self) -> set[str]:
        """The files that it wrote, whether or not they are committed by now."""
        commits = ((parent.commit, commit.commit) for parent, commit in self._commits if parent.commit)
        return self._edited_paths.union(*(self._tree.differences(*pair) for pair in commits))

    def edited_targets(self, path: str) -> list[Target]:
        """The innermost parts of a file that it changed, or else the file. Nothing if that is as it was."""
        with suppress(FileUnavailable):
            new = self._tree.read(path, _MAX_COMPARED_BYTES)
            old = (self._before or self._head).read(path)
            if new and not (old and old.fingerprint == new.fingerprint):
                return [Target(path, name) for name in _changed_parts(old, new)] or [Target(path)]
        return []

    @cached_property
    def _edited_paths(self) -> set[str]:
        root, since = self._history.root, self._start.nanoseconds if self._start else 0
        paths = {path for path in self._tree.uncommitted if was_written_since(root / path, since)}
        if paths:
            git_folder = root / self._history.first_line("rev-parse", "--git-dir")
            if any((git_folder / name).exists() for name in _UNDER_WAY):
                return set()
        return paths

    @cached_property
    def _commits(self) -> list[tuple[CommitTree, CommitTree]]:
        """Each with its parent. The reflog keeps them as they were made, whatever a rebase did since."""
        if not self._start:
            return []
        history, since = self._history, f"--since=@{self._start.nanoseconds // 10**9}"
        entries = (
            line.partition(" ") for line in history.lines("log", "-g", since, "--format=%H %gs", "HEAD", "--")
        )
        own = [commit for commit, _, action in entries if action.startswith(_OWN_COMMITS)]
        return [
            (CommitTree(history, next(iter(history.parents(commit)), "")), CommitTree(history, commit))
            for commit in own
            if commit != self._start.commit
        ]


def _changed_parts(old: Source | None, new: Source) -> list[str]:
    changed = []
    with suppress(Unanchorable):
        for name in dict.fromkeys(new.outline.names()):
            was, now = old.outline.find(name) if old else None, new.part(name)
            if not was or was.fingerprint != now.fingerprint:
                changed.append(name)
    return [name for name in changed if not any(other.startswith(f"{name}.") for other in changed)]
