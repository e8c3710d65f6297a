"""Whether the code that a pending change was made for has reached a tree.

A marker is a baseline of a part as the branch left it or, if the branch deleted the part, as it was before.
"""

from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple, Self

from stoat_client.anchors.history import History, as_commit
from stoat_client.anchors.origins import Anchor, same_fingerprint
from stoat_client.anchors.state import AnchorRecord
from stoat_client.anchors.trees import Tree
from stoat_client.fingerprints import Baseline, Source, State, Unanchorable, judge
from stoat_common.anchors.states import INTACT

_REFLOG_ENTRIES = 2000


class Marker(NamedTuple):
    anchor: Anchor
    absent: bool  # the branch deleted the part
    base: str  # the commit at which the branch left the default one
    on_default_branch: bool  # the work was done there, and not pushed yet

    @classmethod
    def of(cls, record: AnchorRecord) -> Self | None:
        """None for an ordinary anchor."""
        stored: Any = (record["fingerprints"] or {}).get("marker")
        if stored is None:
            return None
        anchor = Anchor.of({**record, "fingerprints": stored["fingerprints"]})
        base = as_commit(stored["base"])
        return cls(anchor, stored["absent"], base, stored["on_default_branch"])


def fits(baseline: Baseline, source: Source | None, *, absent: bool = False) -> bool:
    """Whether the file has the part as the baseline does, with all that it uses. Or lacks it, if `absent`."""
    result = judge(baseline, source)
    return result.state == "missing" if absent else result.state in INTACT and not result.changed_uses


def arrival(marker: Marker, tree: Tree) -> State | None:
    """`valid`: the code is here. `moved`: it came and was edited again. `changed`: so it seems. Else None."""
    anchor, history = marker.anchor, tree.history
    baseline, now = anchor.baseline, tree.read(anchor.baseline.path)
    descends = history.is_ancestor(marker.base, tree.commit)
    # An older tree may lack a part because it never had it.
    if fits(baseline, now, absent=marker.absent) and (descends or history.is_shallow or not marker.absent):
        return "valid"
    at_base = history.source(marker.base, baseline.path)
    if not descends or _alike(baseline, now, at_base):
        return None
    commits = history.versions(baseline.path, [tree.commit, f"^{marker.base}"], anchor.taken_at)
    versions = [now, *(history.source(commit, baseline.path) for commit in commits)]
    versions = [version for version in versions if not _alike(baseline, version, at_base)]
    if any(fits(baseline, version, absent=marker.absent) for version in versions):
        return "moved"
    if _continues_branch(marker, tree):
        return "moved"
    if tips := _branch_tips(marker, history):
        final = [history.source(tip, baseline.path) for tip in tips]
        return "moved" if any(_alike(baseline, one, other) for one in final for other in versions) else None
    # A guess, so only for the checkout that made the change: in the team view it would land it.
    return "changed" if tree.key and tree.key == anchor.checkout else None


def _alike(baseline: Baseline, first: Source | None, second: Source | None) -> bool:
    """Whether two versions of a file have the same thing in the marked part's place."""
    one, other = judge(baseline, first), judge(baseline, second)
    fingerprints = (result.part.fingerprint if result.part else "" for result in (one, other))
    if not same_fingerprint(*fingerprints):
        return False
    return all(same_fingerprint(_used(first, name), _used(second, name)) for name in baseline.uses)


def _used(source: Source | None, name: str) -> str:
    """The fingerprint of a constant or function that the part uses. Empty if the file lacks it."""
    with suppress(Unanchorable):
        part = source.outline.find(name) if source else None
        return part.fingerprint if part else ""
    return ""


def _continues_branch(marker: Marker, tree: Tree) -> bool:
    anchor = marker.anchor
    if anchor.branch and tree.branch == anchor.branch and not marker.on_default_branch:
        return True
    is_own_commit = not tree.history.is_ancestor(anchor.commit, marker.base)
    return is_own_commit and tree.history.is_ancestor(anchor.commit, tree.commit)


def _branch_tips(marker: Marker, history: History) -> list[str]:
    """Where this clone has the marker's branch, locally and on the remote, or else where it had it."""
    branch = marker.anchor.branch
    if marker.on_default_branch or not (branch and branch.isprintable()):
        return []
    names = (f"refs/heads/{branch}", f"refs/remotes/{history.remote}/{branch}")
    tips = (history.first_line("show-ref", "--verify", "--hash", name) for name in names)
    own = [tip for tip in tips if as_commit(tip) and _builds_on_marker(marker, history, tip)]
    return own or _former_tips(marker, history)


def _builds_on_marker(marker: Marker, history: History, tip: str) -> bool:
    """False for another branch of the same name. A rebased one is known by the code in its history."""
    anchor, path = marker.anchor, marker.anchor.baseline.path
    if history.is_ancestor(anchor.commit, tip):
        return True
    commits = history.versions(path, [tip, f"^{marker.base}"], anchor.taken_at)
    return any(fits(anchor.baseline, history.source(one, path), absent=marker.absent) for one in commits)


def _former_tips(marker: Marker, history: History) -> list[str]:
    """The commits at which this checkout left the branch. HEAD's reflog keeps them after it is deleted."""
    lines = history.lines("log", "--walk-reflogs", f"-{_REFLOG_ENTRIES}", "--format=%H %gs", "HEAD", "--")
    oldest_first = (line.partition(" ") for line in reversed(lines))
    tips: list[str] = []
    for (commit, _, _), (_, _, next_step) in pairwise(oldest_first):
        if not next_step.startswith(f"checkout: moving from {marker.anchor.branch} to "):
            continue
        # Another branch may have had the same name, so each tip must build on the one before.
        follows = history.is_ancestor(tips[-1] if tips else marker.anchor.commit, commit)
        if follows and not history.is_ancestor(commit, marker.base):
            tips.append(commit)
    return tips
