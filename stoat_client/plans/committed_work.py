"""A task that `stoat run-plan` started is done only when its work is committed: later nodes get no more."""

import os
from pathlib import Path

from stoat_client.connection import Json
from stoat_client.errors import InvalidArgument
from stoat_client.git import Checkout, checked_git
from stoat_client.plans.gates import changed_files
from stoat_client.plans.worktrees import Worktree
from stoat_common.text import shortened


def check_report(arguments: Json, checkout: Checkout | None, workdir: Path) -> Json:
    """Refuses a worker's `done` that git contradicts. Returns the commit to report, if it gave none."""
    if not (checkout and arguments.get("done")):
        return {}
    worktree = Worktree.of(checkout, str(arguments.get("plan")).lower(), str(arguments.get("node")).lower())
    if worktree.path.resolve() != checkout.root.resolve():
        return {}
    if problem := why_not_committed(worktree, no_changes=bool(arguments.get("no_changes"))):
        raise InvalidArgument("done", f"{problem} Then report again.")
    return {"commits": arguments.get("commits") or _own_commits(worktree)[:1]}


def why_not_committed(worktree: Worktree, *, no_changes: bool) -> str | None:
    """`no_changes`: the worker says that the task needed none."""
    tracked, untracked = changed_files(worktree.path)
    if tracked or untracked:
        names = shortened(", ".join(tracked + untracked), 400)
        return f"These files are not committed: {names}. Commit or remove them."
    if worktree.commits_off_branch():
        return f"Later nodes get only {worktree.branch}, which lacks HEAD. Switch to it and merge the work."
    if not (no_changes or _own_commits(worktree)):
        return "Nothing is committed. Commit the work or, if the task needs none, give `no_changes: true`."
    return None


def _own_commits(worktree: Worktree) -> list[str]:
    """Newest first. Empty commits do not count, nor does the work that the node builds on."""
    options = ("--no-merges", "--full-history", "HEAD", "--not", *worktree.builds_on(), "--", ".")
    return os.fsdecode(checked_git(worktree.path, "rev-list", *options)).split()
