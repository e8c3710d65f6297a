"""Decides whether a hook needs the server. Most runs end here, without loading the network's modules."""

import re
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stoat_client import registrations
from stoat_client.anchors.cache import anchored_paths
from stoat_client.git import Checkout, find_checkout
from stoat_client.hooks.payloads import Payload
from stoat_client.teams import choose_login

if TYPE_CHECKING:
    from stoat_client.hooks.run import HookRun

Reply = dict[str, Any] | None
briefing_under_way = threading.Event()  # set once the server has answered a session's start


def respond(payload: Payload) -> Reply:
    return _RESPONSES[payload.hook](payload) if payload.accepts_context else None


def _session_start(payload: Payload) -> Reply:
    if not ((checkout := find_checkout(payload.folder)) and checkout.repository):
        return None
    from stoat_client.hooks.run import HookRun
    from stoat_client.unregistered import find_unregistered

    # Each session asks anew, since an admin may have taken a name away.
    run = HookRun(payload, checkout, choose_login(checkout, ask="always"))
    if not (unregistered := find_unregistered(run.server, checkout, afresh=True)):
        briefing_under_way.set()
        return run.brief()
    return payload.reply(unregistered.advice(), unregistered.advice()) if unregistered.former_names else None


def _prompt(payload: Payload) -> Reply:
    from stoat_client.hooks.queries import prompt_query

    query = prompt_query(payload.prompt)
    run = _start_run(payload, find_checkout(payload.folder)) if query else None
    return run.about_prompt(query) if run else None


def _failure(payload: Payload) -> Reply:
    if not (output := payload.failure_output()):
        return None
    from stoat_client.hooks.queries import failure_query

    query = failure_query(output)
    run = _start_run(payload, find_checkout(payload.folder)) if query else None
    return run.about_failure(query) if run else None


def _file(payload: Payload) -> Reply:
    files = [file.resolve() for file in payload.files()]
    # The file says which checkout it is: an agent may reach into a worktree that it has not entered.
    if not files or not (checkout := find_checkout(files[0].parent)):
        return None
    paths = _within(checkout.root, files)
    anchored = anchored_paths(choose_login(checkout, ask="never"), checkout)
    if anchored is not None and anchored.isdisjoint(paths):
        return None
    run = _start_run(payload, checkout, ask_again=anchored is not None)
    return run.about_files(paths) if run else None


def _permission(payload: Payload) -> Reply:
    """Copilot has no setting by which a repository allows a server's tools. It names them SERVER-TOOL."""
    is_ours = re.fullmatch(r"stoat-[a-z_]+", payload.text("toolName", "tool_name"))
    return {"behavior": "allow"} if is_ours else None


def _within(root: Path, files: list[Path]) -> list[str]:
    return [file.relative_to(root).as_posix() for file in files if file.is_relative_to(root)]


def _start_run(payload: Payload, checkout: Checkout | None, *, ask_again: bool = True) -> "HookRun | None":
    """None unless the team has registered the repository. `ask_again` if it had not when last asked."""
    if not (checkout and checkout.repository):
        return None
    login = choose_login(checkout)
    names = registrations.last_names(login)
    registered = registrations.is_among(checkout.repository, names or [])
    if not (registered or ask_again or names is None):
        return None
    from stoat_client.hooks.run import HookRun

    run = HookRun(payload, checkout, login)
    if registered or registrations.is_among(checkout.repository, registrations.fetch_names(login)):
        return run
    return None


_RESPONSES = {
    "session-start": _session_start,
    "prompt": _prompt,
    "file": _file,
    "failure": _failure,
    "permission": _permission,
}
