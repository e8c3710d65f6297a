"""Reads each request's body before anything else does, so that no thread waits on a slow or huge one."""

from django.conf import settings
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stoat_server.api.problems import asgi_problem
from streams.concurrency.fair_share import buffering, require_buffer_space
from streams.refusals import Refusal, TooLarge


class BodyLimitMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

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
