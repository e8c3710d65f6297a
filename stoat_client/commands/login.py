import os
import platform
import sys
import time
import webbrowser
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from getpass import getpass
from http import HTTPStatus
from urllib.parse import urlencode

from stoat_client import registrations, teams
from stoat_client.api import TIMEOUT_SECONDS, post, version_advice
from stoat_client.commands import Run
from stoat_client.connection import Json, Server
from stoat_client.errors import Refused, StoatError
from stoat_client.logins import (
    Login,
    checked_token,
    remember_team,
    server_url,
    store_logins,
    stored_logins,
    usable_logins,
)
from stoat_client.output import add_json_option, say, show, warn
from stoat_common.actors import actor_name
from stoat_common.limits import UNANSWERED_NOTICE

_POLL_SECONDS = 1


def login(parser: ArgumentParser) -> Run:
    parser.add_argument("url", metavar="URL", help="the server's address")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--token",
        help="a token, or - to be asked for it (default: STOAT_TOKEN, a piped token, or the browser)",
    )
    source.add_argument(
        "--browser", action="store_true", help="approve in the browser, even with no terminal"
    )
    add_json_option(parser)

    def run(options: Namespace) -> None:
        url = server_url(options.url)
        token = None if options.browser else _given_token(options.token)
        server = Server(Login(url, checked_token(_approved_token(url) if token is None else token)))
        result = {"url": url, **server.call("status")}
        remember_team(server.login, result)
        kept = [other for other in stored_logins() if not _replaces(server.login, result, other)]
        store_logins([*kept, server.login])
        for each in (*kept, server.login):
            if each.url == url:  # so that a checkout finds its team even if the server is down by then
                with suppress(StoatError):
                    registrations.fetch_names(each)
        show(options, result, _status_lines)

    return run


def _replaces(new: Login, status: Json, old: Login) -> bool:
    """A token is one team's on one server, so the same token at another address means that it has moved."""
    if old.token == new.token or old.url != new.url:
        return old.token == new.token
    try:
        return teams.team_of(old) in (status["team"], *status.get("former_teams", []))
    except Refused as refusal:
        return refusal.status == HTTPStatus.UNAUTHORIZED


def _given_token(option: str | None) -> str | None:
    if option != "-" and (token := option or os.environ.get("STOAT_TOKEN")):
        return token
    if sys.stdin.isatty():
        return getpass("Token: ") if option == "-" else None
    if piped := sys.stdin.readline().strip():
        return piped
    raise StoatError("No token was piped in. Give one with --token, or approve this login with --browser.")


def _approved_token(url: str) -> str:
    started = post(
        url, "/account/client/start", {"machine": platform.node()[:100] or "agent"}, {}, TIMEOUT_SECONDS
    )
    # On the address that the person typed: what a server sends is never handed to a browser.
    page = f"{url}/account/client/?{urlencode({'code': started['code']})}"
    warn(f"Open {page}\nand approve the login if it shows the code {started['code']}. Waiting...")
    if sys.stdin.isatty() and _has_desktop():
        webbrowser.open(page)
    while not post(url, "/account/client/poll", {"token": started["token"]}, {}, TIMEOUT_SECONDS)["approved"]:
        time.sleep(_POLL_SECONDS)
    return str(started["token"])


def _has_desktop() -> bool:
    """Without one, `webbrowser` would take over the terminal with a text browser."""
    return sys.platform in ("darwin", "win32") or bool(os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"})


def logout(parser: ArgumentParser) -> Run:
    parser.add_argument("team", metavar="TEAM", nargs="?", help="needed if you are logged in to several")

    def run(options: Namespace) -> None:
        logins = stored_logins()
        if not logins:
            say("Not logged in.")
            return
        chosen = teams.matching(logins, options.team) if options.team else logins
        if len(chosen) != 1:
            raise StoatError(f"Name the team to log out of: {', '.join(teams.labels(logins))}.")
        store_logins([login for login in logins if login not in chosen])
        say(f"Forgot the token for {chosen[0].url}. It works until it is revoked.")

    return run


def status(parser: ArgumentParser) -> Run:
    add_json_option(parser)

    def run(options: Namespace) -> None:
        logins = usable_logins()
        try:
            server = Server.current()
        except teams.NoTeamChosen as error:
            warn(f"stoat: {error} This is the latest login.")
            server = Server(logins[-1])
        others = teams.labels([login for login in logins if login != server.login])
        result = {"url": server.login.url, **server.call("status"), "other_teams": others}
        remember_team(server.login, result)
        show(options, result, _status_lines)

    return run


def _status_lines(status: Json) -> Iterator[str]:
    limit = f" to {', '.join(status['limited_to'])}" if status["limited_to"] else ""
    yield f"Logged in to the team {status['team']} at {status['url']}"
    yield f"as {actor_name(status['caller'])}, with {status['access']} access{limit}."
    if status.get("keeps_unanswered"):
        yield UNANSWERED_NOTICE
    if status.get("other_teams"):
        yield f"Also logged in to {', '.join(status['other_teams'])}."
    if advice := version_advice(status["version"]):
        yield advice
