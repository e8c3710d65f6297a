"""ASGI middleware that protects the process from its callers, and them from a restart."""

import asyncio
from dataclasses import dataclass
from functools import lru_cache

from django.conf import settings
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stoat_server.api.problems import asgi_problem
from streams.concurrency.fair_share import Caller, buffering, current_caller, require_buffer_space
from streams.refusals import Refusal, TooLarge, TooManyRequests, Unavailable

# Costly, and open to anyone. All who ask for them count as one caller, whatever token they claim.
_API_DESCRIPTIONS = ("/api/v1/openapi.json", "/api/admin/schema/")


@dataclass
class ShutdownMiddleware:
    """Answers 503 to requests that a restart cuts short. On uvicorn's own 500, clients would give up."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        unanswered = scope["type"] == "http"

        async def answer(message: Message) -> None:
            nonlocal unanswered
            unanswered = False
            await send(message)

        try:
            await self.app(scope, receive, answer)
        except asyncio.CancelledError:
            if not unanswered:
                raise
            refusal = Unavailable("The server is stopping. Try again when it is back.", retry_after=5)
            await asgi_problem(refusal)(scope, receive, send)


@dataclass
class ConnectionLimitMiddleware:
    """Limits what one token or login keeps open in this process: sockets, long polls and unread responses."""

    app: ASGIApp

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


@dataclass
class BodyLimitMiddleware:
    """Reads each request's body before anything else does, so that no thread waits on a slow or huge one."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        try:
            body = await _read(Request(scope, receive))
        except ClientDisconnect:
            return None
        except Refusal as refusal:
            return await asgi_problem(refusal)(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        # Django reads no further than Content-Length, which a chunked request lacks.
        headers = [header for header in scope["headers"] if header[0] != b"content-length"]
        scope["headers"] = [*headers, (b"content-length", b"%d" % len(body))]
        with buffering(len(body)):
            return await self.app(scope, replay, send)


async def _read(request: Request) -> bytes:
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    refusal = TooLarge(f"A request may be at most {limit // 2**20} MB. Send less at a time.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    body = bytearray()
    chunks = request.stream()
    while True:
        with buffering(len(body)):  # a sender may stall half-way
            chunk = await anext(chunks, None)
        if chunk is None:
            return bytes(body)
        require_buffer_space()
        body += chunk
        if len(body) > limit:
            raise refusal
