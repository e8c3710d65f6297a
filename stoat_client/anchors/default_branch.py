"""Which commit this clone may report as the team view. The server has no git graph, so the client vouches."""

import os
import re
import time
from typing import Any, NamedTuple

from stoat_client.anchors.history import History, as_commit
from stoat_client.git import checked_git

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_REFLOG_ENTRIES = 200
_REMOTE_SECONDS = 20


class Tip(NamedTuple):
    """The arguments of report_team_view that say where the branch stands."""

    branch: str
    commit: str
    replaces: str
    forced: bool = False
    settles: bool = False  # it ends a dispute
    verified: bool = False  # the remote has just said so


def tracked_tip(history: History, remote: str, view: dict[str, Any]) -> Tip:
    """Where this clone has the view's branch. The commit is empty if it lacks that branch."""
    branch = view["branch"] or _default_branch(history, remote)
    return Tip(branch, _tracked_tip(history, remote, branch), as_commit(view["commit"]))


def proven_later(history: History, remote: str, tip: Tip, view: dict[str, Any]) -> Tip | None:
    """The tip as it may be reported, if this clone's own history shows that it comes after the view's."""
    standing = tip.replaces
    if tip.commit in ("", standing):
        return None
    if not standing:
        return tip
    reference = f"refs/remotes/{remote}/{tip.branch}"
    descends = history.precedes(standing, tip.commit) or standing in history.parents(tip.commit)
    if not descends and not (
        history.has(standing) and _was_taken_back(history, reference, standing, tip.commit)
    ):
        return None
    if _predates_force_push(history, reference, tip.commit, standing, as_commit(view["dropped_commit"])):
        return None
    settles = not descends or history.precedes(as_commit(view["disputed_by"]), tip.commit)
    return tip._replace(forced=not descends, settles=settles)


def verified_tip(history: History, remote: str, tip: Tip) -> Tip:
    """Where the remote itself has the branch, or its default branch if that one is gone. Raises GitError."""
    reference = f"refs/heads/{tip.branch}"
    command = ("ls-remote", "--symref", "--", remote, "HEAD", reference)
    listed = os.fsdecode(checked_git(history.root, *command, timeout=_REMOTE_SECONDS))
    commits = {name: commit for commit, name in re.findall(r"^([0-9a-f]+)\t(.+)$", listed, re.MULTILINE)}
    head = re.search(r"^ref: refs/heads/(.+)\tHEAD$", listed, re.MULTILINE)
    if reference in commits or not head:
        branch, commit = tip.branch, commits.get(reference, "")
    else:
        branch, commit = head[1], commits.get("HEAD", "")
    forced = not history.precedes(tip.replaces, commit)
    return Tip(branch, commit, tip.replaces, forced=forced, settles=True, verified=True)


def contradicting_commit(history: History, remote: str, tip: Tip, view: dict[str, Any]) -> str:
    """For a tip that is not proven later: its commit, unless this clone may merely be behind.

    It is not behind if it heard from the remote after the view was reported.
    """
    branch, commit = tip.branch, tip.commit
    if not commit and _fetches_every_branch(history, remote):  # so the branch may have been renamed
        branch = remote_head(history, remote)
        commit = _tracked_tip(history, remote, branch)
    # The server gives an age and no time, since its clock may differ from this one.
    reported_at = time.time() - view["age_seconds"]
    return commit if commit and _updated_at(history, f"refs/remotes/{remote}/{branch}") > reported_at else ""


def _fetches_every_branch(history: History, remote: str) -> bool:
    return any(
        "refs/heads/*:" in spec for spec in history.ask("config", "--get-all", f"remote.{remote}.fetch")
    )


def _updated_at(history: History, reference: str) -> int:
    """When a fetch or a push last moved it, or else when the clone was made. 0 if git kept no record."""
    log = ("log", "--walk-reflogs", "-1", "--date=unix", "--format=%gd")
    entry = history.one(*log, reference, "--") or history.one(*log, "--grep-reflog=^clone:", "HEAD", "--")
    seconds = re.search(r"@\{(\d+)}$", entry)
    return int(seconds[1]) if seconds else 0


def default_tip(history: History, remote: str | None) -> str:
    """The default branch's latest commit as this clone knows it, or nothing."""
    return _tracked_tip(history, remote, _default_branch(history, remote)) if remote else ""


def _tracked_tip(history: History, remote: str, branch: str) -> str:
    # `show-ref` takes a name as a name, where other commands would read `main~5` as a revision.
    reference = f"refs/remotes/{remote}/{branch}"
    return as_commit(history.one("show-ref", "--verify", "--hash", reference)) if branch.isprintable() else ""


def remote_head(history: History, remote: str) -> str:
    """The remote's default branch, if this clone has noted it."""
    prefix = f"refs/remotes/{remote}/"
    named = history.one("symbolic-ref", "--quiet", f"{prefix}HEAD")
    return named.removeprefix(prefix) if named.startswith(prefix) else ""


def _default_branch(history: History, remote: str) -> str:
    if named := remote_head(history, remote):
        return named
    prefix = f"refs/remotes/{remote}/"
    present = history.ask("for-each-ref", "--format=%(refname)", *(prefix + name for name in _USUAL_NAMES))
    return next((name for name in _USUAL_NAMES if prefix + name in present), "")


def _earlier_tips(history: History, reference: str) -> list[str]:
    """The newest first."""
    logged = history.ask("rev-list", "--walk-reflogs", f"-{_REFLOG_ENTRIES}", reference, "--")
    # A clone logs no entry for the value that it starts with.
    return logged[1:] + history.ask("rev-parse", "--verify", "--quiet", f"{reference}@{{{len(logged)}}}")


def _was_taken_back(history: History, reference: str, commit: str, tip: str) -> bool:
    """Whether this clone saw the branch hold `commit`, which it no longer does."""
    earlier = _earlier_tips(history, reference)
    if not earlier or history.one("merge-base", commit, *earlier) != commit:
        return False
    # CI puts the branch at its job's commit by fetching that id, also when an old job is run again.
    return tip not in history.one("log", "--walk-reflogs", "-1", "--format=%gs", reference, "--")


def _predates_force_push(history: History, reference: str, tip: str, standing: str, dropped: str) -> bool:
    """A clone that has not fetched since a force-push must not bring back what it dropped."""
    shared = history.one("merge-base", tip, dropped) if history.has(dropped) else ""
    if not shared or history.precedes(shared, standing):
        return False
    # Unless it saw the dropped commits go, and then come back.
    had_them = (history.precedes(shared, earlier) for earlier in _earlier_tips(history, reference))
    saw_them_go = any(not had for had in had_them)
    return not (saw_them_go and any(had_them))
