"""Keeps a tree's findings up to date, by checking again only the anchors that may have changed."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice

from stoat_client.anchors.check import Outcome, check_anchor
from stoat_client.anchors.history import WITHHELD, FileUnavailable
from stoat_client.anchors.neighbours import MAX_BYTES
from stoat_client.anchors.origins import MALFORMED, Anchor, Witness, is_inside, origin
from stoat_client.anchors.state import AnchorRecord, CachedFinding, Finding, OutOfTime, TreeFindings
from stoat_client.anchors.trees import Changes, Tree
from stoat_client.fingerprints import InvalidTarget, could_hold, quoted_moves, search_word
from stoat_client.fingerprints.baselines import look_alikes
from stoat_common.anchors.conditions import parse_anchor
from stoat_common.anchors.states import INTACT

_MAX_FILES_SEARCHED = 50  # past that, it is as quick to judge adrift anchors again as to look for them


def due_anchors(
    cached: TreeFindings, anchors: dict[str, AnchorRecord], tree: Tree, most: int | None = None
) -> list[str]:
    """Marks the findings that may not hold in this tree, and returns the ids of all that need a check.

    Raises OutOfTime, and marks none, as soon as it finds more than `most`.
    """
    entries = cached["entries"]
    outdated = list(islice(_outdated_ids(cached, anchors, tree), None if most is None else most + 1))
    if most is not None and len(outdated) > most:
        raise OutOfTime
    for anchor_id in outdated:
        entries[anchor_id]["due"] = True
    cached["commit"], cached["branch"] = tree.commit, tree.branch
    if any(entry["adrift"] for entry in entries.values()):
        cached["uncommitted"] = tree.uncommitted
    return [key for key in anchors if key not in entries or entries[key].get("due")]


def refresh(
    cached: TreeFindings, anchors: dict[str, AnchorRecord], tree: Tree, due: list[str]
) -> Iterator[tuple[str, bool]]:
    """Yields each checked anchor's id, and whether its finding changed. It is safe to stop early."""
    entries = cached["entries"]
    for anchor_id in due:
        before = entries.get(anchor_id)
        entries[anchor_id] = entry = _check(anchors[anchor_id], tree, before["witness"] if before else None)
        if entry["adrift"]:
            cached["uncommitted"] = tree.uncommitted
        yield anchor_id, not before or entry["finding"] != before["finding"]


def had_changed_in(entry: CachedFinding, tree: Tree) -> bool:
    """Whether a working tree's finding of an edit in place is, without a check, that of another tree too."""
    finding, origins = entry["finding"], entry.get("origins", [""])
    if entry.get("due") or finding["state"] != "changed" or finding.keys() & {"moved_to", "unreached"}:
        return False
    with suppress(FileUnavailable):
        return all(tree.history.is_ancestor(commit, tree.commit) for commit in origins) and all(
            (source := tree.read(path)) and source.fingerprint == stamp
            for path, stamp in entry["stamps"].items()
        )
    return False


def was_adrift_in(cached: TreeFindings, entry: CachedFinding, record: AnchorRecord, tree: Tree) -> bool:
    """Whether code that a working tree has lost is, without a search, lost in another tree too."""
    if entry.get("due") or not entry["adrift"]:
        return False
    with suppress(FileUnavailable, *MALFORMED):
        baseline = Anchor.of(record).baseline
        word = search_word(baseline.target)
        if not word or baseline.condition or baseline.follows:
            return False
        if not all(tree.history.is_ancestor(commit, tree.commit) for commit in entry.get("origins", [""])):
            return False
        for path, stamp in entry["stamps"].items():
            source = tree.read(path)
            if stamp != (source.fingerprint if source else ""):
                return False
        differing = {*tree.changes_since(cached["commit"]), *cached["uncommitted"], *tree.uncommitted}
        sources = (tree.read(path, MAX_BYTES) for path in differing if could_hold(baseline.target, path))
        return not any(source and source.has_word(word) for source in sources)
    return False


def has_left_its_file(record: AnchorRecord, tree: Tree) -> bool:
    """As far as can be told without parsing it."""
    with suppress(FileUnavailable, *MALFORMED):
        target = Anchor.of(record).baseline.target
        source = tree.read(target.path)
        return not (source and source.has_word(search_word(target) or ""))
    return False


