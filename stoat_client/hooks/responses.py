"""Decides whether a hook needs the server. Most runs end here, without loading the network's modules."""

import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stoat_client import registrations
from stoat_client.anchors.cache import paths_with_memories
from stoat_client.errors import StoatError
from stoat_client.git import Checkout, find_checkout, git_text
from stoat_client.hooks import usage
from stoat_client.hooks.lessons import noting
from stoat_client.hooks.payloads import Payload, context_of
from stoat_client.sessions.folders import note_hook
from stoat_client.sessions.given import is_time_to_ask
from stoat_client.sessions.journal import Journal
from stoat_client.sessions.turns import Turn
from stoat_client.teams import choose_login

if TYPE_CHECKING:
    from stoat_client.hooks.run import HookRun

Reply = dict[str, Any] | None
server_answered = threading.Event()  # set by the hooks that may then take longer
_CORRECTIONS_SECONDS = 30  # between requests by tool hooks that have no other need of the server


def respond(payload: Payload) -> Reply:
    reply = _RESPONSES[payload.hook](payload)
    if payload.hook in ("prompt", "file", "failure") and payload.session and payload.accepts_context:
        with suppress(StoatError):
            if news := _news(payload):
                return payload.reply(f"{context_of(reply)}\n\n{news}" if reply else news)
    return reply


def _news(payload: Payload) -> str:
    """What the session should hear whatever this hook is about. Finding that there is none runs no git."""
    is_due = is_time_to_ask(payload.stoat_session, payload.text("agent_id"), _CORRECTIONS_SECONDS)
    with Turn(payload.session).changed_files() as changed:
        if payload.hook == "file":  # which has spoken of its own files
            changed -= {file.resolve() for file in payload.files()}
        run = (
            _start_run(payload, find_checkout(payload.folder), ask_again=False) if changed or is_due else None
        )
        if not run:
            return ""
        return "\n\n".join(filter(None, [run.about_own_edits() if changed else "", run.corrections()]))


def _begin_turn(payload: Payload, checkout: Checkout | None) -> None:
    """Before any request, so that it is done even if the server is down."""
    turn = Turn(payload.session)
    if not (payload.session and checkout and checkout.repository) or (
        turn.is_open and not payload.was_resumed
    ):
        return
    with suppress(StoatError):
        login = choose_login(checkout, ask="never")
        names = registrations.last_names(login)
        if names is None or registrations.is_among(checkout.repository, names):
            turn.begin(login, checkout)
            note_hook(checkout.root, payload.stoat_session)


def _keeps_journal(payload: Payload) -> bool:
    """No turn is begun in a repository that is known to be unregistered."""
    return bool(payload.session) and Turn(payload.session).is_open


def _session_start(payload: Payload) -> Reply:
    if not ((checkout := find_checkout(payload.folder)) and checkout.repository):
        return None
    _begin_turn(payload, checkout)
    from stoat_client.hooks.run import HookRun
    from stoat_client.unregistered import find_unregistered

    # Each session asks anew, since an admin may have taken a name away.
    run = HookRun(payload, checkout, choose_login(checkout, ask="always"))
    if not (unregistered := find_unregistered(run.server, checkout, afresh=True)):
        server_answered.set()
        _begin_turn(payload, checkout)  # if it was not known to be registered
        return run.brief()
    return payload.reply(unregistered.advice(), unregistered.advice()) if unregistered.former_names else None


def _prompt(payload: Payload) -> Reply:
    from stoat_client.hooks.named_anchors import named_anchors
    from stoat_client.hooks.queries import prompt_query

    checkout = find_checkout(payload.folder)
    _begin_turn(payload, checkout)
    if _keeps_journal(payload):
        noting.note_prompt(payload)
    if not payload.accepts_context:
        return None
    query = prompt_query(payload.prompt)
    is_due = query or is_time_to_ask(payload.stoat_session, "", seconds=0)
    if checkout and checkout.repository and not is_due:
        is_due = bool(named_anchors(choose_login(checkout, ask="never"), checkout, payload.prompt))
    run = _start_run(payload, checkout, ask_again=bool(query)) if is_due else None
    return run.about_prompt(query) if run else None


def _failure(payload: Payload) -> Reply:
    query = ""
    if output := payload.failure_output():
        from stoat_client.hooks.queries import failure_query

        query = failure_query(output)
    if _keeps_journal(payload) and noting.note_command(payload, query):
        usage.note_pass(payload)
    run = _start_run(payload, find_checkout(payload.folder)) if query else None
    return run.about_failure(query) if run else None


def _file(payload: Payload) -> Reply:
    files = [file.resolve() for file in payload.files()]
    if payload.is_edit and _keeps_journal(payload):
        noting.note_edit(payload, files)
    # The file says which checkout it is: an agent may reach into a worktree that it has not entered.
    if not files or not (checkout := find_checkout(files[0].parent)):
        return None
    paths = _within(checkout.root, files)
    known = paths_with_memories(choose_login(checkout, ask="never"), checkout, paths)
    if known == []:
        return None
    run = _start_run(payload, checkout, ask_again=known is not None)
    return run.about_files(paths) if run else None


def _stop(payload: Payload) -> Reply:
    # With no session, nothing would keep it from asking for ever.
    checkout = find_checkout(payload.folder) if payload.session and not payload.was_cut_short else None
    if not (checkout and checkout.repository):
        return None
    if git_text(checkout.root, "config", "--type=bool", "stoat.stopHook") == "false":
        Journal(payload.session).delete()
        return None
    login = choose_login(checkout)
    # Asked first, since no later hook can make up for this one, and an answer earns it more time.
    if not registrations.is_among(checkout.repository, registrations.fetch_names(login)):
        Journal(payload.session).delete()
        return None
    server_answered.set()
    from stoat_client.hooks.run import HookRun
    from stoat_client.hooks.stop import before_stopping

    return before_stopping(HookRun(payload, checkout, login))


def _permission(payload: Payload) -> Reply:
    """Copilot has no setting by which a repository allows a server's tools. It names them SERVER/TOOL."""
    is_ours = re.fullmatch(r"stoat/\w+", payload.text("toolName", "tool_name"))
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
    "stop": _stop,
    "permission": _permission,
}
