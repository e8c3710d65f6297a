"""Reports whether the anchors that plans await hold on the default branch. They have no baseline."""

import re
from collections.abc import Callable
from pathlib import Path

from stoat_client.anchors.history import WITHHELD, FileUnavailable, History
from stoat_client.anchors.state import TeamView
from stoat_client.anchors.trees import CommitTree
from stoat_client.anchors.versions import quoted_place
from stoat_client.connection import Json
from stoat_client.fingerprints import InvalidTarget, Part, Source, Unanchorable
from stoat_client.fingerprints.parts import Unreadable
from stoat_client.fingerprints.quotations import holds, require_holding
from stoat_common.anchors.conditions import NO_FILE, REDACTED, Claim, Condition, parse_anchor
from stoat_common.anchors.states import Presence

# How far back a removal is looked for. A recall may be waiting.
_RECENT_CHANGES = ("--max-count=20", "--since=6.months")


def report_awaited(call: Callable[..., Json], history: History, view: TeamView) -> None:
    """Judges them at the view's own commit, and leaves in `view` those that this clone cannot."""
    if not (view.get("awaited") and history.has(view["commit"])):
        return
    tree = CommitTree(history, view["commit"])
    while True:
        judged = {anchor: _finding(anchor, tree) for anchor in view["awaited"]}
        findings = {anchor: found for anchor, found in judged.items() if found}
        if not findings:
            return
        view["awaited"] = call("report_landed", commit=tree.commit, findings=findings)["awaited"]


def holds_at_head(anchor: str, root: Path) -> bool:
    with History(root) as history:
        return _presence(anchor, CommitTree(history, history.head()[0])) == "holds"


def _finding(anchor: str, tree: CommitTree) -> Presence | None:
    """What is misspelt, or newer than this commit, is absent too. So a removal must show in the history."""
    found = _presence(anchor, tree)
    if found != "holds":
        return found
    claim, history = parse_anchor(anchor), tree.history
    if not claim.condition or claim.condition.verb == "contains":
        return found
    changes = history.lines("rev-list", *_RECENT_CHANGES, tree.commit, "--", claim.place.path)
    before = (parent for commit in changes for parent in history.parents(commit) if history.has(parent))
    was_there = any(_presence(anchor, CommitTree(history, commit)) == "unmet" for commit in before)
    return found if was_there else "never_there"


def _presence(anchor: str, tree: CommitTree) -> Presence | None:
    """None if a partial clone lacks the file, which leaves it for a clone that has it."""
    try:
        if REDACTED in anchor:
            return "unreadable"
        claim = parse_anchor(anchor)
        source = tree.read(claim.place.path)
        if claim.condition == NO_FILE:
            # A folder or a link is no file to read, and yet it is not absent.
            listed = tree.history.listing("ls-tree", "-z", tree.commit, "--", claim.place.path)
            return "unmet" if listed else "holds"
        return _presence_in(claim, source, tree) if source else "no_file"
    except FileUnavailable as problem:
        return None if problem.reason in WITHHELD else "unreadable"
    except (Unreadable, InvalidTarget):
        return "unreadable"


def _presence_in(claim: Claim, source: Source, tree: CommitTree) -> Presence:
    part = _find(source, claim.place.selector)
    if part is None:
        return "no_part"
    source, part = quoted_place(tree, source, part, claim.condition)
    try:
        require_holding(claim, source, part)
    except Unreadable:
        raise
    except Unanchorable:
        return "unmet"
    verb, text = claim.condition or ("", "")
    if verb == "is absent" and _find(source, text):  # under a short name, which no baseline has spelled out
        return "unmet"
    return "unmet" if verb == "contains" and _rules_out_version(text, source, part) else "holds"


def _find(source: Source, selector: str) -> Part | None:
    try:
        return source.part(selector)
    except Unreadable:
        raise
    except Unanchorable:
        return None


def _rules_out_version(text: str, source: Source, part: Part) -> bool:
    """A pin such as `>=6,<7.0.0` has the words of `contains 7.0.0`, and means the opposite."""
    is_version = re.fullmatch(r"v?\d+(\.\w+)+", text) is not None
    return is_version and any(holds(Condition("contains", sign + text), source, part) for sign in ("<", "!="))
