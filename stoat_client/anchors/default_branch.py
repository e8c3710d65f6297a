"""Which commit this clone may report as the team view. The server has no git graph, so the client vouches."""

from typing import Any, NamedTuple

from stoat_client.anchors.history import History, as_commit

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_REFLOG_ENTRIES = 200


class Tip(NamedTuple):
    branch: str
    commit: str
    replaces: str
    forced: bool = False


def reportable_tip(history: History, remote: str, view: dict[str, Any]) -> Tip | None:
    """This clone's tip if it is provably later than the view's; or else the view's own, if it is at hand."""
    branch, standing = view["branch"] or _default_branch(history, remote), as_commit(view["commit"])
    reference = f"refs/remotes/{remote}/{branch}"
    tip = _tracked_tip(history, remote, branch)
    if tip and not standing:
        return Tip(branch, tip, "")
    if tip != standing and history.has(standing) and history.has(tip):
        descends = history.precedes(standing, tip)
        dropped = as_commit(view["dropped_commit"])
        if (descends or _was_taken_back(history, reference, standing)) and not _predates_force_push(
            history, reference, tip, standing, dropped
        ):
            return Tip(branch, tip, standing, forced=not descends)
    return Tip(branch, standing, standing) if view["unreported"] and history.has(standing) else None


def default_tip(history: History, remote: str | None) -> str:
    """The default branch's latest commit as this clone knows it, or nothing."""
    return _tracked_tip(history, remote, _default_branch(history, remote)) if remote else ""


def _tracked_tip(history: History, remote: str, branch: str) -> str:
    # `show-ref` takes a name as a name, where other commands would read `main~5` as a revision.
    reference = f"refs/remotes/{remote}/{branch}"
    return as_commit(history.one("show-ref", "--verify", "--hash", reference)) if branch.isprintable() else ""


def _default_branch(history: History, remote: str) -> str:
    prefix = f"refs/remotes/{remote}/"
    if (named := history.one("symbolic-ref", "--quiet", f"{prefix}HEAD")).startswith(prefix):
        return named.removeprefix(prefix)
    present = history.ask("for-each-ref", "--format=%(refname)", *(prefix + name for name in _USUAL_NAMES))
    return next((name for name in _USUAL_NAMES if prefix + name in present), "")


def _earlier_tips(history: History, reference: str) -> list[str]:
    """The newest first."""
    logged = history.ask("rev-list", "--walk-reflogs", f"-{_REFLOG_ENTRIES}", reference, "--")
    # A clone logs no entry for the value that it starts with.
    return logged[1:] + history.ask("rev-parse", "--verify", "--quiet", f"{reference}@{{{len(logged)}}}")


def _was_taken_back(history: History, reference: str, commit: str) -> bool:
    """Whether this clone saw the branch hold `commit`, which it no longer does."""
    earlier = _earlier_tips(history, reference)
    return bool(earlier) and history.one("merge-base", commit, *earlier) == commit


def _predates_force_push(history: History, reference: str, tip: str, standing: str, dropped: str) -> bool:
    """A clone that has not fetched since a force-push must not bring back what it dropped."""
    shared = history.one("merge-base", tip, dropped) if history.has(dropped) else ""
    if not shared or history.precedes(shared, standing):
        return False
    # Unless it saw the dropped commits go, and then come back.
    had_them = (history.precedes(shared, earlier) for earlier in _earlier_tips(history, reference))
    saw_them_go = any(not had for had in had_them)
    return not (saw_them_go and any(had_them))
