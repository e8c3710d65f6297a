"""Where an anchor's code came from, and whether it ever reached a checkout.

Code that never arrived has not drifted there. History is searched by content, so squashes and rebases count.
"""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, Self

from stoat_client.anchors.cache import kept_content
from stoat_client.anchors.history import History, as_commit
from stoat_client.anchors.state import AnchorRecord
from stoat_client.anchors.trees import Tree
from stoat_client.fingerprints import Baseline, InvalidTarget, Source, Target, judge, parse_target
from stoat_common.anchors.conditions import NO_FILE
from stoat_common.anchors.digests import compare

# What reading or judging a baseline raises if it is not as this client would have taken it.
MALFORMED = (ArithmeticError, AssertionError, LookupError, TypeError, ValueError)


class Anchor(NamedTuple):
    """A parsed and validated AnchorRecord."""

    baseline: Baseline
    commit: str
    branch: str
    checkout: str
    committed: bool
    outdated: bool
    taken_at: float

    @classmethod
    def of(cls, record: AnchorRecord) -> Self:
        baseline = Baseline.from_json(record["fingerprints"] or {})
        if not (is_inside(baseline.path) and is_inside(baseline.former_path or baseline.path)):
            raise InvalidTarget(baseline.path)
        taken_at = datetime.fromisoformat(record["taken_at"]).timestamp()
        where = as_commit(record["commit"]), record["branch"], record["checkout"]
        return cls(baseline, *where, record["committed"], record["outdated"], taken_at)

    def followed(self) -> list[Self]:
        """An anchor for each constant or function that this one follows."""
        if not all(is_inside(used.path) for used in self.baseline.follows):
            raise InvalidTarget(self.baseline.path)
        condition = self.baseline.condition
        return [
            self._replace(baseline=replace(used, condition=condition) if used.is_quoted else used)
            for used in self.baseline.follows
        ]


def is_inside(path: str) -> bool:
    """Whether a path from the server is in normal form, and so cannot lead out of the checkout."""
    try:
        return parse_target(f"{path}#L1") == Target(path, "L1")
    except InvalidTarget:
        return False


class Witness(NamedTuple):
    """The commit and branch of a checkout when it last held the code, committed or not."""

    commit: str
    branch: str


def holds(source: Source | None, baseline: Baseline) -> bool:
    if source is None:
        return baseline.condition == NO_FILE
    return source.fingerprint == baseline.file or judge(baseline, source).state in ("valid", "moved")


def origin(anchor: Anchor, tree: Tree) -> str:
    """A commit in the tree's own history that held the code, if there is one."""
    history = tree.history
    if anchor.committed and history.is_ancestor(anchor.commit, tree.commit):
        return anchor.commit
    if not tree.commit or anchor.outdated:
        return ""
    if holds(history.source(tree.commit, anchor.baseline.path), anchor.baseline):
        return tree.commit
    # Before the two histories parted, the same code is what the baseline went back to, not its arrival.
    since_merge_base = [f"^{anchor.commit}"] if history.has(anchor.commit) else []
    return _first_holding(anchor, history, [tree.commit, *since_merge_base])


def _first_holding(anchor: Anchor, history: History, revisions: list[str]) -> str:
    path = anchor.baseline.path
    versions = history.versions(path, revisions, anchor.taken_at)
    return next((commit for commit in versions if holds(history.source(commit, path), anchor.baseline)), "")


def why_unreached(anchor: Anchor, tree: Tree, witness: Witness | None, moved_to: Target | None) -> str:
    """For code with no `origin`: the reason why it is unverified, or "" if it has really drifted."""
    if anchor.outdated or _held_beyond_shallow_boundary(anchor, tree):
        return ""
    if witness is None and tree.key and anchor.checkout == tree.key:
        witness = Witness(anchor.commit, anchor.branch)
    if witness and _continues_from(witness, tree) and not _was_switched_away(anchor, tree, witness):
        return ""
    if tree.in_submodule(anchor.baseline.path):
        return "submodule"
    if _was_superseded(anchor, tree, moved_to):
        return ""
    if tree.history.is_shallow and not tree.history.is_ancestor(tree.commit, anchor.commit):
        return "shallow_clone"
    # The server knows better wherever there is a team view.
    return "behind" if anchor.committed and anchor.branch == tree.branch else "awaiting_merge"


