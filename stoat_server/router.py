from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from channels.sessions import CookieMiddleware
from django.urls import get_resolver
from starlette.routing import BaseRoute, Route, Router, WebSocketRoute
from starlette.types import ASGIApp

from memories.search.embedder import embedder
from stoat_server.api.mcp import McpEndpoint
from stoat_server.api.middleware import BodyLimitMiddleware, ConnectionLimitMiddleware, ShutdownMiddleware
from stoat_server.api.socket import EventsConsumer
from stoat_server.api.wsgi import DjangoApplication
from stoat_server.hosting import health
from stoat_server.hosting.monitoring.requests import RequestLogMiddleware
from streams.log import wakeups


def async_routes(mcp: ASGIApp) -> list[BaseRoute]:
    return [
        Route("/mcp", mcp),
        Route("/mcp/", mcp),
        WebSocketRoute("/ws/events", CookieMiddleware(EventsConsumer.as_asgi())),
        Route("/healthz", health.alive),
        Route("/readyz", health.ready),
    ]


def build_application(django_application: Any) -> ASGIApp:
    get_resolver().check()  # imports the views, which would otherwise hold up the first request
    mcp = McpEndpoint()

    @asynccontextmanager
    async def lifespan(app: object) -> AsyncIterator[None]:
        embedder(wait=False)  # so that it is loaded before the first recall
        async with mcp.sessions.run(), wakeups.delivering():
            yield

    django = DjangoApplication(django_application)
    router = Router(async_routes(mcp), redirect_slashes=False, default=django, lifespan=lifespan)
    limited = ConnectionLimitMiddleware(BodyLimitMiddleware(router))
    return RequestLogMiddleware(ShutdownMiddleware(limited))
