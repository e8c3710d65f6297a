"""Requests to the server's JSON API. Failures are raised as StoatError."""

import json
import re
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib.parse import quote

from stoat_client import transport
from stoat_client.errors import Refused, StoatError, Unreachable
from stoat_client.logins import Login
from stoat_common import __version__
from stoat_common.limits import MAX_REQUEST_BYTES

TIMEOUT_SECONDS = 30.0
_GATEWAY_FAILURES = (502, 503, 504)


def call(
    login: Login, operation: str, arguments: Mapping[str, Any], timeout: float, session: str | None = None
) -> dict[str, Any]:
    headers = {"Authorization": f"Bearer {login.token}"}
    if session:
        headers["Stoat-Session"] = quote(session, safe=" /:@", errors="replace")
    path = f"/api/v1/call/{quote(operation, safe='', errors='replace')}"
    return post(login.url, path, arguments, headers, timeout)


def post(
    url: str, path: str, body: Mapping[str, Any], headers: Mapping[str, str], timeout: float
) -> dict[str, Any]:
    payload = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
    if len(payload) > MAX_REQUEST_BYTES:
        raise StoatError(f"A request may be at most {MAX_REQUEST_BYTES // 2**20} MB. Send less at a time.")
    headers = {"Content-Type": "application/json", "User-Agent": f"stoat/{__version__}", **headers}
    try:
        response, content = transport.post(url + path, payload, headers, timeout)
    except (OSError, HTTPException) as error:
        raise Unreachable(f"The Stoat server at {url} is unreachable: {error}.") from error
    status = response.status
    if status in _GATEWAY_FAILURES:
        raise Unreachable(f"The Stoat server at {url} is unavailable just now (HTTP {status}).")
    try:
        answer = json.loads(content)
    except ValueError:
        answer = None
    if isinstance(answer, dict) and status == 200:
        return answer
    if isinstance(answer, dict) and answer.keys() >= {"status", "detail"}:
        advice = version_advice(response.getheader("Stoat-Version"))
        if advice and status in (404, 405, 422):  # probably a tool or an argument that one side lacks
            answer["detail"] += f" {advice}"
        raise Refused(answer)
    raise StoatError(
        f"{url} answered HTTP {status}, and not as a Stoat server does. Check the address and its log."
    )


def version_advice(server_version: str | None) -> str | None:
    """None if client and server differ by no more than a patch release, which changes no tool."""
    server, client = _major_minor(server_version or ""), _major_minor(__version__)
    if not server or server == client:
        return None
    remedy = (
        "Install the client from the server's version"
        if server > client
        else "Ask for the server to be upgraded"
    )
    return f"This client is Stoat {__version__} and the server is {server_version}. {remedy}."


def _major_minor(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:2]]
