"""The server's tools with local context added. `stoat mcp` and the commands all call them through here."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from stoat_client import outbox
from stoat_client.anchors.calls import add_local_arguments, call_in_checkout
from stoat_client.connection import TIMEOUT_SECONDS, Json, Server
from stoat_client.errors import InvalidArgument, StoatError, Unreachable
from stoat_client.git import Checkout, checked_repository, find_checkout, why_no_repository
from stoat_client.output import warn

# The tools whose answer depends on the checkout, and so are offered `workdir`.
LOCAL_TOOLS = frozenset(
    {
        "await_memories",
        "claim_node",
        "confirm_memory",
        "get_memory",
        "recall",
        "record_memory",
        "refile_memory",
        "revise_memory",
    }
)
_TAKE_REPOSITORY = frozenset({"await_memories", "recall", "record_memory", "refile_memory"})
_LONGEST_WAIT_SECONDS = 50


def call_tool(server: Server, name: str, arguments: Mapping[str, Any], start: Path) -> Json:
    """`start` is the folder to work in, unless the arguments hold a `workdir`."""
    arguments = {key: value for key, value in arguments.items() if value is not None}
    workdir = _workdir(start, arguments.pop("workdir", ""))
    checkout = find_checkout(workdir) if name in LOCAL_TOOLS else None
    _fill_repository(name, arguments, checkout)
    if checkout and not checkout.repository and isinstance(arguments.get("repository"), str):
        checkout = checkout._replace(repository=arguments["repository"] or None)
    add_local_arguments(name, arguments, checkout, workdir)
    if name == "record_memory":
        if not (arguments.get("scope") or arguments.get("repository")):
            raise InvalidArgument(
                "scope",
                f"say where this belongs. {why_no_repository(workdir, checkout)} Work in a checkout, "
                "or give workdir, a repository, or scope global if it is for the whole team.",
            )
        return outbox.record_or_queue(server, arguments, partial(_send, server, name, checkout))
    try:
        return _send(server, name, checkout, arguments)
    except Unreachable as error:
        if name == "recall":
            raise Unreachable(
                f"{error} Nothing was searched, so work from the repository for now."
            ) from error
        raise


def _send(server: Server, name: str, checkout: Checkout | None, arguments: Json) -> Json:
    """What was queued goes first, so that this call finds it."""
    outbox.deliver(server)
    waits = _LONGEST_WAIT_SECONDS if name.startswith("await_") else 0
    call = partial(server.call, name, timeout=TIMEOUT_SECONDS + waits)
    result = call_in_checkout(server, name, arguments, checkout, call) if checkout else call(arguments)
    if notice := outbox.announce_refusals(server):
        warn(f"stoat: {notice}")
        result["tell_the_user"] = notice
    return result


def _workdir(start: Path, given: Any) -> Path:
    if not isinstance(given, str) or not (folder := start / given).is_dir():
        raise StoatError("workdir: must be a folder on this machine.")
    return folder


def _fill_repository(name: str, arguments: Json, checkout: Checkout | None) -> None:
    given = arguments.get("repository")
    if given and isinstance(given, str):
        arguments["repository"] = checked_repository(given)
    elif not given and name in _TAKE_REPOSITORY and checkout and checkout.repository:
        arguments["repository"] = checkout.repository
