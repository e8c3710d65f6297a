from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from channels.sessions import CookieMiddleware
from starlette.routing import BaseRoute, Route, Router, WebSocketRoute
from starlette.types import ASGIApp

from memories.search.embedder import embedder
from stoat_server.api.body_limit import WholeBody
from stoat_server.api.calls import CallsByName, waiting_routes
from stoat_server.api.django_bridge import DjangoBridge
from stoat_server.api.fair_share import FairShare
from stoat_server.api.mcp import McpEndpoint
from stoat_server.api.socket import EventsConsumer
from stoat_server.api.stopping import AnsweredOnStop
from stoat_server.monitoring.requests import Observed
from streams import wakeups


def async_routes(mcp: ASGIApp) -> list[BaseRoute]:
    return [
        Route("/mcp", mcp),
        Route("/mcp/", mcp),
        WebSocketRoute("/ws/events", CookieMiddleware(EventsConsumer.as_asgi())),
        *waiting_routes(),
    ]


def build_application(django_application: Any) -> ASGIApp:
    mcp = McpEndpoint()

    @asynccontextmanager
    async def lifespan(app: object) -> AsyncIterator[None]:
        embedder(wait=False)  # so that it is loaded before the first recall
        async with mcp.sessions.run(), wakeups.delivering():
            yield

    django = FairShare(DjangoBridge(django_application))
    router = Router(async_routes(mcp), redirect_slashes=False, default=django, lifespan=lifespan)
    return Observed(AnsweredOnStop(WholeBody(CallsByName(router))))
