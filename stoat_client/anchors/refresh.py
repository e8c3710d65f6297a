"""Keeps a tree's findings up to date, by checking again only the anchors that may have changed."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from stoat_client.anchors.check import check_anchor
from stoat_client.anchors.history import WITHHELD, FileUnavailable
from stoat_client.anchors.neighbours import MAX_BYTES
from stoat_client.anchors.origins import Anchor, Witness
from stoat_client.anchors.state import AnchorRecord, CachedFinding, Finding, TreeFindings
from stoat_client.anchors.trees import Changes, Tree
from stoat_client.fingerprints import InvalidTarget, could_hold
from stoat_client.fingerprints.baselines import look_alikes
from stoat_common.anchors.conditions import parse_anchor
from stoat_common.anchors.states import INTACT


def refresh(cached: TreeFindings, anchors: dict[str, AnchorRecord], tree: Tree) -> Iterator[tuple[str, bool]]:
    """Yields each checked anchor's id, and whether its finding changed. It is safe to stop early."""
    entries = cached["entries"]
    for anchor_id in list(_outdated_ids(cached, anchors, tree)):
        entries[anchor_id]["due"] = True
    cached["commit"], cached["branch"] = tree.commit, tree.branch
    due = [key for key in anchors if key not in entries or entries[key].get("due")]
    for anchor_id in sorted(due, key=lambda key: anchors[key]["target"]):
        before = entries.get(anchor_id)
        entries[anchor_id] = entry = _check(anchors[anchor_id], tree, before["witness"] if before else None)
        if entry["adrift"]:
            cached["uncommitted"] = tree.uncommitted
        yield anchor_id, not before or entry["finding"] != before["finding"]
    if any(entry["adrift"] for entry in entries.values()):
        cached["uncommitted"] = tree.uncommitted


def _check(record: AnchorRecord, tree: Tree, witness: list[str] | None) -> CachedFinding:
    outcome = check_anchor(record, tree, Witness(*witness) if witness else None)
    places = [outcome.moved_to] if outcome.moved_to else []
    with suppress(InvalidTarget):
        places.append(parse_anchor(record["target"]).place)
    paths = [*outcome.depends_on, *(place.path for place in places)]
    may_have_moved = outcome.state == "changed" and bool(outcome.moved_to and not outcome.moved_to.lines)
    return {
        "finding": outcome.report(),
        "stamps": {path: tree.stamp(path) for path in paths},
        "witness": [tree.commit, tree.branch] if outcome.state in INTACT else witness,
        "adrift": (may_have_moved or outcome.state == "missing") and not record.get("provisional"),
    }


def _outdated_ids(cached: TreeFindings, anchors: dict[str, AnchorRecord], tree: Tree) -> Iterator[str]:
    was = cached.get("commit", "")
    moved = (was, cached.get("branch")) != (tree.commit, tree.branch)
    jumped = moved and not tree.history.is_ancestor(was, tree.commit)
    changed: Changes | None = None
    for anchor_id, entry in cached["entries"].items():
        finding = entry["finding"]
        if any(tree.stamp(path) != stamp for path, stamp in entry["stamps"].items()):
            yield anchor_id
        elif finding["state"] == "valid":
            continue
        elif anchors[anchor_id].get("provisional") and finding.keys() <= {"state", "moved_to"}:
            continue  # its file is as it was, and its commit had arrived
        elif jumped or _depends_on_history(finding, tree, moved):
            yield anchor_id
        elif entry["adrift"]:
            changed = _changed_files(cached, tree) if changed is None else changed
            if changed and _may_have_turned_up(anchors[anchor_id], tree, changed):
                yield anchor_id


def _depends_on_history(finding: Finding, tree: Tree, moved: bool) -> bool:
    if finding.get("unreached") == "shallow_clone" and not tree.history.is_shallow:
        return True
    return finding.get("reason") in WITHHELD or (
        moved and (finding["state"] == "unverified" or "unreached" in finding)
    )


def _changed_files(cached: TreeFindings, tree: Tree) -> Changes:
    """The files that have changed since the last refresh."""
    was, now = cached.get("uncommitted", {}), tree.uncommitted
    changed = {
        path: path not in was and now[path].startswith("+")
        for path in was.keys() | now.keys()
        if was.get(path) != now.get(path)
    }
    if cached["commit"] and cached["commit"] != tree.commit:
        try:
            changed |= tree.differences(cached["commit"], tree.commit)
        except FileUnavailable:
            changed |= dict.fromkeys(tree.paths(), True)
    return changed


def _may_have_turned_up(record: AnchorRecord, tree: Tree, changed: Changes) -> bool:
    baseline = Anchor.of(record).baseline
    suffix, file_is_gone = posixpath.splitext(baseline.path)[1], not tree.stamp(baseline.path)
    for path, added in changed.items():
        if added and file_is_gone and posixpath.splitext(path)[1] == suffix:
            return True
        with suppress(FileUnavailable):
            source = tree.read(path, MAX_BYTES) if could_hold(baseline.target, path) else None
            if source and look_alikes(baseline, source):
                return True
    return False
