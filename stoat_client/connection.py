"""Calls to the team's server. On urllib, which loads in a third of the time that the alternatives take."""

import json
import os
import re
from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path
from typing import Any, NamedTuple
from urllib import request
from urllib.parse import quote, urlsplit

from stoat_client.errors import Refused, StoatError, Unreachable
from stoat_client.git import Checkout, find_checkout
from stoat_client.logins import Login
from stoat_client.teams import Ask, choose_login
from stoat_common import __version__
from stoat_common.limits import MAX_REQUEST_BYTES

Json = dict[str, Any]

TIMEOUT_SECONDS = 30.0
_GATEWAY_FAILURES = (502, 503, 504)
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def session_from_environment() -> str | None:
    return os.environ.get("STOAT_SESSION") or os.environ.get("CLAUDE_CODE_SESSION_ID") or None


class Server(NamedTuple):
    login: Login
    session: str | None = None

    @classmethod
    def current(cls, session: str | None = None) -> "Server":
        """The team's that the working directory belongs to."""
        return cls.of(find_checkout(Path.cwd()), session)

    @classmethod
    def of(
        cls,
        checkout: Checkout | None,
        session: str | None = None,
        repository: str | None = None,
        ask: Ask = "if_unsure",
    ) -> "Server":
        return cls(choose_login(checkout, repository, ask), session or session_from_environment())

    def call(
        self, operation: str, arguments: Mapping[str, Any] | None = None, timeout: float = TIMEOUT_SECONDS
    ) -> Json:
        headers = {"Authorization": f"Bearer {self.login.token}"}
        if self.session:
            headers["Stoat-Session"] = quote(self.session, safe=" /:@", errors="replace")
        path = f"/api/v1/call/{quote(operation, safe='', errors='replace')}"
        return post(self.login.url, path, arguments or {}, headers, timeout)


def post(url: str, path: str, body: Mapping[str, Any], headers: Mapping[str, str], timeout: float) -> Json:
    payload = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
    if len(payload) > MAX_REQUEST_BYTES:
        raise StoatError("A request may be at most 1 MB. Send less at a time.")
    headers = {"Content-Type": "application/json", "User-Agent": f"stoat/{__version__}", **headers}
    try:
        with _opener(url).open(request.Request(url + path, payload, headers), timeout=timeout) as response:
            status, content = response.status, response.read()
            server_version = response.headers.get("Stoat-Version")
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise Unreachable(f"The Stoat server at {url} is unreachable: {cause}.") from error
    if status in _GATEWAY_FAILURES:
        raise Unreachable(f"The Stoat server at {url} is unavailable just now (HTTP {status}).")
    try:
        answer = json.loads(content)
    except ValueError:
        answer = None
    if isinstance(answer, dict) and status == 200:
        return answer
    if isinstance(answer, dict) and answer.keys() >= {"status", "detail"}:
        # With versions apart, an unknown tool or argument is the likeliest cause of these.
        if status in (404, 405, 422) and (advice := version_advice(server_version)):
            answer["detail"] += f" {advice}"
        raise Refused(answer)
    raise StoatError(
        f"{url} answered HTTP {status}, and not as a Stoat server does. Check the address and its log."
    )


def version_advice(server_version: str | None) -> str | None:
    """None if the two differ in no more than a patch release, which changes no tool."""
    server, client = (
        [int(n) for n in re.findall(r"\d{1,9}", v)[:2]] for v in (server_version or "", __version__)
    )
    if not server or server == client:
        return None
    way_out = (
        "Install the client from the server's version"
        if server > client
        else "Ask for the server to be upgraded"
    )
    return f"This client is Stoat {__version__} and the server is {server_version}. {way_out}."


def _opener(url: str) -> request.OpenerDirector:
    """Without a redirect handler, which would take the token wherever it was pointed."""
    opener = request.OpenerDirector()
    parts = urlsplit(url)
    opener.add_handler(request.HTTPSHandler() if parts.scheme == "https" else request.HTTPHandler())
    if parts.hostname not in _LOOPBACK:
        opener.add_handler(request.ProxyHandler())
    return opener
