"""Describes what a checkout has done to some memories' code that the default branch does not have yet."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from stoat_client.anchors import default_branch
from stoat_client.anchors.baselines import hash_anchors
from stoat_client.anchors.diffs import baseline_of
from stoat_client.anchors.history import FileUnavailable, History
from stoat_client.anchors.markers import fits
from stoat_client.anchors.origins import MALFORMED, Anchor
from stoat_client.anchors.sync import Synced
from stoat_client.anchors.trees import WorkingTree
from stoat_client.connection import Json
from stoat_client.errors import InvalidArgument
from stoat_client.fingerprints import (
    Baseline,
    Source,
    Target,
    Unanchorable,
    judge,
    parse_target,
    search_word,
    take_baseline,
)
from stoat_client.git import Checkout, as_utf8
from stoat_common.anchors.conditions import parse_anchor


def describe(
    checkout: Checkout, synced: Synced, memories: Iterable[Json], new_anchors: Iterable[str] = ()
) -> Json | None:
    """The `unmerged` argument for a change to memories, which are as the server showed them here.

    None if there is no default branch to merge into.
    """
    with History(checkout.root, checkout.remote) as history:
        tree = WorkingTree(history)
        tip = default_branch.tracked_tip(history, synced.team_view["branch"] if synced.team_view else "")
        if not (tip.commit and tree.commit):
            return None
        # A shallow clone may lack the point at which they parted.
        base = history.first_line("merge-base", tip.commit, tree.commit) or tip.commit
        markers = list(_markers(checkout, synced, tree, base, list(memories), new_anchors))
        shared = {"base": base, "on_default_branch": tree.branch == tip.branch}
    return {
        "repository": checkout.repository,
        "commit": tree.commit,
        "branch": as_utf8(tree.branch),
        "checkout": tree.key,
        "markers": [marker | shared for marker in markers],
    }


def _markers(
    checkout: Checkout,
    synced: Synced,
    tree: WorkingTree,
    base: str,
    memories: list[Json],
    new_anchors: Iterable[str],
) -> Iterator[Json]:
    """One for each anchored part that is not as it was at `base`."""
    places = list(new_anchors)
    for memory in memories:
        for shown, record in zip(memory["anchors"], baseline_of(memory, synced.state), strict=False):
            if shown["state"] != "missing":
                places.append(shown["moved_to"] or shown["target"])
                uses = shown.get("changed_uses", []) if shown["state"] == "changed" else []
                places += [name for name in uses if "#" in name]  # those in other files
                continue
            with suppress(*MALFORMED):
                baseline = Anchor.of(record).baseline
                if not fits(baseline, tree.history.source(base, baseline.path), absent=True):
                    yield {"target": record["target"], "fingerprints": record["fingerprints"], "absent": True}
    # A marker is the code as the branch left it, whatever a condition says of that.
    for place in dict.fromkeys(str(parse_anchor(place).place) for place in places):
        with suppress(FileUnavailable, InvalidArgument):
            path = parse_target(place).path
            before, now = tree.history.source(base, path), tree.read(path)
            if now is None or tree.in_submodule(path) or (before and before.fingerprint == now.fingerprint):
                continue
            if _is_untouched_symbol(parse_target(place), before, now):
                continue
            taken = _hashed(checkout, place)
            if not fits(Baseline.from_json(taken["fingerprints"]), before):
                yield taken


def _is_untouched_symbol(target: Target, before: Source | None, now: Source) -> bool:
    """Told from its own file, which spares the search for twins that a marker takes."""
    with suppress(Unanchorable):
        if search_word(target):
            result = judge(take_baseline(target, now), before)
            return result.state == "valid" and not result.changed_uses
    return False


def _hashed(checkout: Checkout, place: str) -> Json:
    """The whole file stands in for a part that cannot be anchored as it now is."""
    try:
        hashed = hash_anchors(checkout, [place])
    except InvalidArgument:
        hashed = hash_anchors(checkout, [parse_target(place).path])
    taken: Json = hashed["baselines"][0]["anchors"][0]
    return taken
