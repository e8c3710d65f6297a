"""The checks of `stoat doctor`. Each failure comes with its fix."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import anyio
from mcp import Client, StdioServerParameters, stdio_client, types

from stoat_client import outbox, rendering
from stoat_client.anchors.default_branch import remote_head
from stoat_client.anchors.history import History
from stoat_client.anchors.team_view import FOLLOWS_ANOTHER
from stoat_client.connection import Json, Server
from stoat_client.errors import Refused, StoatError
from stoat_client.git import NAME_IT, Checkout, find_checkout
from stoat_client.teams import NoTeamChosen
from stoat_client.unregistered import find_unregistered
from stoat_client.wiring import setup as wiring
from stoat_client.wiring.agents import AGENTS, PUT_ON_PATH
from stoat_common import __version__
from stoat_common.limits import UNANSWERED_NOTICE

_SERVER_SECONDS = 10
_ROUND_TRIP_SECONDS = 60


class Check(NamedTuple):
    name: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    fix: str | None = None


def diagnose(folder: Path) -> Iterator[Check]:
    """A check that needs the server is left out once the server's own has failed."""
    try:
        checkout = find_checkout(folder)
    except StoatError as error:
        yield Check("repository", "failed", str(error), "Put that right first: nothing else can be checked.")
        return
    checks, server = _connection(checkout)
    yield from checks
    repository = _repository(checkout, server)
    yield repository
    if checkout and server and repository.state == "ok":
        yield from _team_view(checkout, server)
    yield _program()
    if checkout:
        yield from _wiring(checkout.root)
    if server:
        yield _round_trip(folder)
    yield _queue()


def _connection(checkout: Checkout | None) -> tuple[list[Check], Server | None]:
    try:
        server = Server.of(checkout, ask="always")
    except NoTeamChosen as error:
        return [Check("login", "failed", str(error), "Run `git config stoat.team TEAM`.")], None
    except StoatError as error:
        return [
            Check("login", "failed", str(error), "Run `stoat login URL`, with a token from the dashboard.")
        ], None
    url = server.login.url
    try:
        status = server.call("status", timeout=_SERVER_SECONDS)
    except StoatError as error:
        if isinstance(error, Refused) and error.status == 401:
            return [Check("login", "failed", str(error), f"Run `stoat login {url}` with a new token.")], None
        fix = "Start it with `stoat-server up`, or log in again if its address has changed."
        return [Check("server", "failed", str(error), fix)], None
    return list(_from_status(url, status)), server


def _from_status(url: str, status: Json) -> Iterator[Check]:
    who = f"the team {status['team']}, with {status['access']} access"
    if status["access"] == "read":
        yield Check(
            "login", "warning", who, "Log in with a write token if your agents should record memories."
        )
    else:
        yield Check("login", "ok", who)
    if status["version"] == __version__:
        yield Check("server", "ok", url)
    else:
        versions = f"{url} runs {status['version']}, and this client is {__version__}"
        yield Check("server", "warning", versions, "Install the server's version of the client.")
    if status["worker"]:
        yield Check("worker", "ok", "running")
    else:
        fix = "Restart `stoat-server up` and read its log. Until then, vectors and the team view fall behind."
        yield Check("worker", "failed", "it has not run in the last half minute", fix)
    if status.get("keeps_unanswered"):
        yield Check("queries", "ok", UNANSWERED_NOTICE)
    if status["semantic"]:
        yield Check("model", "ok", f"loaded, with {status['pending_embeddings']} memories left to embed")
    else:
        fix = "Unless STOAT_EMBEDDING_MODEL is `none`, the server's output says why it has no model."
        yield Check("model", "warning", "recall is on words alone", fix)


def _repository(checkout: Checkout | None, server: Server | None) -> Check:
    if checkout is None:
        return Check(
            "repository", "failed", "this is not a git repository", "Run this where your agents work."
        )
    if checkout.repository is None:
        return Check("repository", "failed", "it has no name", NAME_IT)
    if server and (unregistered := find_unregistered(server, checkout, afresh=True)):
        fix = (
            "Run `stoat setup`, with a token that covers it. "
            "If the team knows it by another name, run `stoat alias THAT/NAME`."
        )
        if unregistered.former_names or unregistered.former_teams or unregistered.lookalikes:
            fix = unregistered.advice()
        return Check(
            "repository", "failed", f"{checkout.repository} is not registered, so hooks are silent", fix
        )
    return Check("repository", "ok", checkout.repository)


