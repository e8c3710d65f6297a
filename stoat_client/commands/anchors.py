"""Commands about trust: reporting a checkout, finding stale memories, and acting on them."""

import math
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from stoat_client import outbox, rendering
from stoat_client.anchors import ci_reports, diffs, seen, staleness
from stoat_client.anchors import sync as syncing
from stoat_client.anchors.history import History
from stoat_client.anchors.on_demand import hurried_sync
from stoat_client.anchors.trees import WorkingTree
from stoat_client.commands import Run
from stoat_client.commands.memories import add_slug_and_reason, tool_command
from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError, Unreachable
from stoat_client.git import Checkout, find_checkout
from stoat_client.output import add_json_option, say, say_json, show, warn
from stoat_client.unregistered import require_registered
from stoat_common.anchors.states import INTACT

_WATCH_SECONDS = 1.0
_LATEST = 0
_STALE, _COULD_NOT_JUDGE = 1, 2


def require_checkout() -> Checkout:
    if checkout := find_checkout(Path.cwd()):
        return checkout
    raise StoatError("This folder is in no git checkout.")


def sync(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "--watch", action="store_true", help="keep reporting as files change, until interrupted"
    )
    add_json_option(parser)

    def run(options: Namespace) -> int:
        server, checkout = Server.current(), require_checkout()
        if options.watch:
            _watch(options, server, checkout)
        summary = _sync_summary(server, checkout, ask_remote=True)
        show(options, summary, _synced_lines)
        if not summary["unmoved"]:
            return 0
        # A full clone has done its job. A shallow one is mostly CI's, which is there to move the view.
        with History(checkout.root) as history:
            failed = history.is_shallow or bool(summary["team_view"] and summary["team_view"]["disputed"])
        if failed or summary["team_view"]:
            warn(f"stoat: the team view was not moved. {summary['unmoved']}")
        return int(failed)

    return run


def _watch(options: Namespace, server: Server, checkout: Checkout) -> None:
    """Prints only changes, and keeps trying while the server is unreachable."""
    last: Json | None = None
    while True:
        try:
            summary = _sync_summary(server, checkout)
        except Unreachable as error:
            if last != {}:
                warn(f"stoat: {error} Trying on.")
            summary = {}
        if summary and summary != last and options.json:
            say_json(summary, indent=None)
        elif summary and summary != last:
            say("\n".join(_synced_lines(summary)))
        last = summary
        time.sleep(_WATCH_SECONDS)


def _sync_summary(server: Server, checkout: Checkout, *, ask_remote: bool = False) -> Json:
    outbox.deliver(server)
    require_registered(server, checkout)
    synced = syncing.sync(server, checkout, ask_remote=ask_remote)
    findings = synced.state.findings()
    states = Counter("unverified" if "unreached" in finding else finding["state"] for finding in findings)
    view: Mapping[str, object] = synced.team_view or {
        "unmoved": "That takes a write token, and a repository that is registered."
    }
    shown = {
        "branch": view.get("branch"),
        "commit": view.get("commit"),
        "disputed": bool(view.get("disputed_by")),
    }
    return {
        "repository": checkout.repository,
        "branch": synced.branch or None,
        "commit": synced.commit or None,
        "anchors": dict(sorted(states.items())),
        "team_view": shown if shown["commit"] else None,
        "unmoved": view.get("unmoved"),
    }


def _synced_lines(summary: Json) -> Iterator[str]:
    counts = ", ".join(f"{count} {state}" for state, count in summary["anchors"].items())
    yield f"Anchors in {summary['repository']} at {rendering.revision(summary)}: {counts or 'none'}."
    if summary["team_view"]:
        doubt = ", and is disputed" if summary["team_view"]["disputed"] else ""
        yield f"The team view is {rendering.revision(summary['team_view'])}{doubt}."


def check(parser: ArgumentParser) -> Run:
    parser.add_argument("--base", metavar="REF", help="only those made stale since this branch left REF")
    parser.add_argument("--doubt", choices=("high", "low"), default="low", help="high: fail only on those")
    parser.add_argument(
        "--format",
        choices=("text", "json", "github", "gitlab"),
        default="text",
        help="github: annotations for Actions; gitlab: a Code Quality report",
    )
    add_json_option(parser)

    def run(options: Namespace) -> int:
        options.json = options.json or options.format == "json"
        with_lines = options.json or options.format != "text"
        try:
            result = staleness.check(
                Server.current(), require_checkout(), options.base, with_lines=with_lines
            )
        except (StoatError, OSError) as error:
            if options.json and isinstance(error, StoatError):
                say_json(error.problem())
            warn(f"stoat: {error}")
            return _COULD_NOT_JUDGE
        if options.format == "gitlab" and not options.json:
            say_json(ci_reports.gitlab_code_quality(result))
            warn("\n".join(_stale_lines(result)))  # for the job's log, since the report goes to a file
        else:
            show(options, result, _annotations if options.format == "github" else _stale_lines)
        reasons = {anchor["reason"] for memory in result["unjudged"] for anchor in memory["anchors"]}
        for reason in sorted(reasons & staleness.REMEDIES.keys()):
            warn(f"stoat: not everything could be judged. {staleness.REMEDIES[reason]}")
        if any(options.doubt == "low" or memory.get("doubt") == "high" for memory in result["stale"]):
            return _STALE
        return _COULD_NOT_JUDGE if result["unjudged"] else 0

    return run


