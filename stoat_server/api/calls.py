"""The REST routes that are served from the event loop and not by Django.

An operation that waits would hold one of Django's threads. A call by name is what agents make all day, and
needs none of the middleware that pages do.
"""

import asyncio
import logging
from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from stoat_server.api.callers import admit, identify
from stoat_server.api.fair_share import turn_for
from stoat_server.api.origins import require_own_host
from stoat_server.api.rest import PREFIX, PROBLEM_JSON, query_arguments
from streams.arguments import json_object
from streams.lulls import lulls
from streams.parking import wait_out
from streams.principal import Principal
from streams.refusals import Crashed, Refusal
from streams.registry import OPERATIONS, Operation, Parked
from streams.threads import in_thread

logger = logging.getLogger(__name__)

_NO_SNIFFING = {"X-Content-Type-Options": "nosniff"}


def asgi_problem(refusal: Refusal) -> Response:
    return JSONResponse(refusal.problem(), refusal.status, refusal.headers() | _NO_SNIFFING, PROBLEM_JSON)


class CallsByName:
    """Takes POST /api/v1/call/NAME. Django refuses any other method or name."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._operations = {("POST", f"{PREFIX}/call/{name}"): each for name, each in OPERATIONS.items()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        operation = self._operations.get((scope.get("method", ""), scope.get("path", "")))
        answer = await _respond(operation, Request(scope, receive)) if operation else self.app
        await answer(scope, receive, send)


def waiting_routes() -> list[Route]:
    return [
        Route(PREFIX + operation.path, partial(_respond, operation), methods=[operation.method])
        for operation in OPERATIONS.values()
        if operation.waits
    ]


async def _respond(operation: Operation, request: Request) -> Response:
    try:
        require_own_host(request.headers)
        result = await _result(operation, request)
        return Response(result.model_dump_json(), headers=_NO_SNIFFING, media_type="application/json")
    except Refusal as refusal:
        return asgi_problem(refusal)
    except Exception:
        logger.exception("A call failed.")
        return asgi_problem(Crashed("Something went wrong. The server's log says what."))


async def _result(operation: Operation, request: Request) -> BaseModel:
    started, body = asyncio.get_running_loop().time(), await request.body()
    # Only with a cursor: one that starts "now" would miss what landed during the delay.
    if operation.waits and (b'"after"' in body or "after" in request.query_params):
        await lulls.wait()
    async with turn_for(request.headers.get("Authorization", "")):
        principal, raw, outcome = await in_thread(_start, operation, request, body)
    return await wait_out(outcome, started, operation, principal, partial(identify, request.headers), raw)


def _start(
    operation: Operation, request: Request, body: bytes
) -> tuple[Principal, Mapping[str, Any], BaseModel | Parked[Any]]:
    principal = admit(request.headers)
    is_posted = request.method == "POST"
    raw = json_object(body) if is_posted else query_arguments(request.query_params.multi_items())
    raw = {**raw, **request.path_params}
    return principal, raw, operation.start(principal, raw)
