"""A git worktree for each node, under the client's own folder."""

import hashlib
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stoat_client.errors import StoatError
from stoat_client.git import Checkout, GitError, checked_git, clones_in, git, git_text
from stoat_client.home import home, write_private
from stoat_client.plans.gates import changed_files
from stoat_common.text import shortened

_IGNORED_FILES_DAYS = 14
_FETCH_SECONDS = 120
_FETCH = ("fetch", "--quiet", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules")
FETCHED_BASE = "refs/stoat/base"
# Worktrees share their clone's refs and configuration, whose locks git does not wait for.
_git_lock = threading.Lock()


def branch_of(plan: str, node: str) -> str:
    # A dot could end the name in `.lock`, which git forbids. No id holds a plus.
    return f"stoat/{plan}/{node}".replace(".", "+")


def node_of(branch: str) -> str:
    return branch.rpartition("/")[2].replace("+", ".")


def fetch(clone: Checkout) -> None:
    """Brings the clone's remote-tracking branches up to date."""
    with _git_lock:
        checked_git(clone.root, *_FETCH, "--", clone.remote or "origin", timeout=_FETCH_SECONDS)


def commits_of(root: Path, tip: str, *without: str) -> list[str]:
    """Newest first, each as a short id and its subject."""
    options = ("--ignore-missing", "--no-commit-header", "--format=%h %s")
    listed = checked_git(root, "rev-list", *options, tip, "--not", *without, "--")
    return [line.decode(errors="replace") for line in listed.splitlines()]


def _git_folder(root: Path, which: str) -> Path:
    return Path(git_text(root, "rev-parse", "--path-format=absolute", which) or root)


def worktrees_folder(clone: Checkout) -> Path:
    """The same for every checkout of one clone."""
    digest = hashlib.sha256(os.fsencode(_git_folder(clone.root, "--git-common-dir"))).hexdigest()
    return (home() / "worktrees" / digest[:12]).absolute()


@dataclass(frozen=True)
class Worktree:
    clone: Checkout
    path: Path
    branch: str

    @classmethod
    def of(cls, clone: Checkout, plan: str, node: str) -> "Worktree":
        return cls(clone, worktrees_folder(clone) / plan / node, branch_of(plan, node))

    @classmethod
    def all_of(cls, clone: Checkout, plan: str) -> list["Worktree"]:
        """Those that exist."""
        return [cls.of(clone, plan, path.name) for path in clones_in(worktrees_folder(clone) / plan)]

    def file_beside(self, kind: str) -> Path:
        """The worktree itself must stay clean. The dot keeps the file apart from any node's id."""
        return self.path.with_name(f".{self.path.name}.{kind}")

    def commit_folders(self) -> list[Path]:
        """Where a commit writes. The clone's hooks and configuration, which can run code, are elsewhere."""
        shared = _git_folder(self.path, "--git-common-dir")
        folders = [shared / name for name in ("objects", "refs", "logs", "reftable", "lfs", "rr-cache")]
        return [*filter(Path.is_dir, folders), _git_folder(self.path, "--git-dir")]

    def builds_on(self) -> list[str]:
        """The commits that `prepare` last wanted in it."""
        file = self.file_beside("base")
        return file.read_text().split() if file.exists() else []

    def commits_off_branch(self) -> list[str]:
        """Those of a worker that switched branches and did not push."""
        return commits_of(self.path, "HEAD", f"refs/heads/{self.branch}", "--remotes", *self.builds_on())

    def prepare(self, base: str | None, earlier_branches: Sequence[str]) -> tuple[str, list[str]]:
        """Makes the worktree, or takes it up as it was left, and merges what the node builds on.

        Returns the commit that it starts from, and the refs that could not be merged.
        """
        with _git_lock:
            start = self._base(base)
            if not (self.path / ".git").exists():
                self._add(start)
            wanted = [start, *self._find(earlier_branches, may_fetch=base is None)]
            write_private(self.file_beside("base"), checked_git(self.path, "rev-parse", *wanted))
            return start, [ref for ref in wanted if not self._merge(ref)]

    def _base(self, base: str | None) -> str:
        root, remote = self.clone.root, self.clone.remote
        if base is None and remote:
            command = ("fetch", "--quiet", "--no-write-fetch-head", "--", remote, f"+HEAD:{FETCHED_BASE}")
            try:
                checked_git(root, *command, timeout=_FETCH_SECONDS)
            except GitError as error:
                # HEAD may be an unfinished branch, and the last fetch may lack a merge that was awaited.
                raise StoatError(f"{error}\nMend that, or say where work starts with --base.") from None
            base = FETCHED_BASE
        if commit := git_text(
            root, "rev-parse", "--verify", "--end-of-options", f"{base or 'HEAD'}^{{commit}}"
        ):
            return commit
        raise StoatError(f"{base or 'HEAD'} is not a commit in {root}.")

    def _find(self, branches: Sequence[str], *, may_fetch: bool) -> list[str]:
        """Each branch as it is in this clone or, if another clone's run did that node, as it was pushed."""
        root, remote = self.clone.root, self.clone.remote
        local = list(filter(self._has_branch, branches))
        others = [f"refs/remotes/{remote}/{branch}" for branch in branches if remote and branch not in local]
        if remote and others and may_fetch:
            every = f"{self.branch.rpartition('/')[0]}/*"
            refspec = f"+refs/heads/{every}:refs/remotes/{remote}/{every}"
            checked_git(root, *_FETCH, "--no-prune", "--", remote, refspec, timeout=_FETCH_SECONDS)
        return local + [ref for ref in others if git(root, "show-ref", "--verify", ref) is not None]

    def _has_branch(self, branch: str) -> bool:
        return git(self.clone.root, "show-ref", "--verify", f"refs/heads/{branch}") is not None

    def _add(self, start: str) -> None:
        root, path = self.clone.root, str(self.path)
        if not self.path.exists():
            git(root, "worktree", "remove", path)  # git still lists one that was deleted by hand
        what = [path, self.branch] if self._has_branch(self.branch) else ["-b", self.branch, path, start]
        if git(root, "worktree", "add", *what) is None:
            raise StoatError(f"`git worktree add {' '.join(what)}` fails in {root}. Run it there to see why.")

    def _merge(self, ref: str) -> bool:
        if git(self.path, "merge-base", "--is-ancestor", ref, "HEAD") is not None:
            return True
        # Aborting a merge can lose edits that were there before it.
        if changed_files(self.path)[0] or git(self.path, "rev-parse", "--verify", "MERGE_HEAD"):
            return False
        if git(self.path, "merge", "--no-edit", "--ff", ref) is not None:
            return True
        git(self.path, "merge", "--abort")
        return False

    def remove_if_saved(self, start: str) -> list[str]:
        """Unsaved work is a changed or new file, or a commit that is on no remote. Says what was kept."""
        root, kept = self.clone.root, []
        with _git_lock, suppress(StoatError, OSError):
            local = git_text(self.path, "rev-list", "--max-count=1", "HEAD", "--not", start, "--remotes")
            if local != "" or any(changed_files(self.path)):
                return [f"kept {self.path}, whose work is not all pushed"]
            kept = self._set_ignored_files_aside()
            git(root, "worktree", "remove", str(self.path))
            if git(root, "merge-base", "--is-ancestor", self.branch, start) is not None:
                git(root, "branch", "--delete", "--force", self.branch)
        return [*kept, f"kept {self.path}, which could not be removed"] if self.path.exists() else kept

    def _set_ignored_files_aside(self) -> list[str]:
        """Git would delete them with the worktree, and a worker's notes cannot be told from build output."""
        listed = checked_git(self.path, "status", "--porcelain", "-z", "--ignored=matching", "-uall")
        names = [entry[3:] for entry in os.fsdecode(listed).split("\0") if entry.startswith("!!")]
        if not names:
            return []
        _ignored_files_folder().mkdir(mode=0o700, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=f"{self.path.name}-", dir=_ignored_files_folder()))
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.path / name, folder / name)
        shown = shortened(", ".join(names), 200)
        return [f"moved what git ignores ({shown}) to {folder}, for {_IGNORED_FILES_DAYS} days"]


def _ignored_files_folder() -> Path:
    return home() / "ignored-files"


def delete_old_ignored_files() -> None:
    for folder in _ignored_files_folder().glob("*"):
        with suppress(OSError):  # another run may be deleting it too
            if folder.stat().st_mtime < time.time() - _IGNORED_FILES_DAYS * 24 * 3600:
                shutil.rmtree(folder)