def _check(record: AnchorRecord, tree: Tree, witness: list[str] | None) -> CachedFinding:
    outcome = check_anchor(record, tree, Witness(*witness) if witness else None)
    places = [outcome.moved_to] if outcome.moved_to else []
    with suppress(InvalidTarget):
        places.append(parse_anchor(record["target"]).place)
    paths = [*outcome.depends_on, *(place.path for place in places)]
    if outcome.moved_to and not outcome.moved_to.lines:  # were a twin to go, the move could be its own
        paths += [twin.path for twin in Anchor.of(record).baseline.twins if is_inside(twin.path)]
    may_have_moved = outcome.state == "changed" and bool(outcome.moved_to and not outcome.moved_to.lines)
    return {
        "finding": outcome.report(),
        "stamps": {path: tree.stamp(path) for path in paths},
        "witness": [tree.commit, tree.branch] if outcome.state in INTACT else witness,
        "origins": _origins(record, outcome, tree),
        "adrift": (may_have_moved or outcome.state == "missing") and not record.get("provisional"),
    }


def _origins(record: AnchorRecord, outcome: Outcome, tree: Tree) -> list[str]:
    """The commits that the outcome was measured from. One is empty where the rest of history decided."""
    if outcome.state == "valid":
        return []
    with suppress(FileUnavailable, *MALFORMED):
        anchor = Anchor.of(record)
        place = outcome.moved_to
        if outcome.state == "moved" and place and place.lines and place.path == anchor.baseline.path:
            return []
        if outcome.state != "unverified" and not outcome.unreached:
            return sorted({origin(one, tree) for one in (anchor, *anchor.followed())})
    return [""]


def _outdated_ids(cached: TreeFindings, anchors: dict[str, AnchorRecord], tree: Tree) -> Iterator[str]:
    was = cached.get("commit", "")
    moved = (was, cached.get("branch")) != (tree.commit, tree.branch)
    left_behind = cache(partial(tree.history.left_behind, was, tree.commit))
    changed: Changes | None = None
    for anchor_id, entry in cached["entries"].items():
        finding = entry["finding"]
        if entry.get("due"):
            continue
        if any(tree.stamp(path) != stamp for path, stamp in entry["stamps"].items()):
            yield anchor_id
        elif finding["state"] == "valid":
            continue
        elif anchors[anchor_id].get("provisional") and finding.keys() <= {"state", "moved_to"}:
            continue  # its file is as it was, and its commit had arrived
        elif _depends_on_history(finding, tree, moved) or (moved and _lost_origin(entry, left_behind())):
            yield anchor_id
        elif entry["adrift"] or (moved and "moved_to" in finding):
            changed = _changed_files(cached, tree) if changed is None else changed
            if _may_have_turned_up(anchors[anchor_id], entry, tree, changed):
                yield anchor_id


def _lost_origin(entry: CachedFinding, left_behind: set[str] | None) -> bool:
    """A finding outlives an amend, a rebase or a switch if the commits that held its code are still there."""
    origins = entry.get("origins", [""])
    if left_behind is None:
        return bool(origins)
    return bool(left_behind) and any(not origin or origin in left_behind for origin in origins)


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


def _may_have_turned_up(record: AnchorRecord, entry: CachedFinding, tree: Tree, changed: Changes) -> bool:
    if not changed or len(changed) > _MAX_FILES_SEARCHED:
        return bool(changed)
    baseline = Anchor.of(record).baseline
    suffix, file_is_gone = posixpath.splitext(baseline.path)[1], not tree.stamp(baseline.path)
    for path, added in changed.items():
        if path in entry["stamps"]:  # which are as they were when it was judged
            continue
        if added and file_is_gone and posixpath.splitext(path)[1] == suffix:
            return True
        with suppress(FileUnavailable):
            source = tree.read(path, MAX_BYTES) if could_hold(baseline.target, path) else None
            if source and (look_alikes(baseline, source) or quoted_moves.may_hold(baseline, source)):
                return True
    return False
