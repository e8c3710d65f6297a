"""What a checkout adds to a tool call: hashes and a report before it, and diffs after it."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from stoat_client.anchors.baselines import locate, take
from stoat_client.anchors.diffs import attach_short_diffs
from stoat_client.anchors.history import History
from stoat_client.anchors.sync import OutOfTime, Synced, sync
from stoat_client.anchors.trees import WorkingTree
from stoat_client.connection import Json, Server
from stoat_client.errors import InvalidArgument, StoatError
from stoat_client.git import NAME_IT, Checkout
from stoat_common.text import as_list

# The tools whose results are judged, and where in the result the memories are.
_JUDGED: dict[str, Callable[[Json], list[Json]]] = {
    "recall": lambda result: result["results"],
    "get_memory": lambda result: [result],
    "claim_node": lambda result: result["memories"],
}
_ANCHORING = ("record_memory", "revise_memory")
# Agents give up on a tool after a minute. A first sync of a very large repository goes on at the next call.
_REPORT_SECONDS, _AFTER_WRITE_SECONDS = 25, 5


def add_local_arguments(name: str, arguments: Json, checkout: Checkout | None, workdir: Path) -> None:
    """The part that needs no server, so that a memory can be queued with its hashes."""
    anchors = arguments.get("anchors")
    anchors = as_list(anchors) if isinstance(anchors, str) else anchors
    if name in _ANCHORING and anchors and "baselines" not in arguments:
        if not isinstance(anchors, list) or not all(isinstance(anchor, str) for anchor in anchors):
            raise InvalidArgument("anchors", 'must be a list of strings, such as ["src/app.py#main"].')
        if checkout is None:
            raise InvalidArgument(
                "anchors",
                f"are hashed in a git checkout, and {workdir} is in none. Work in one, or give workdir.",
            )
        arguments |= take(checkout, anchors, workdir)
    if name == "recall" and checkout and isinstance(path := arguments.get("path"), str) and path.strip():
        arguments["path"] = _from_top_folder(checkout, path, workdir)


def _from_top_folder(checkout: Checkout, typed: str, workdir: Path) -> str:
    path = typed.strip().rstrip("/\\") or typed
    try:
        if os.path.realpath(workdir / path) == os.path.realpath(checkout.root):
            return "."
        return locate(checkout, os.path.realpath(workdir) if path == "." else path, workdir).path
    except ValueError as problem:
        raise InvalidArgument("path", str(problem)) from None


def call_in_checkout(
    server: Server, name: str, arguments: Json, checkout: Checkout, call: Callable[[Json], Json]
) -> Json:
    if name in _JUDGED and checkout.repository:
        return _judged(server, name, arguments, checkout, call)
    if name == "confirm_memory" and not arguments.get("withdraw"):
        arguments = arguments | _confirmation(server, arguments, checkout)
    result = call(arguments)
    if checkout.repository and (name == "confirm_memory" or (name in _ANCHORING and "anchors" in arguments)):
        # So that the team view and the file hook know of it. The write has landed, whatever happens here.
        with suppress(StoatError):
            sync(server, checkout, _AFTER_WRITE_SECONDS)
    return result


def _judged(
    server: Server, name: str, arguments: Json, checkout: Checkout, call: Callable[[Json], Json]
) -> Json:
    synced: Synced | None = None
    with suppress(OutOfTime):
        synced = sync(server, checkout, _REPORT_SECONDS)
    result = call({**arguments, "checkout": synced.name if synced else {"repository": checkout.repository}})
    if synced:
        memories = _JUDGED[name](result)
        if any(memory["trust"] == "stale" for memory in memories):
            with History(checkout.root) as history:
                attach_short_diffs(memories, synced.ledger, WorkingTree(history))
        where = {"path": str(checkout.root), "branch": synced.branch or None, "commit": synced.commit or None}
        result["checkout"] = {"repository": checkout.repository, **where}
    return result


def _confirmation(server: Server, arguments: Json, checkout: Checkout) -> Json:
    """A baseline of the memory's anchors, each at the place where it now is."""
    named = {"checkout": sync(server, checkout).name} if checkout.repository else {}
    memory = server.call("get_memory", {"slug": arguments.get("slug"), **named})
    if not memory["anchors"]:
        return {}
    if not checkout.repository:
        raise StoatError(f"This checkout belongs to no repository that has a name. {NAME_IT}")
    judged = memory["judged"]
    if (judged and judged["against"] != "checkout") or memory["anchors"][0]["reason"] == "other_repository":
        return {}  # the server says where it can be confirmed
    advice = "Revise the memory with anchors that exist, or archive it."
    if missing := [anchor["target"] for anchor in memory["anchors"] if anchor["state"] == "missing"]:
        gone = f"{', '.join(missing)} {'is' if len(missing) == 1 else 'are'} gone"
        raise InvalidArgument("slug", f"cannot be confirmed, because {gone}. {advice}")
    places = [anchor["moved_to"] or anchor["target"] for anchor in memory["anchors"]]
    try:
        [baseline] = take(checkout, places)["baselines"]
    except InvalidArgument as problem:
        if any(anchor["reason"] in ("awaiting_merge", "behind") for anchor in memory["anchors"]):
            advice = "Its code has not reached this checkout: pull it, or switch to its branch."
        raise InvalidArgument("slug", f"cannot be confirmed here. {problem.reason} {advice}") from None
    if len(baseline["anchors"]) < len(places):
        raise InvalidArgument(
            "slug", f"cannot be confirmed, because two anchors now name one place. {advice}"
        )
    return {"baseline": baseline, "expected_version": memory["version"]}
