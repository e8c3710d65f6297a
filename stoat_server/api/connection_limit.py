"""Limits what one token or login keeps open in this process: sockets, long polls and unread responses."""

from functools import lru_cache

from django.conf import settings
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stoat_server.api.problems import asgi_problem
from streams.concurrency.fair_share import Caller, buffering, current_caller
from streams.refusals import TooManyRequests

# Costly, and open to anyone. All who ask for them count as one caller, whatever token they claim.
_API_DESCRIPTIONS = ("/api/v1/openapi.json", "/api/admin/schema/")


class ConnectionLimitMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        credential = None if scope["type"] == "lifespan" else _credential(HTTPConnection(scope))
        caller = _caller_for(hash(credential)) if credential else None
        current_caller.set(caller)
        if caller is None:
            return await self.app(scope, receive, send)
        if 0 < settings.CONNECTION_LIMIT <= caller.connections:
            refusal = TooManyRequests(
                f"This token may have {settings.CONNECTION_LIMIT:,} sockets and requests open at once. "
                "Close some, or give each agent a token of its own.",
                retry_after=1,
            )
            return await asgi_problem(refusal)(scope, receive, send)

        async def send_until_read(message: Message) -> None:
            if message["type"] != "http.response.body" or message.get("more_body"):
                return await send(message)
            # The server buffers a body and returns, but holds the next message back until that has drained.
            with buffering(len(message.get("body", b""))):
                await send({**message, "more_body": True})
                return await send({"type": "http.response.body"})

        caller.connections += 1
        try:
            return await self.app(scope, receive, send_until_read)
        finally:
            caller.connections -= 1


def _credential(connection: HTTPConnection) -> tuple[str, str] | None:
    """What the request will be authenticated by: a token, or a login and the team that it is used in."""
    path, team = connection.scope["path"], ""
    if path in _API_DESCRIPTIONS:
        return "", ""
    if path.startswith("/t/"):
        team = path.split("/")[2]
    elif connection.scope["type"] == "websocket":
        team = connection.query_params.get("team", "")
    authorization = connection.headers.get("Authorization", "").split()
    if authorization and not team:
        return authorization[-1], ""
    login = connection.cookies.get(settings.SESSION_COOKIE_NAME)
    return (login, team) if login else None


@lru_cache(maxsize=50_000)
def _caller_for(credential_hash: int) -> Caller:
    """Remembers a credential's team from its last request, since finding it out needs the database."""
    return Caller()
