"""The steps that a checkout adds to tool calls. `tools.LOCAL_TOOLS` says which tool takes which."""

import os
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

from stoat_client.anchors import breadth, seen, unmerged
from stoat_client.anchors.baselines import hash_anchors, locate
from stoat_client.anchors.diffs import attach_short_diffs
from stoat_client.anchors.history import History
from stoat_client.anchors.on_demand import hurried_sync
from stoat_client.anchors.sync import sync
from stoat_client.anchors.trees import WorkingTree
from stoat_client.connection import Json, Server
from stoat_client.errors import InvalidArgument, Refused, StoatError
from stoat_client.git import Checkout, require_repository
from stoat_client.rendering import wrong_report
from stoat_common.text import as_list

Send = Callable[[Json], Json]  # makes the tool's request with these arguments

# Agents give up on a tool after a minute.
_BEFORE_READ_SECONDS, _AFTER_WRITE_SECONDS = 25, 5
_SYNC_FIRST = (HTTPStatus.CONFLICT, HTTPStatus.UNPROCESSABLE_ENTITY)  # the latter from an older server


def anchor_hashes(arguments: Json, checkout: Checkout | None, workdir: Path) -> Json:
    anchors = arguments.get("anchors")
    anchors = as_list(anchors) if isinstance(anchors, str) else anchors
    if not anchors or "baselines" in arguments:
        return {}
    if not isinstance(anchors, list) or not all(isinstance(anchor, str) for anchor in anchors):
        raise InvalidArgument("anchors", 'must be a list of strings, such as ["src/app.py#main"].')
    if checkout is None and arguments.get("commit"):
        return {}  # a client that has that commit will hash them
    if checkout is None:
        raise InvalidArgument(
            "anchors",
            f"are hashed in a git checkout, and {workdir} is in none. Work in one, or give workdir.",
        )
    return hash_anchors(checkout, anchors, workdir, text=_text_of(arguments))


def _text_of(memory: Json) -> str:
    return f"{memory.get('title', '')}\n{memory.get('body', '')}"


def path_from_root(arguments: Json, checkout: Checkout | None, workdir: Path) -> Json:
    typed = arguments.get("path")
    if not (checkout and isinstance(typed, str) and typed.strip()):
        return {}
    path = typed.strip().rstrip("/\\") or typed
    try:
        if os.path.realpath(workdir / path) == os.path.realpath(checkout.root):
            return {"path": "."}
        return {"path": locate(checkout, os.path.realpath(workdir) if path == "." else path, workdir).path}
    except ValueError as problem:
        raise InvalidArgument("path", str(problem)) from None


def read_memories(
    server: Server,
    checkout: Checkout,
    arguments: Json,
    send: Send,
    *,
    key: str | None = None,
    may_defer: bool = False,
) -> Json:
    """Syncs first, and adds diffs to stale results. The result lists memories under `key`, or is one.

    `may_defer`: the tool takes the checkout's report as an argument, and refuses if a sync is needed.
    """
    if not checkout.repository:
        return send(arguments)
    synced = hurried_sync(server, checkout, _BEFORE_READ_SECONDS, may_defer=may_defer)
    report = {"report": synced.deferred_report} if synced.deferred_report else {}
    try:
        result = synced.ask(lambda name: send({**arguments, "checkout": name, **report}))
    except Refused as refusal:
        if report and refusal.status in _SYNC_FIRST:
            return read_memories(server, checkout, arguments, send, key=key)
        raise
    memories = result[key] if key else [result]
    seen.note_reports(server, memories)
    if any(memory["trust"] == "stale" for memory in memories):
        with History(checkout.root) as history:
            tree = WorkingTree(history)
            attach_short_diffs(memories, synced.state, tree)
            seen.note(server, checkout, memories, tree)
    where = {"path": str(checkout.root), "branch": synced.branch or None, "commit": synced.commit or None}
    return {**result, "checkout": {"repository": checkout.repository, **where}}


def write_anchors(server: Server, checkout: Checkout, arguments: Json, send: Send) -> Json:
    result = send(arguments)
    if "anchors" in arguments:
        _sync_after_write(server, checkout)
    if advice := breadth.advice(checkout, arguments.get("baselines", []), _text_of(arguments)):
        result["notice"] = " ".join(filter(None, [result.get("notice"), advice]))
    return result


