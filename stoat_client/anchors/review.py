"""A checkout's stale memories, and those reported wrong, with what it takes to judge them."""

import json
import math
import re
from collections.abc import Callable
from functools import partial

from stoat_client.anchors import default_branch, seen, staleness
from stoat_client.anchors.calls import Send
from stoat_client.anchors.diffs import attach_short_diffs
from stoat_client.anchors.history import USUAL_DEFAULT_BRANCHES, History
from stoat_client.anchors.on_demand import hurried_sync
from stoat_client.anchors.sync import Synced, sync
from stoat_client.anchors.trees import CommitTree, WorkingTree
from stoat_client.connection import Json, Server
from stoat_client.errors import InvalidArgument
from stoat_client.git import Checkout
from stoat_common.anchors.doubt import CURSOR_PATTERN, REVIEW_PAGE_CHARACTERS

_SYNC_SECONDS = 25
# Characters for one memory: in all, and for its diffs.
_LEAST_SHARE = 1500
_LEAST_DIFF, _MOST_DIFF = 400, 3000
_MEMORY_FIELDS = ("slug", "version", "title", "body", "immutable", "doubt", "doubt_cause", "reported_wrong")
_ANCHOR_FIELDS = ("target", "state", "moved_to", "diff")


def review_memories(server: Server, checkout: Checkout, arguments: Json, send: Send) -> Json:
    mine, after = str(arguments.get("mine", False)).lower(), str(arguments.get("after", ""))
    is_here = checkout.repository and arguments["repository"] == checkout.repository
    if not is_here or arguments.keys() - {"mine", "after", "repository"}:
        return send(arguments)  # the server lists its team view, or says what is wrong
    if mine not in ("true", "false"):
        raise InvalidArgument("mine", "must be true or false.")
    if not re.fullmatch(CURSOR_PATTERN, after):
        raise InvalidArgument("after", "must be the last reply's `next`.")
    return stale_memories(server, checkout, mine=mine == "true", after=after, seconds=_SYNC_SECONDS)


def stale_memories(
    server: Server,
    checkout: Checkout,
    *,
    mine: bool = False,
    after: str | None = None,
    touched: Callable[[str], bool] | None = None,
    keep: Callable[[Json, Synced], bool] = lambda card, synced: True,
    limit: int | None = None,
    characters: int = REVIEW_PAGE_CHARACTERS,
    seconds: float = math.inf,
) -> Json:
    """One page, as review_memories returns it. It has at least one memory, if any is left.

    `keep` chooses among the stale memories' cards, before any diff is made. `seconds` limits the sync.
    With `touched`, only the memories on such paths are listed, and so no long sync is waited for.
    """
    synced = (hurried_sync if touched else sync)(server, checkout, seconds)
    among = {"slugs": synced.state.slugs_on(touched)} if touched else {}
    cards = staleness.untrusted_memories(server, synced, reported_wrong=not mine, **among)
    stale = [card for card in cards if _needs_review(card, mine) and keep(card, synced)]
    with History(checkout.root, checkout.remote) as history:
        tree = WorkingTree(history)
        if mine and stale:
            start = CommitTree(history, _branch_start(tree, synced))
            stale = [card for card in stale if not staleness.was_stale(card, synced, start)]
        due = [card for card in stale if staleness.position(card) > (after or "")]
        due.sort(key=staleness.position)
        # The longer the backlog, the shorter each diff, so that it stays within a few calls.
        share = max(characters // (limit or len(stale) or 1), _LEAST_SHARE)
        page: list[Json] = []
        for card in due[:limit]:
            memory = synced.ask(partial(_get_memory, server, card["slug"]))
            diff_room = min(max(share - _size(_entry(memory)), _LEAST_DIFF), _MOST_DIFF)
            attach_short_diffs([memory], synced.state, tree, diff_room)
            entry = _entry(memory)
            characters -= _size(entry)
            if page and characters < 0:
                break
            seen.note(server, checkout, [memory], tree)
            page.append(entry)
    seen.note_reports(server, page)
    remaining = len(due) - len(page)
    cursor = staleness.position(due[len(page) - 1]) if remaining else None
    return {"memories": page, "remaining": remaining, "next": cursor}


def _get_memory(server: Server, slug: str, checkout: Json) -> Json:
    return server.memory(slug, checkout=checkout)


def _needs_review(card: Json, mine: bool) -> bool:
    return card["trust"] == "stale" or ("reported_wrong" in card and not mine)


def _size(entry: Json) -> int:
    return len(json.dumps(entry, ensure_ascii=False))


def _entry(memory: Json) -> Json:
    def present(source: Json, names: tuple[str, ...]) -> Json:
        return {name: source[name] for name in names if source.get(name)}

    anchors = [present(anchor, _ANCHOR_FIELDS) for anchor in memory["anchors"]]
    return {**present(memory, _MEMORY_FIELDS), "anchors": anchors}


def _branch_start(tree: WorkingTree, synced: Synced) -> str:
    """Where this branch left the default one. On the default branch, that is the last pushed commit."""
    history = tree.history
    tip = default_branch.tracked_tip(history, synced.team_view["branch"] if synced.team_view else "")
    names = [tip.branch] if tip.branch else USUAL_DEFAULT_BRANCHES
    local = [history.branches[ref] for name in names if (ref := f"refs/heads/{name}") in history.branches]
    bases = [tip.commit, *(branch.commit for branch in local[:1] if not branch.is_current)]
    return history.first_line("merge-base", tree.commit, *filter(None, bases)) or tree.commit
