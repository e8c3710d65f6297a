"""Which commit this clone may report as the team view. The server has no git graph, so the client vouches."""

import os
import re
import time
from typing import NamedTuple

from stoat_client.anchors.history import USUAL_DEFAULT_BRANCHES, History, as_commit
from stoat_client.anchors.state import TeamView
from stoat_client.git import checked_git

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


def tracked_tip(history: History, view_branch: str, view_commit: str = "") -> Tip:
    """Where this clone has the view's branch. The commit is empty if it lacks that branch."""
    branch = view_branch or _default_branch(history)
    return Tip(branch, _tracked_commit(history, branch), as_commit(view_commit))


def proven_later(history: History, tip: Tip, view: TeamView) -> Tip | None:
    """The tip as it may be reported, if this clone's own history shows that it comes after the view's."""
    view_commit = tip.replaces
    if tip.commit in ("", view_commit):
        return None
    if not view_commit:
        return tip
    reference = _tracking_ref(history, tip.branch)
    descends = history.is_ancestor(view_commit, tip.commit) or view_commit in history.parents(tip.commit)
    if not descends and not (
        history.has(view_commit) and _was_force_pushed_away(history, reference, view_commit, tip.commit)
    ):
        return None
    if _predates_force_push(history, reference, tip.commit, view_commit, as_commit(view["dropped_commit"])):
        return None
    settles = not descends or history.is_ancestor(as_commit(view["disputed_by"]), tip.commit)
    return tip._replace(forced=not descends, settles=settles)


def verified_tip(history: History, tip: Tip) -> Tip:
    """Where the remote itself has the branch, or its default branch if that one is gone. Raises GitError."""
    reference = f"refs/heads/{tip.branch}"
    command = ("ls-remote", "--symref", "--", history.remote or "", "HEAD", reference)
    listed = os.fsdecode(checked_git(history.root, *command, timeout=_REMOTE_SECONDS))
    commits = {name: commit for commit, name in re.findall(r"^([0-9a-f]+)\t(.+)$", listed, re.MULTILINE)}
    head = re.search(r"^ref: refs/heads/(.+)\tHEAD$", listed, re.MULTILINE)
    if reference in commits or not head:
        branch, commit = tip.branch, commits.get(reference, "")
    else:
        branch, commit = head[1], commits.get("HEAD", "")
    forced = not history.is_ancestor(tip.replaces, commit)
    return Tip(branch, commit, tip.replaces, forced=forced, settles=True, verified=True)


def contradicting_commit(history: History, tip: Tip, view: TeamView) -> str:
    """For a tip that is not proven later: its commit, unless this clone may merely be behind.

    It is not behind if it heard from the remote after the view was reported.
    """
    branch, commit = tip.branch, tip.commit
    if not commit and _fetches_every_branch(history):  # so the branch may have been renamed
        branch = remote_head(history)
        commit = _tracked_commit(history, branch)
    # The server gives an age and no time, since its clock may differ from this one.
    reported_at = time.time() - view["age_seconds"]
    return commit if commit and _updated_at(history, _tracking_ref(history, branch)) > reported_at else ""


def _fetches_every_branch(history: History) -> bool:
    refspecs = history.lines("config", "--get-all", f"remote.{history.remote}.fetch")
    return any("refs/heads/*:" in refspec for refspec in refspecs)


def _updated_at(history: History, reference: str) -> int:
    """When a fetch or a push last moved it, or else when the clone was made. 0 if git kept no record."""
    log = ("log", "--walk-reflogs", "-1", "--date=unix", "--format=%gd")
    entry = history.first_line(*log, reference, "--") or history.first_line(
        *log, "--grep-reflog=^clone:", "HEAD", "--"
    )
    seconds = re.search(r"@\{(\d+)}$", entry)
    return int(seconds[1]) if seconds else 0


def default_tip(history: History) -> str:
    """The default branch's latest commit as this clone knows it, or an empty string."""
    return _tracked_commit(history, _default_branch(history))


def _tracking_ref(history: History, branch: str) -> str:
    return f"refs/remotes/{history.remote}/{branch}"


def _tracked_commit(history: History, branch: str) -> str:
    if not (branch and branch.isprintable()):
        return ""
    reference = _tracking_ref(history, branch)
    for name, known in history.branches.items():
        if reference in (name, known.points_to):
            return known.commit
    # `show-ref` takes a name as a name, where other commands would read `main~5` as a revision.
    return as_commit(history.first_line("show-ref", "--verify", "--hash", reference))


def remote_head(history: History) -> str:
    """The remote's default branch, if this clone has recorded it."""
    head, prefix = history.branches.get(_tracking_ref(history, "HEAD")), _tracking_ref(history, "")
    return head.points_to.removeprefix(prefix) if head and head.points_to.startswith(prefix) else ""


def _default_branch(history: History) -> str:
    present = (name for name in USUAL_DEFAULT_BRANCHES if _tracking_ref(history, name) in history.branches)
    return remote_head(history) or next(present, "")


def _earlier_tips(history: History, reference: str) -> list[str]:
    """The newest first."""
    logged = history.lines("rev-list", "--walk-reflogs", f"-{_REFLOG_ENTRIES}", reference, "--")
    # A clone logs no entry for the value that it starts with.
    return logged[1:] + history.lines("rev-parse", "--verify", "--quiet", f"{reference}@{{{len(logged)}}}")


def _was_force_pushed_away(history: History, reference: str, commit: str, tip: str) -> bool:
    """Whether this clone saw the branch hold `commit`, which it no longer does."""
    earlier = _earlier_tips(history, reference)
    if not earlier or history.first_line("merge-base", commit, *earlier) != commit:
        return False
    # CI puts the branch at its job's commit by fetching that id, also when an old job is run again.
    return tip not in history.first_line("log", "--walk-reflogs", "-1", "--format=%gs", reference, "--")


def _predates_force_push(history: History, reference: str, tip: str, view_commit: str, dropped: str) -> bool:
    """A clone that has not fetched since a force-push must not bring back what it dropped."""
    shared = history.first_line("merge-base", tip, dropped) if history.has(dropped) else ""
    if not shared or history.is_ancestor(shared, view_commit):
        return False
    # Unless it saw the dropped commits go, and then come back.
    had_them = (history.is_ancestor(shared, earlier) for earlier in _earlier_tips(history, reference))
    saw_them_go = any(not had for had in had_them)
    return not (saw_them_go and any(had_them))