def change_memory(server: Server, checkout: Checkout, arguments: Json, send: Send) -> Json:
    """For a revision, an archiving or a link. Says what this branch did to the code of those memories."""
    is_other_link = str(arguments.get("relation", "supersedes")).strip().lower() != "supersedes"
    if is_other_link or arguments.get("everywhere") is True or not checkout.repository:
        return send(arguments)
    synced = sync(server, checkout, _BEFORE_READ_SECONDS)
    slugs = [arguments[key] for key in ("slug", "target") if key in arguments]
    try:
        memories = [server.memory(slug, checkout=synced.name) for slug in slugs]
    except Refused:
        return send(arguments)  # whose refusal names the right argument
    if arguments.get("baselines") and not {"title", "body"} <= arguments.keys():
        # The words that stay may mention what the new anchors use.
        text = _text_of(memories[0] | arguments)
        arguments = arguments | hash_anchors(checkout, _new_anchors(arguments), text=text)
    code = unmerged.describe(checkout, synced, memories, _new_anchors(arguments))
    is_concerned = code and (code["markers"] or any(memory.get("pending") for memory in memories))
    result = send({**arguments, "unmerged": code} if is_concerned else arguments)
    # The doubt of a stale memory depends on its words.
    if is_concerned or "anchors" in arguments or any(memory["trust"] == "stale" for memory in memories):
        _sync_after_write(server, checkout)
    return result


def rate(server: Server, checkout: Checkout, arguments: Json, send: Send) -> Json:
    """A report that a memory is wrong says which branch's code and wording it is about."""
    return change_memory(server, checkout, arguments, send) if says_wrong(arguments) else send(arguments)


def says_wrong(arguments: Json) -> bool:
    return str(arguments.get("verdict")).strip().lower() == "wrong"


def _new_anchors(arguments: Json) -> list[str]:
    anchors = arguments.get("anchors")
    return [anchor for anchor in anchors if isinstance(anchor, str)] if isinstance(anchors, list) else []


def confirm(server: Server, checkout: Checkout, arguments: Json, send: Send) -> Json:
    if not arguments.get("withdraw"):
        arguments = arguments | _confirmation(server, arguments, checkout)
    result = send(arguments)
    _sync_after_write(server, checkout)
    return result


def _sync_after_write(server: Server, checkout: Checkout) -> None:
    """Updates the team view and the file hook's list. The write has succeeded, whatever happens here."""
    with suppress(StoatError):
        hurried_sync(server, checkout, _AFTER_WRITE_SECONDS)


def _confirmation(server: Server, arguments: Json, checkout: Checkout) -> Json:
    """A new baseline of the memory's anchors, each at the place where it now is."""
    synced = sync(server, checkout) if checkout.repository else None
    named = {"checkout": synced.name} if synced else {}
    memory = server.memory(arguments.get("slug"), **named)
    if unseen := seen.note_reports(server, [memory]):
        reports = "; ".join(map(wrong_report, unseen))
        raise StoatError(
            "Confirming it would settle a report that you were not shown. Check that, then confirm again. "
            f"It was reported wrong {reports}"
        )
    if not memory["anchors"]:
        return {}
    require_repository(checkout)
    judged = memory["judged"]
    if (judged and judged["against"] != "checkout") or memory["anchors"][0]["reason"] == "other_repository":
        return {}  # the server says where it can be confirmed
    advice = "Revise the memory with anchors that exist, or archive it."
    if missing := [anchor["target"] for anchor in memory["anchors"] if anchor["state"] == "missing"]:
        gone = f"{', '.join(missing)} {'is' if len(missing) == 1 else 'are'} gone"
        raise InvalidArgument("slug", f"cannot be confirmed, because {gone}. {advice}")
    places = [anchor["moved_to"] or anchor["target"] for anchor in memory["anchors"]]
    try:
        [baseline] = hash_anchors(checkout, places, text=_text_of(memory))["baselines"]
    except InvalidArgument as problem:
        if any(anchor["reason"] in ("awaiting_merge", "behind") for anchor in memory["anchors"]):
            advice = "Its code has not reached this checkout: pull it, or switch to its branch."
        raise InvalidArgument("slug", f"cannot be confirmed here. {problem.reason} {advice}") from None
    if len(baseline["anchors"]) < len(places):
        raise InvalidArgument(
            "slug", f"cannot be confirmed, because two anchors now name one place. {advice}"
        )
    version_read = arguments.get("expected_version", memory["version"])
    confirmation = {"baseline": baseline, "expected_version": version_read}
    if synced and memory.get("pending"):
        confirmation["unmerged"] = unmerged.describe(checkout, synced, [memory])
    return confirmation
