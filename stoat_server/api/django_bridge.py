"""Django's synchronous views, served from the event loop with one hand-off to a thread and one back.

Django's ASGI handler makes one for each middleware, and a2wsgi's makes one for each message so that it can
stream. Each costs as much as a query does, and nothing here streams.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from io import BytesIO
from typing import Any

from a2wsgi.wsgi import build_environ
from django.conf import settings
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from streams.lulls import lulls


class DjangoBridge:
    def __init__(self, application: Callable[..., Any]) -> None:
        self._application = application
        self._threads = ThreadPoolExecutor(settings.REQUEST_THREADS, thread_name_prefix="django")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await WebSocketClose()(scope, receive, send)
            return
        body = BytesIO(await Request(scope, receive).body())
        environ = build_environ(scope, body)  # type: ignore[arg-type]
        loop = asyncio.get_running_loop()
        with lulls.at_work():
            messages = await loop.run_in_executor(self._threads, copy_context().run, self._answer, environ)
        for message in messages:
            await send(message)

    def _answer(self, environ: Any) -> tuple[Message, Message]:
        start: Message = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]]) -> None:
            start["status"] = int(status[:3])
            start["headers"] = [
                (name.lower().encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers
            ]

        with closing(self._application(environ, start_response)) as chunks:
            return start, {"type": "http.response.body", "body": b"".join(chunks)}
