"""Which memories are stale in a checkout, or were made so since some commit."""

from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from pathlib import PurePosixPath

from stoat_client import registrations
from stoat_client.anchors.check import check_anchor
from stoat_client.anchors.diffs import baseline_of, current_part
from stoat_client.anchors.history import History, as_commit
from stoat_client.anchors.refresh import had_changed_in, was_adrift_in
from stoat_client.anchors.state import SyncState
from stoat_client.anchors.sync import Synced, sync
from stoat_client.anchors.trees import CommitTree, Tree, WorkingTree
from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError
from stoat_client.git import Checkout
from stoat_common.anchors.conditions import path_of
from stoat_common.anchors.doubt import review_position
from stoat_common.anchors.states import DRIFTED, INTACT

FETCH_HISTORY = (
    "Fetch the history: `git fetch --unshallow`, `fetch-depth: 0` in GitHub Actions, or `GIT_DEPTH: 0` in "
    "GitLab CI."
)
# Why a checkout may be unable to judge an anchor, and what would let it.
REMEDIES = {
    "shallow_clone": FETCH_HISTORY,
    "sparse_checkout": "Check out every file: `git sparse-checkout disable`.",
    "not_fetched": "Fetch what this partial clone lacks: `git fetch --refetch --no-filter`.",
    "submodule": "Check out the submodules: `git submodule update --init`. Then confirm what has changed.",
    "filtered": "Check out the files' real content, with `git lfs pull` or `git-crypt unlock`.",
    "other_grammar": "Install the team's version of Stoat, or confirm the memory.",
    "unreadable": "Mend the file that cannot be read or parsed.",
    "not_reported": "Run the check again.",
}


def check(server: Server, checkout: Checkout, base: str | None, *, with_lines: bool = True) -> Json:
    """`with_lines` adds the path and the line of each stale memory's anchors, which takes a parse of each."""
    if checkout.repository:
        _require_registered(server, checkout.repository)
    with History(checkout.root) as history:
        tree = WorkingTree(history)
        start = None if base is None else CommitTree(history, merge_base_of(tree, base))
        synced = sync(server, checkout)
        stale, unjudged, changed_uses = [], [], []
        for memory in untrusted_memories(server, synced, changed_uses=True):
            if memory["trust"] == "stale":
                if not (start and was_stale(memory, synced, start)):
                    stale.append(memory)
            elif any(_is_undecided(anchor, tree, start) for anchor in memory["anchors"]):
                unjudged.append(memory)
            elif _has_newly_changed_uses(memory, synced, start):
                changed_uses.append(memory)
        if with_lines:
            _add_lines([anchor for memory in stale for anchor in memory["anchors"]], tree)
    findings = synced.state.findings()
    return {
        "repository": checkout.repository,
        "registered": True,
        "commit": tree.commit or None,
        "base": start.commit if start else None,
        "stale": sorted(stale, key=position),
        "unjudged": unjudged,
        "changed_uses": changed_uses,
        "beyond_history": sum(finding.get("unreached") == "shallow_clone" for finding in findings),
    }


def _add_lines(anchors: list[Json], tree: Tree) -> None:
    for anchor in anchors:
        anchor["path"] = path_of(anchor["moved_to"] or anchor["target"])
    for anchor in sorted(anchors, key=itemgetter("path")):  # so that each file is parsed once
        now = current_part(anchor, tree)
        anchor["line"] = now[1].spans[0][0] if now and now[1].spans else None


def position(memory: Json) -> str:
    return review_position("high" if memory.get("reported_wrong") else memory.get("doubt"), memory["slug"])


def _require_registered(server: Server, repository: str) -> None:
    """A misspelt repository, or a token that cannot see it, would pass every check."""
    if registrations.is_among(repository, registrations.fetch_names(server.login)):
        return
    if covered := server.call("status")["limited_to"]:
        raise StoatError(f"{repository} was not checked: this token is limited to {', '.join(covered)}.")
    raise StoatError(f"Nothing was checked: the team has no repository {repository}. See `stoat doctor`.")


def _is_undecided(anchor: Json, tree: Tree, start: Tree | None) -> bool:
    """Whether the anchor could not be judged, and may have gone stale since `start`."""
    if anchor["reason"] not in REMEDIES:
        return False
    path = path_of(anchor["moved_to"] or anchor["target"])
    if start is None or path in tree.uncommitted:
        return True
    # A submodule is listed as one of the folders above the file.
    places = [path, *map(str, PurePosixPath(path).parents)]
    return any(start.committed.get(place) != tree.committed.get(place) for place in places)


def _has_newly_changed_uses(memory: Json, synced: Synced, start: Tree | None) -> bool:
    names = {name for anchor in memory["anchors"] for name in anchor.get("changed_uses", [])}
    for record in baseline_of(memory, synced.state) if start and names else []:
        names -= set(check_anchor(record, start).changed_uses if start and names else ())
    return bool(names)


def merge_base_of(tree: Tree, base: str) -> str:
    """Where this branch left `base`, so that what happened there since is not blamed on this branch."""
    named = tree.history.first_line(
        "rev-parse", "--verify", "--quiet", "--end-of-options", f"{base}^{{commit}}"
    )
    if not as_commit(named):
        advice = FETCH_HISTORY if tree.history.is_shallow else "Fetch it first."
        raise StoatError(f"--base: {base!r} is no commit in this clone. {advice}")
    if merge_base := tree.history.first_line("merge-base", named, tree.commit or named):
        return merge_base
    # CI checks a pull request out as a merge, which names the base as a parent even in a shallow clone.
    if named in tree.history.parents_cut_off(tree.commit):
        return named
    raise StoatError(f"--base: {base!r} and HEAD share no commit here. {FETCH_HISTORY}")


def untrusted_memories(server: Server, synced: Synced, **also: object) -> Iterator[Json]:
    """`also` holds further arguments of list_stale."""
    page: Json = {"next": None}

    def next_page(checkout: Json) -> Json:
        return server.call(
            "list_stale", {"checkout": checkout, "after": page["next"], "unverified": True, **also}
        )

    while also.get("slugs") != []:
        page = synced.ask(next_page)
        yield from page["memories"]
        if not page["next"]:
            return


def was_stale(memory: Json, synced: Synced, tree: Tree) -> bool:
    """Whether every baseline that had reached that commit had drifted there."""
    baselines = defaultdict(list)
    for key, record in synced.state.anchors.items():
        if record["slug"] == memory["slug"] and record["baseline"]:  # a pending change's markers have none
            baselines[record["baseline"]].append(key)
    stale = False
    for keys in baselines.values():
        has_drifted = _has_drifted(keys, synced.state, tree)
        if has_drifted is False:
            return False
        stale = stale or bool(has_drifted)
    return stale


def _has_drifted(keys: list[str], state: SyncState, tree: Tree) -> bool | None:
    """For the anchors of one baseline. None if it had not reached the tree."""
    entries = {key: state.here["entries"][key] for key in keys if key in state.here["entries"]}
    for key, entry in entries.items():
        if had_changed_in(entry, tree) or was_adrift_in(state.here, entry, state.anchors[key], tree):
            return True
    # One drifted anchor settles it, and those that are intact here are the least likely.
    intact = {key for key, entry in entries.items() if entry["finding"]["state"] in INTACT}
    has_reached = True
    for key in sorted(keys, key=intact.__contains__):
        outcome = check_anchor(state.anchors[key], tree)
        if outcome.unreached:
            has_reached = False
        elif outcome.state in DRIFTED:
            return True
    return False if has_reached else None
