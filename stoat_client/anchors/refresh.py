"""Keeping the findings for a tree up to date, by judging again only the anchors that may have changed.

A review is plain JSON, kept in the ledger: where the tree stood, and an entry for each anchor with its
`finding`, the `stamps` of the files that it rests on, and the `witness` of when it last held.
"""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from stoat_client.anchors.check import examine
from stoat_client.anchors.history import WITHHELD, FileUnavailable
from stoat_client.anchors.neighbours import MAX_BYTES
from stoat_client.anchors.origins import Anchor, Witness
from stoat_client.anchors.trees import Changes, Tree
from stoat_client.fingerprints import InvalidTarget, could_hold, parse_target
from stoat_client.fingerprints.baselines import look_alikes
from stoat_common.anchors.states import INTACT

Json = dict[str, Any]


def refresh(review: Json, anchors: dict[str, Json], tree: Tree) -> Iterator[tuple[str, bool]]:
    """Yields each anchor that it judged, and whether the finding is news. It is safe to stop at any point."""
    entries: dict[str, Json] = review["entries"]
    for anchor_id in list(_in_doubt(review, anchors, tree)):
        entries[anchor_id]["due"] = True
    review.update(commit=tree.commit, branch=tree.branch)
    due = [key for key in anchors if key not in entries or entries[key].get("due")]
    for anchor_id in sorted(due, key=lambda key: anchors[key]["target"]):
        before = entries.get(anchor_id, {})
        entries[anchor_id] = entry = _entry(anchors[anchor_id], tree, before.get("witness"))
        if entry["adrift"]:
            review["uncommitted"] = tree.uncommitted
        yield anchor_id, entry["finding"] != before.get("finding")
    if any(entry["adrift"] for entry in entries.values()):
        review["uncommitted"] = tree.uncommitted


def _entry(sent: Json, tree: Tree, witness: list[str] | None) -> Json:
    outcome = examine(sent, tree, Witness(*witness) if witness else None)
    places = [outcome.moved_to] if outcome.moved_to else []
    with suppress(InvalidTarget):
        places.append(parse_target(sent["target"]))
    astray = outcome.state == "changed" and bool(outcome.moved_to and not outcome.moved_to.lines)
    return {
        "finding": outcome.report(),
        "stamps": {place.path: tree.stamp(place.path) for place in places},
        "witness": [tree.commit, tree.branch] if outcome.state in INTACT else witness,
        # It may yet turn up in a file that has nothing to do with it now.
        "adrift": astray or outcome.state == "missing",
    }


def _in_doubt(review: Json, anchors: dict[str, Json], tree: Tree) -> Iterator[str]:
    was = review.get("commit", "")
    moved = (was, review.get("branch")) != (tree.commit, tree.branch)
    jumped = moved and not tree.history.precedes(was, tree.commit)
    touched: Changes | None = None
    for anchor_id, entry in review["entries"].items():
        finding = entry["finding"]
        if any(tree.stamp(path) != stamp for path, stamp in entry["stamps"].items()):
            yield anchor_id
        elif finding["state"] == "valid":
            continue
        elif jumped or _rests_on_history(finding, tree, moved):
            yield anchor_id
        elif entry["adrift"]:
            touched = _touched(review, tree) if touched is None else touched
            if touched and _may_have_turned_up(anchors[anchor_id], tree, touched):
                yield anchor_id


def _rests_on_history(finding: Json, tree: Tree, moved: bool) -> bool:
    if finding.get("unreached") == "shallow_clone" and not tree.history.is_shallow:
        return True
    return finding.get("reason") in WITHHELD or (
        moved and (finding["state"] == "unverified" or "unreached" in finding)
    )


def _touched(review: Json, tree: Tree) -> Changes:
    """The files that are not as they were at the last look."""
    was, now = review.get("uncommitted", {}), tree.uncommitted
    touched = {
        path: path not in was and now[path].startswith("+")
        for path in was.keys() | now.keys()
        if was.get(path) != now.get(path)
    }
    if review["commit"] and review["commit"] != tree.commit:
        try:
            touched |= tree.differences(review["commit"], tree.commit)
        except FileUnavailable:
            touched |= dict.fromkeys(tree.paths(), True)
    return touched


def _may_have_turned_up(sent: Json, tree: Tree, touched: Changes) -> bool:
    baseline = Anchor.of(sent).baseline
    suffix, file_is_gone = posixpath.splitext(baseline.path)[1], not tree.stamp(baseline.path)
    for path, added in touched.items():
        if added and file_is_gone and posixpath.splitext(path)[1] == suffix:
            return True
        with suppress(FileUnavailable):
            source = tree.read(path, MAX_BYTES) if could_hold(baseline.target, path) else None
            if source and look_alikes(baseline, source):
                return True
    return False
