"""What changed in anchored code, from local git. None of it goes to the server."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from stoat_client.anchors import hunks
from stoat_client.anchors.history import FileUnavailable
from stoat_client.anchors.hunks import Room
from stoat_client.anchors.mentions import Mentions
from stoat_client.anchors.origins import MALFORMED, Anchor, old_source_anywhere
from stoat_client.anchors.state import AnchorRecord, SyncState
from stoat_client.anchors.trees import Tree
from stoat_client.connection import Json
from stoat_client.fingerprints import Part, Source, Target, judge, parse_target
from stoat_client.fingerprints.sources import MAX_PARSED_BYTES
from stoat_client.git import git
from stoat_common.anchors.conditions import NO_FILE, Claim, parse_anchor, place_of_use
from stoat_common.anchors.states import DRIFTED
from stoat_common.text import visible

NOT_FOUND = "The code as it was anchored is not in this clone's history, so there is nothing to compare with."
MAX_COMPARED_BYTES = 20_000_000  # of a file, since both of its versions must be in memory
_TOO_LARGE = "It has changed, and is too large to compare."
_SHORT_LINES = 30
_REPLY_BUDGET = 4000  # characters of diff in one reply, however many results are stale
_LEAST_ROOM = 300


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


def attach_short_diffs(
    memories: list[Json], state: SyncState, tree: Tree, budget: int = _REPLY_BUDGET
) -> None:
    """So that an agent can judge a stale memory in one step. The anchors share about `budget` characters."""
    drifted = [(memory, *pair) for memory in memories for pair in drifted_anchors(memory, state)]
    told = set()
    for done, (memory, shown, record) in enumerate(drifted):
        if budget >= _LEAST_ROOM:
            room = Room(_SHORT_LINES, max(budget // (len(drifted) - done), _LEAST_ROOM))
            shown["diff"] = visible(diff(memory, shown, record, tree, room) or NOT_FOUND)
            budget -= len(shown["diff"])
        elif memory["slug"] not in told:
            shown["diff"] = _left_out("this diff and any further ones", memory)
            told.add(memory["slug"])


def _left_out(what: str, memory: Json) -> str:
    return f"… {what} left out: see `stoat diff {memory['slug']}`"


def current_part(shown: Json, tree: Tree) -> tuple[Source, Part] | None:
    """What now stands in an anchor's place, wherever that has moved."""
    # A heading or a file's name may only look like a condition.
    for parse in (parse_target, lambda text: parse_anchor(text).place):
        with suppress(FileUnavailable, *MALFORMED):
            path, selector = parse(shown["moved_to"] or shown["target"])
            if shown["state"] != "missing" and (source := tree.read(path)):
                return source, source.part(selector)
    return None


def old_part(record: AnchorRecord, tree: Tree) -> tuple[Source, Part] | None:
    """The code as it was anchored, if this clone has it and the file is small enough to compare."""
    with suppress(FileUnavailable, *MALFORMED):
        anchor = Anchor.of(record)
        tree.read(anchor.baseline.path, MAX_COMPARED_BYTES)  # which raises if it is larger
        if old := old_source_anywhere(anchor, tree):
            return old, judge(anchor.baseline, old).part or old.part(anchor.baseline.name)
    return None


def diff(memory: Json, shown: Json, record: AnchorRecord, tree: Tree, room: Room | None = None) -> str | None:
    """A diff of the anchored part alone, led by what the memory is about. None without the old code."""
    if shown["state"] == "changed" and shown.get("changed_uses"):
        shown, record = changed_use(shown["changed_uses"][0], shown, record)
    old, now = old_part(record, tree), current_part(shown, tree)
    if now and shown["target"] == str(Claim(Target(now[0].path), NO_FILE)):
        return f"{now[0].path} now exists."
    if not old:
        return _TOO_LARGE if now and len(now[0].content) > MAX_COMPARED_BYTES else None
    if old[0].is_binary or (now and now[0].is_binary):
        return "A binary file has changed." if now else "A binary file is gone."
    if _is_too_large(*old) or (now and _is_too_large(*now)):
        return _TOO_LARGE if now else "A large file is gone."
    # A recall result has only an excerpt, but its cause names what matters in the rest.
    said = [memory["title"], memory.get("body") or memory["excerpt"], memory.get("doubt_cause") or ""]
    mentions = Mentions("\n".join(said).replace(shown["target"], ""))
    lines, left_out = hunks.arrange(_diff_lines(old, now), mentions, old[0].path, room)
    if left_out:
        lines.append(_left_out(f"{left_out} changed {'line' if left_out == 1 else 'lines'}", memory))
    place = (shown["moved_to"] or shown["target"]) if now else "/dev/null"
    return "\n".join([f"--- {shown['target']}", f"+++ {place}", *lines])


def _is_too_large(source: Source, part: Part) -> bool:
    return any(len(source.lines.view(*span)) > MAX_PARSED_BYTES for span in part.spans)


def changed_use(name: str, shown: Json, record: AnchorRecord) -> tuple[Json, AnchorRecord]:
    """A followed use that has changed, as if it were the anchor."""
    place = place_of_use(name, shown["moved_to"] or shown["target"])
    baseline = Anchor.of(record).baseline
    # A pin that follows nothing can still be overridden, and is then compared with the override.
    used = max(
        baseline.follows or [baseline], key=lambda one: (one.name == place.selector, one.path == place.path)
    )
    as_shown = {"target": str(used.target), "moved_to": str(place), "state": "changed"}
    return as_shown, {**record, "fingerprints": used.to_json()}


def _diff_lines(old: tuple[Source, Part], new: tuple[Source, Part] | None) -> list[hunks.Line]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, side in (("old", old), ("new", new)):
            (folder / file).write_bytes(side[0].excerpt(side[1]).encode() if side else b"")
        plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--text", "--unified=3")
        git(folder, "diff", "--no-index", *plain, "--output=diff", "old", "new")
        text = (folder / "diff").read_bytes().decode(errors="replace")
    old_start, new_start = (side[1].spans[0][0] if side and side[1].spans else 1 for side in (old, new))
    return hunks.parse(text, old_start, new_start)
