"""Gives each request an id, one line in the log and one sample in the metrics."""

import logging
import re
import time
import uuid
from functools import lru_cache
from http import HTTPMethod

from django.urls import Resolver404, resolve
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stoat_common import __version__
from stoat_server.hosting.monitoring.logs import request_fields
from stoat_server.hosting.monitoring.metrics import REQUEST_SECONDS

logger = logging.getLogger(__name__)

# A proxy's id is kept, so that its log and ours can be joined, but only in a form that can hold no text.
_PROXY_ID = re.compile(r"[0-9a-f-]{16,36}")
_OUTSIDE_DJANGO = ("/mcp", "/ws/events", "/healthz", "/readyz")
_SOCKET_STATUS = {"websocket.accept": 101, "websocket.close": 403}
_CLIENT_LEFT = 499


class RequestLogMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        offered = Headers(scope=scope).get("X-Request-ID", "")
        request_id = offered if _PROXY_ID.fullmatch(offered) else uuid.uuid4().hex
        method = scope.get("method", "GET")
        if method not in HTTPMethod.__members__:
            method = "other"
        route = _route(scope["path"])
        fields: dict[str, object] = {"request_id": request_id, "method": method, "route": route}
        # Never reset: each request has a task of its own, and uvicorn logs a crash after we return.
        request_fields.set(fields)
        started = time.perf_counter()

        def finish(status: int) -> None:
            if "status" not in fields:
                seconds = time.perf_counter() - started
                fields.update(status=status, ms=round(seconds * 1000, 1))
                REQUEST_SECONDS.labels(method, route, status).observe(seconds)
                logger.info("request")

        async def send_and_log(message: Message) -> None:
            if status := message.get("status") or _SOCKET_STATUS.get(message["type"]):
                message.setdefault("headers", [])
                MutableHeaders(scope=message).update(
                    {"X-Request-ID": request_id, "Stoat-Version": __version__}
                )
                finish(status)
            await send(message)

        try:
            await self.app(scope, receive, send_and_log)
        except Exception:
            finish(500)
            raise
        finish(_CLIENT_LEFT)


@lru_cache(maxsize=256)
def _route(path: str) -> str:
    """The pattern, because a path can hold a slug or a secret, and labels must be few."""
    if path.rstrip("/") in _OUTSIDE_DJANGO:
        return path.rstrip("/")
    try:
        return f"/{resolve(path).route}"
    except Resolver404:
        return "other"