def _team_view(checkout: Checkout, server: Server) -> Iterator[Check]:
    """Nothing while no one has reported the default branch."""
    view = server.call("get_team_view", {"repository": checkout.repository, "source": checkout.source})
    if not view["commit"]:
        return
    where = rendering.revision(view)
    with History(checkout.root, checkout.remote) as history:
        default = remote_head(history)
    follows_another = FOLLOWS_ANOTHER.format(source=checkout.source)
    if view["disputed_by"]:
        fix = "Run `git fetch`, then `stoat sync` with a write token." if view["movable"] else follows_another
        yield Check("team view", "failed", f"{where} is disputed, so it verifies no memory", fix)
    elif checkout.remote and not view["movable"]:
        yield Check("team view", "warning", f"{where}, which this clone does not move", follows_another)
    elif default not in ("", view["branch"]):
        fix = f"If {default} is now the default branch, have an admin reset the view in Settings."
        yield Check("team view", "warning", f"{where}, though the remote's HEAD is {default} here", fix)
    else:
        yield Check("team view", "ok", where)


def _program() -> Check:
    if program := shutil.which("stoat"):
        return Check("program", "ok", program)
    return Check("program", "failed", "agents will not find `stoat`, which is not on PATH", PUT_ON_PATH)


def _wiring(root: Path) -> list[Check]:
    checks = [_agent_wiring(place, name) for place in (root, None) for name in wiring.wired_agents(place)]
    fix = f"Run `stoat setup` or `stoat setup --user`. --agent names an agent: {', '.join(AGENTS)}."
    return checks or [Check("wiring", "failed", "no agent is wired in this checkout, or for this user", fix)]


def _agent_wiring(root: Path | None, name: str) -> Check:
    title = AGENTS[name].title if root else f"{AGENTS[name].title}, for this user"
    faulty = [outcome for outcome in wiring.inspect(root, name) if outcome.action != "unchanged"]
    if not faulty:
        return Check("wiring", "ok", title)
    faults = " ".join(outcome.reason or f"{outcome.path} is {outcome.action}." for outcome in faulty)
    first = "Mend the file, then run" if any(outcome.reason for outcome in faulty) else "Run"
    command = "stoat setup" if root else "stoat setup --user"
    return Check("wiring", "failed", f"{title}: {faults}", f"{first} `{command} --agent {name}`.")


def _round_trip(folder: Path) -> Check:
    fix = "Run `stoat mcp` by hand to see its error. If that is Python's, install Stoat again."
    try:
        tools, result = anyio.run(_list_and_recall, folder)
    except Exception as error:  # the SDK raises whatever its tasks did, in groups
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        return Check("mcp", "failed", f"`stoat mcp` did not answer: {error!r}", fix)
    if result.is_error:
        reason = " ".join(part.text for part in result.content if isinstance(part, types.TextContent))
        return Check("mcp", "failed", f"recall was refused: {reason}", fix)
    return Check("mcp", "ok", f"`stoat mcp` listed {tools} tools and answered a recall")


async def _list_and_recall(folder: Path) -> tuple[int, types.CallToolResult]:
    """With the program that agents will find, never with a command out of the repository's files."""
    program = shutil.which("stoat")
    command, *arguments = [program, "mcp"] if program else [sys.executable, "-P", "-m", "stoat_client", "mcp"]
    started = StdioServerParameters(command=command, args=arguments, env=dict(os.environ), cwd=folder)
    with anyio.fail_after(_ROUND_TRIP_SECONDS):
        async with Client(stdio_client(started)) as client:
            listed = await client.list_tools()
            return len(listed.tools), await client.call_tool(
                "recall", {"query": "stoat doctor", "limit": 1, "counted": False}
            )


def _queue() -> Check:
    entries = outbox.queued()
    if notice := outbox.trouble_notice(entries, outbox.damaged()):
        fix = "Record each again, put right, then run `stoat queue --drop ID`."
        return Check("queue", "failed", notice, fix)
    if entries:
        fix = "`stoat queue` shows which server and team each one waits for."
        return Check("queue", "warning", f"memories that are not sent yet: {len(entries)}", fix)
    return Check("queue", "ok", "empty")
