"""Whether the code that a pending change was made for has reached a tree.

A marker is a baseline of a part as the branch left it or, if the branch deleted the part, as it was before.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, Self

from stoat_client.anchors.history import History, as_commit
from stoat_client.anchors.origins import Anchor, same_fingerprint
from stoat_client.anchors.state import AnchorRecord
from stoat_client.anchors.trees import Tree
from stoat_client.fingerprints import Baseline, Source, State, Unanchorable, judge
from stoat_common.anchors.digests import digest
from stoat_common.anchors.states import INTACT


class Marker(NamedTuple):
    anchor: Anchor
    absent: bool  # the branch deleted the part
    base: str  # the commit at which the branch left the default one
    on_default_branch: bool  # the work was done there, and not pushed yet
    authors: list[str]  # see `author_digests`

    @classmethod
    def of(cls, record: AnchorRecord) -> Self | None:
        """None for an ordinary anchor."""
        stored: Any = (record["fingerprints"] or {}).get("marker")
        if stored is None:
            return None
        anchor = Anchor.of({**record, "fingerprints": stored["fingerprints"]})
        base = as_commit(stored["base"])
        return cls(anchor, stored["absent"], base, stored["on_default_branch"], stored["authors"])


def fits(baseline: Baseline, source: Source | None, *, absent: bool = False) -> bool:
    """Whether the file has the part as the baseline does, with all that it uses. Or lacks it, if `absent`."""
    result = judge(baseline, source)
    return result.state == "missing" if absent else result.state in INTACT and not result.changed_uses


def author_digests(identities: Iterable[str]) -> set[str]:
    """Of each name and address in lines of `Name <address>`. A code host's squash may keep only one."""
    pairs = (re.findall(r"([^<>]*)<([^<>]*)>", identity) for identity in identities)
    return {
        digest(part.strip().lower()) for found in pairs for pair in found for part in pair if part.strip()
    }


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
    # In another checkout, the same author's edit is more likely a second branch than a squash.
    is_likely = tree.key == anchor.checkout if tree.key else _was_edited_by_author(marker, tree)
    return "changed" if is_likely else None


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
    """Where this clone has the marker's branch, locally and on the remote."""
    branch = marker.anchor.branch
    if marker.on_default_branch or not (branch and branch.isprintable()):
        return []
    names = (f"refs/heads/{branch}", f"refs/remotes/{history.remote}/{branch}")
    tips = (history.first_line("show-ref", "--verify", "--hash", name) for name in names)
    return [tip for tip in tips if as_commit(tip)]


def _was_edited_by_author(marker: Marker, tree: Tree) -> bool:
    """All that is left of a branch that was edited again, squashed and deleted is who wrote it."""
    history, baseline = tree.history, marker.anchor.baseline
    shown = "--format=%H%x09%an <%ae> %(trailers:key=Co-authored-by,valueonly,separator=%x20)"
    for line in history.lines(
        "log", "--no-follow", shown, tree.commit, f"^{marker.base}", "--", baseline.path
    ):
        commit, _, identities = line.partition("\t")
        if marker.authors and author_digests([identities]).isdisjoint(marker.authors):
            continue
        before, after = (history.source(name, baseline.path) for name in (f"{commit}^", commit))
        if not _alike(baseline, before, after):
            return True
    return False