def _held_beyond_shallow_boundary(anchor: Anchor, tree: Tree) -> bool:
    """Whether a commit that a shallow clone's history stops just short of is known to hold the code."""
    history, baseline = tree.history, anchor.baseline
    return any(
        (anchor.committed and parent == anchor.commit)
        or holds(history.source(parent, baseline.path), baseline)
        for parent in history.parents_cut_off(tree.commit)
    )


def _was_superseded(anchor: Anchor, tree: Tree, moved_to: Target | None) -> bool:
    """Whether another version of the part was committed here since the baseline was taken.

    Mostly that is the author's own, edited again before it was committed or squashed. Whoever made it,
    the anchored code can no longer arrive as it was.
    """
    start, baseline = _starting_point(anchor, tree), anchor.baseline
    if start in ("", tree.commit):
        return False
    for path in {baseline.path, moved_to.path if moved_to else baseline.path}:
        before, now = (tree.history.read(commit, path) for commit in (start, tree.commit))
        fingerprints = _part_fingerprint(baseline, before), _part_fingerprint(baseline, now)
        if (before is None) != (now is None) or not same_fingerprint(*fingerprints):
            return True
    return False


def _starting_point(anchor: Anchor, tree: Tree) -> str:
    """The commit in the tree's history that the anchored code was going to change, if there is one."""
    history, default_tip = tree.history, as_commit(anchor.baseline.default_tip)
    if history.is_ancestor(anchor.commit, tree.commit) and not history.is_ancestor(
        anchor.commit, default_tip
    ):
        return anchor.commit
    if history.is_ancestor(tree.commit, anchor.commit) or not tree.commit:
        return ""
    if not default_tip:  # a clone with no default branch took it, or an earlier client did
        before = f"--before=@{int(anchor.taken_at)}"
        return history.first_line("rev-list", "-1", "--first-parent", before, tree.commit, "--")
    return next(
        (start for start in (default_tip, anchor.commit) if history.is_ancestor(start, tree.commit)), ""
    )


def _part_fingerprint(baseline: Baseline, source: Source | None) -> str:
    """The fingerprint of what stands in the anchored part's place in this file. Empty if nothing does."""
    part = judge(replace(baseline, path=source.path), source).part if source else None
    return part.fingerprint if part else ""


def same_fingerprint(first: str, second: str) -> bool:
    return first == second or (bool(first and second) and compare(first, second) == "same")


def _continues_from(witness: Witness, tree: Tree) -> bool:
    """An amend or a rebase leaves the branch's name; a new branch leaves the commit as an ancestor."""
    same_branch = bool(tree.branch) and witness.branch == tree.branch
    return same_branch or tree.history.is_ancestor(witness.commit, tree.commit)


def _was_switched_away(anchor: Anchor, tree: Tree, witness: Witness) -> bool:
    """Whether the checkout went back, or over to another branch, rather than editing the code."""
    if not tree.key or not tree.commit or anchor.baseline.path in tree.uncommitted:
        return False
    went_back = tree.commit != witness.commit and tree.history.is_ancestor(tree.commit, witness.commit)
    return went_back or bool(_first_holding(anchor, tree.history, ["--branches", f"^{tree.commit}"]))


def old_source(anchor: Anchor, history: History, origin: str) -> Source | None:
    """The file when it held the code: from its `origin`, its own commit, or the client's copy."""
    baseline = anchor.baseline
    for commit in (origin, anchor.commit):
        path = baseline.former_path if commit == anchor.commit else ""
        source = history.source(commit, path or baseline.path)
        if source and (commit == origin or anchor.committed):
            return source
    kept = kept_content(baseline.file)
    return None if kept is None else Source(baseline.path, kept)


def old_source_anywhere(anchor: Anchor, tree: Tree) -> Source | None:
    return old_source(anchor, tree.history, origin(anchor, tree)) or tree.history.source(
        _first_holding(anchor, tree.history, ["--all", "--reflog"]), anchor.baseline.path
    )
