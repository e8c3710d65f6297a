"""Tells callers whose requests a restart cuts short, such as parked agents, to try again."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stoat_server.api.problems import asgi_problem
from streams.refusals import Unavailable


class ShutdownMiddleware:
    """Uvicorn cancels what still runs as it stops, and would answer 500, on which clients give up."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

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
