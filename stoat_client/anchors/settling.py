"""settle_memories in a checkout. Each item is prepared by the tool that would do it alone."""

import time
from collections.abc import Callable

from stoat_client.anchors import seen
from stoat_client.anchors.calls import Send
from stoat_client.anchors.sync import synced_checkout_name
from stoat_client.connection import Json, Server
from stoat_client.errors import InvalidArgument, StoatError, Unreachable
from stoat_client.git import Checkout
from stoat_common.anchors.doubt import MAX_SETTLED, SETTLING_TOOLS
from stoat_common.text import as_list

# Runs a tool with these arguments, with `Send` in place of its request.
RunTool = Callable[[str, Json, Send], Json]

_SYNC_SECONDS, _TOTAL_SECONDS = 25, 45  # agents give up on a tool after a minute


def settle(server: Server, checkout: Checkout, arguments: Json, run_tool: RunTool) -> Json:
    items = arguments.get("items")
    items = as_list(items) if isinstance(items, str) else items
    is_list = isinstance(items, list) and all(isinstance(item, dict) for item in items)
    if not (items and is_list and len(items) <= MAX_SETTLED and len(arguments) == 1):
        return server.call("settle_memories", arguments)  # which says what is wrong
    deadline = time.monotonic() + _TOTAL_SECONDS
    name = synced_checkout_name(server, checkout, _SYNC_SECONDS)
    outcomes = []
    for item in items:
        given = {key: value for key, value in item.items() if value is not None}
        try:
            if time.monotonic() > deadline:
                raise StoatError("There was no time left for this one. Send it again.")
            outcomes.append(_settle_one(server, checkout, name, given, run_tool))
        except Unreachable as error:
            raise Unreachable(f"{error} Send all the items again: none is applied twice.") from error
        except StoatError as error:
            outcomes.append({"slug": str(given.get("slug", "")), "status": "refused", "detail": str(error)})
    return {"outcomes": outcomes}


def _settle_one(server: Server, checkout: Checkout, name: Json | None, item: Json, run_tool: RunTool) -> Json:
    def submit(prepared: Json) -> Json:
        [outcome] = server.call("settle_memories", {"items": [prepared]})["outcomes"]
        return dict(outcome)

    memory = server.memory(item.get("slug"), checkout=name)
    tool = SETTLING_TOOLS.get(str(item.get("action")).strip().lower())
    if not tool or str(item.get("expected_version")) != str(memory["version"]):
        return submit(item)  # the server refuses it, or knows it for a repeat
    envelope = {key: item[key] for key in ("action", "expected_version")}
    arguments = {key: value for key, value in item.items() if key not in envelope}
    if tool == "revise_memory":
        arguments["expected_version"] = memory["version"]
        if "anchors" not in item and item.keys() & {"title", "body"}:
            arguments |= _present_anchors(memory, checkout)

    def send(prepared: Json) -> Json:
        baseline = prepared.get("baseline") or next(iter(prepared.get("baselines", [])), None)
        if baseline and "anchors" not in item and seen.has_changed(server, checkout, memory, baseline):
            raise StoatError("Its code has changed since it was shown. Review it again.")
        return submit(prepared | envelope)

    return run_tool(tool, arguments, send)


def _present_anchors(memory: Json, checkout: Checkout) -> Json:
    """The memory's anchors where they now are, so that a revision takes a new baseline of them."""
    if not memory["judged"] or memory["judged"]["against"] != "checkout":
        return {}
    if missing := [anchor["target"] for anchor in memory["anchors"] if anchor["state"] == "missing"]:
        raise InvalidArgument("anchors", f"are needed, since this is gone: {', '.join(missing)}.")
    # In full, or they could be taken for paths from the working folder.
    places = [anchor["moved_to"] or anchor["target"] for anchor in memory["anchors"]]
    return {"anchors": [f"{checkout.root}/{place}" for place in places]}
