"""`stoat review`: a person goes through the memories that are stale or reported wrong, and settles each."""

import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from stoat_client import rendering
from stoat_client.anchors.review import stale_memories
from stoat_client.anchors.staleness import position
from stoat_client.commands import Run
from stoat_client.commands.anchors import diff_lines, full_diffs, require_checkout
from stoat_client.connection import Json, Server
from stoat_client.decoding import decode_text
from stoat_client.errors import StoatError
from stoat_client.git import Checkout, checked_git
from stoat_client.output import add_json_option, say, say_json, warn
from stoat_client.tools import call_tool
from stoat_client.unregistered import require_registered
from stoat_common.text import quoted

_PROMPT = "[c]onfirm, [r]evise, [a]rchive, full [d]iff, [s]kip or [q]uit? "
_ANCHOR_PREFIX = "Anchor:"


def review(parser: ArgumentParser) -> Run:
    parser.add_argument("--mine", action="store_true", help="only what this branch and its edits made stale")
    parser.add_argument("--list", action="store_true", help="show them all, and ask nothing")
    add_json_option(parser)

    def run(options: Namespace) -> None:
        server, checkout = Server.current(), require_checkout()
        require_registered(server, checkout)
        if options.json:
            say_json({"memories": list(_every_memory(server, checkout, options.mine))})
        elif options.list:
            entries = ["\n".join(_lines(memory)) for memory in _every_memory(server, checkout, options.mine)]
            say("\n\n".join(entries) or "Nothing is stale.")
        else:
            _ask_about_each(server, checkout, options.mine)

    return run


def _every_memory(server: Server, checkout: Checkout, mine: bool) -> list[Json]:
    """As one page, since each page lists them all again."""
    return list(stale_memories(server, checkout, mine=mine, characters=sys.maxsize)["memories"])


def _lines(memory: Json) -> Iterator[str]:
    yield f"{memory['title']}  [{memory['slug']}]"
    yield from (f"  {line}" for line in (*rendering.wrong_reports(memory), *rendering.doubt(memory)))
    if memory["body"] != memory["title"]:
        yield quoted(memory["body"])
    for anchor in memory["anchors"]:
        yield f"  {rendering.anchor({'moved_to': None, 'reason': None, **anchor})}"
        if "diff" in anchor:
            yield indent(anchor["diff"], "    ")


def _ask_about_each(server: Server, checkout: Checkout, mine: bool) -> None:
    """Fetches one at a time, since the code and the memories may change while a person thinks."""
    after, settled, skipped = None, 0, 0
    drafts: dict[str, str] = {}  # so that a refusal loses no typing
    while True:
        page = stale_memories(server, checkout, mine=mine, after=after, limit=1)
        if not page["memories"]:
            break
        [memory] = page["memories"]
        say("\n".join([*_lines(memory), f"{page['remaining']} more after this one."]))
        answer = _choice(server, checkout, memory)
        if answer == "q":
            break
        if answer == "s":
            after, skipped = position(memory), skipped + 1
        else:
            settled += _settle(server, checkout, memory, answer, drafts)
        say()
    left = skipped + len(page["memories"]) + page["remaining"]
    if page["remaining"] and not sys.stdin.isatty():
        say("`stoat review --list` shows them all, and asks nothing.")
    say(f"{settled} settled, {left} still stale." if settled or left else "Nothing is stale.")


def _choice(server: Server, checkout: Checkout, memory: Json) -> str:
    while True:
        try:
            answer = input(_PROMPT).strip().lower()
        except EOFError:
            say()
            return "q"
        if answer in ("c", "confirm", "r", "revise", "a", "archive", "s", "skip", "q", "quit"):
            return answer[0]
        if answer in ("d", "diff"):
            say("\n".join(diff_lines(full_diffs(server, checkout, memory["slug"]))))


def _settle(server: Server, checkout: Checkout, memory: Json, answer: str, drafts: dict[str, str]) -> bool:
    item = {"slug": memory["slug"], "expected_version": memory["version"], "action": "confirm"}
    try:
        if answer == "a":
            item |= {"action": "archive", "reason": input("Why? ").strip() or None}
        elif answer == "r":
            drafts[memory["slug"]] = _edited(checkout, drafts.get(memory["slug"]) or _as_text(memory))
            item |= {"action": "revise", **_changes(memory, drafts[memory["slug"]])}
    except (StoatError, EOFError) as error:
        warn(f"stoat: nothing was changed. {error}")
        return False
    [outcome] = call_tool(server, "settle_memories", {"items": [item]}, checkout.root)["outcomes"]
    say(" ".join([f"{outcome['status'].capitalize()}.", outcome.get("detail", "")]).strip())
    return bool(outcome["status"] != "refused")


def _places(memory: Json) -> list[str]:
    return [anchor.get("moved_to") or anchor["target"] for anchor in memory["anchors"]]


def _as_text(memory: Json) -> str:
    anchors = [f"{_ANCHOR_PREFIX} {place}" for place in _places(memory)]
    return "\n".join([memory["title"], *anchors, "", memory["body"], ""])


def _changes(memory: Json, text: str) -> Json:
    """What differs in an edited `_as_text`."""
    title, *rest = text.strip().splitlines() or [""]
    anchors = []
    while rest and rest[0].startswith(_ANCHOR_PREFIX):
        anchors.append(rest.pop(0).removeprefix(_ANCHOR_PREFIX).strip())
    body = "\n".join(rest).strip("\n")
    if body in ("", memory["title"]):
        body = title  # a body that only repeated the old title would contradict the new
    edited = {"title": title, "body": body, "anchors": anchors}
    before = {"title": memory["title"], "body": memory["body"].strip("\n"), "anchors": _places(memory)}
    if not title or edited == before:
        raise StoatError("The text is empty, or as it was.")
    return {name: value for name, value in edited.items() if value != before[name]}


def _edited(checkout: Checkout, text: str) -> str:
    """Opens the editor that git would, in the way that git does."""
    editor = os.fsdecode(checked_git(checkout.root, "var", "GIT_EDITOR")).strip()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "memory.md"
        file.write_text(text, encoding="utf-8")
        if subprocess.run(["sh", "-c", f'{editor} "$@"', editor, file], check=False).returncode:
            raise StoatError(f"The editor, {editor}, failed.")
        return decode_text(file.read_bytes(), "The edited text")
