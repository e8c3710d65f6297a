"""What changed in anchored code, from local git. None of it goes to the server."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from stoat_client.anchors.history import FileUnavailable
from stoat_client.anchors.origins import MALFORMED, Anchor, old_source_anywhere
from stoat_client.anchors.state import AnchorRecord, SyncState
from stoat_client.anchors.trees import Tree
from stoat_client.connection import Json
from stoat_client.fingerprints import Part, Source, judge, parse_target
from stoat_client.git import git
from stoat_common.anchors.states import DRIFTED
from stoat_common.text import shortened, visible

NOT_FOUND = "The code as it was anchored is not in this clone's history, so there is nothing to compare with."
_SHORT_LINES, _SHORT_WIDTH = 30, 160
_REPLY_BUDGET = 4000  # characters of diff in one reply, however many results are stale
_HUNK = re.compile(r"^@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@.*", re.MULTILINE)


def baseline_of(memory: Json, state: SyncState) -> list[AnchorRecord]:
    """The anchors that a result was judged by, in order, if it was judged in this checkout."""
    judged = memory.get("judged")
    if not judged or judged["against"] != "checkout":
        return []
    wanted = (memory["slug"], judged["baseline"])
    own = [record for record in state.anchors.values() if (record["slug"], record["baseline"]) == wanted]
    return sorted(own, key=lambda record: record["position"])


def drifted_anchors(memory: Json, state: SyncState) -> Iterator[tuple[Json, AnchorRecord]]:
    """Each one as the result shows it, and as the sync state holds it."""
    pairs = zip(memory["anchors"], baseline_of(memory, state), strict=False)
    return ((shown, record) for shown, record in pairs if shown["state"] in DRIFTED)


def attach_short_diffs(memories: list[Json], state: SyncState, tree: Tree) -> None:
    """So that an agent can judge a stale memory in one step."""
    budget = _REPLY_BUDGET
    for memory in (memory for memory in memories if memory["trust"] == "stale"):
        for shown, record in drifted_anchors(memory, state):
            lines = [
                shortened(line, _SHORT_WIDTH) for line in (diff(shown, record, tree) or NOT_FOUND).split("\n")
            ]
            kept = "\n".join(lines[:_SHORT_LINES])
            if len(lines) > _SHORT_LINES or len(kept) > budget:
                kept = kept[:budget].rpartition("\n")[0] + f"\n… see `stoat diff {memory['slug']}`"
            shown["diff"] = visible(kept.lstrip())
            budget -= len(kept)
            if budget <= 0:
                return


def current_part(shown: Json, tree: Tree) -> tuple[Source, Part] | None:
    """What now stands in an anchor's place, wherever that has moved."""
    with suppress(FileUnavailable, *MALFORMED):
        path, selector = parse_target(shown["moved_to"] or shown["target"])
        if shown["state"] != "missing" and (source := tree.read(path)):
            return source, source.part(selector)
    return None


def diff(shown: Json, record: AnchorRecord, tree: Tree) -> str | None:
    """A unified diff of the anchored part alone. None if the old code cannot be found."""
    with suppress(*MALFORMED):
        anchor = Anchor.of(record)
        if old := old_source_anywhere(anchor, tree):
            part = judge(anchor.baseline, old).part or old.part(anchor.baseline.name)
            now = current_part(shown, tree)
            if old.is_binary or (now and now[0].is_binary):
                return "A binary file has changed." if now else "A binary file is gone."
            place = (shown["moved_to"] or shown["target"]) if now else "/dev/null"
            return f"--- {shown['target']}\n+++ {place}\n{_hunks((old, part), now)}"
    return None


def _hunks(old: tuple[Source, Part], new: tuple[Source, Part] | None) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, side in (("old", old), ("new", new)):
            (folder / file).write_bytes(side[0].excerpt(side[1]).encode() if side else b"")
        plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--text", "--unified=3")
        git(folder, "diff", "--no-index", *plain, "--output=diff", "old", "new")
        text = (folder / "diff").read_bytes().decode(errors="replace")
    before, after = (side[1].spans[0][0] - 1 if side and side[1].spans else 0 for side in (old, new))

    def in_file(hunk: re.Match[str]) -> str:
        return f"@@ -{int(hunk[1]) + before}{hunk[2] or ''} +{int(hunk[3]) + after}{hunk[4] or ''} @@"

    first = _HUNK.search(text)
    return _HUNK.sub(in_file, text[first.start() :]).removesuffix("\n") if first else ""