def _stale_lines(result: Json) -> Iterator[str]:
    for memory in result["stale"] + result["unjudged"] + result["changed_uses"]:
        yield f"{memory['slug']}: {memory['title']}"
        notable = (one for one in memory["anchors"] if one["state"] not in INTACT or one.get("changed_uses"))
        yield from (f"  {rendering.anchor(one)}" for one in notable)
        if memory.get("doubt") == "high":
            yield from (f"  {line}" for line in rendering.doubt(memory))
    yield from _conclusions(result)


def _conclusions(result: Json) -> Iterator[str]:
    stale, unjudged = len(result["stale"]), len(result["unjudged"])
    where = f"since {result['base'][:10]}" if result["base"] else "here"
    if stale:
        subject = "1 memory has" if stale == 1 else f"{stale} memories have"
        yield f"{subject} gone stale {where}. `stoat review` shows what changed, and settles them."
    if unjudged:
        yield f"{unjudged} {'memory' if unjudged == 1 else 'memories'} could not be judged."
    if slugs := [memory["slug"] for memory in result["changed_uses"]]:
        yield f"Not stale, but the code of these uses something that has changed: {', '.join(slugs)}."
    if not stale and not unjudged:
        yield f"No memory has gone stale {where}."


def _annotations(result: Json) -> list[str]:
    return [*ci_reports.github_annotations(result), *_conclusions(result)]


def diff(parser: ArgumentParser) -> Run:
    parser.add_argument("slug", metavar="SLUG")
    add_json_option(parser)

    def run(options: Namespace) -> None:
        server, checkout = Server.current(), require_checkout()
        require_registered(server, checkout)
        show(options, full_diffs(server, checkout, options.slug), diff_lines)

    return run


def full_diffs(server: Server, checkout: Checkout, slug: str) -> Json:
    synced = hurried_sync(server, checkout, math.inf)
    memory = synced.ask(lambda name: server.memory(slug, checkout=name))
    with History(checkout.root) as history:
        tree = WorkingTree(history)
        for shown, record in diffs.drifted_anchors(memory, synced.state):
            shown["diff"] = diffs.diff(memory, shown, record, tree)
        seen.note(server, checkout, [memory], tree)
    fields = ("slug", "title", "trust", "doubt", "doubt_cause", "anchors", "judged")
    return {key: memory[key] for key in fields if key in memory}


def diff_lines(memory: Json) -> Iterator[str]:
    yield f"{memory['title']}  [{memory['slug']}] is {memory['trust']}."
    yield from rendering.doubt(memory)
    for anchor in memory["anchors"]:
        yield rendering.anchor(anchor)
        if "diff" in anchor:
            yield anchor["diff"] or diffs.NOT_FOUND
    if memory["judged"] and memory["judged"]["against"] != "checkout":
        yield f"Its code is in {memory['judged']['repository']}. Run this in a checkout of that for the diff."


def confirm(parser: ArgumentParser) -> Run:
    add_slug_and_reason(parser)
    parser.add_argument(
        "--withdraw",
        type=int,
        nargs="?",
        const=_LATEST,
        metavar="VERSION",
        help="take back a mistaken confirmation (default: the latest)",
    )
    parser.add_argument("--expected-version", type=int, metavar="N", help="refuse if it has changed since")

    def complete(given: Json) -> Json:
        return {"withdraw": _latest_confirmation(given["slug"])} if given["withdraw"] == _LATEST else {}

    return tool_command(parser, "confirm_memory", complete=complete)


def _latest_confirmation(slug: str) -> int:
    history = Server.current().memory(slug, include_history=True)["history"]
    confirmations: set[int] = {
        event["version"]
        for event in history
        if event["type"] == "MemoryConfirmed" or event["data"].get("confirms")
    }
    confirmations -= {
        event["data"].get(key) for event in history for key in ("confirmation", "replaces", "change")
    }
    if not confirmations:
        raise StoatError(f"'{slug}' has no confirmation to withdraw.")
    return max(confirmations)
