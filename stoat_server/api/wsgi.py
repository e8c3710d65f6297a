"""Django behind a2wsgi. Its views run on threads, and whatever waits does so on the event loop."""

import asyncio
from collections.abc import Callable
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.responses import HTMLResponse, Response
from starlette.types import Message, Receive, Scope, Send

from accounts.views.access import error_page
from stoat_server.api.problems import asgi_problem
from streams.concurrency.fair_share import bill_to, caller_turn, metered, require_buffer_space
from streams.concurrency.watchdog import database_watchdog
from streams.live.parking import Call
from streams.refusals import Refusal

_View = Callable[[HttpRequest], HttpResponse]
_PARKED_CALL = "stoat.parked_call"


def meter_requests(get_response: _View) -> _View:
    """Middleware: charges each request's CPU time to its caller's team."""

    def respond(request: HttpRequest) -> HttpResponse:
        with metered():
            response = get_response(request)
            if principal := getattr(request, "principal", None) or getattr(request, "auth", None):
                bill_to(principal)
            return response

    return respond


def finish_on_event_loop(request: HttpRequest, call: Call) -> HttpResponse:
    """For a view whose call has parked. The thread is freed, and the result becomes this response's body."""
    request.META["asgi.scope"][_PARKED_CALL] = call
    return HttpResponse(content_type="application/json")


class DjangoApplication:
    def __init__(self, wsgi_application: Any) -> None:
        self.django: Any = WSGIMiddleware(wsgi_application, workers=settings.REQUEST_THREADS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.django(scope, receive, send)
            return
        try:
            start, body = await self._respond(scope, receive)
        except ClientDisconnect:
            return
        except Refusal as refusal:
            await _refusal_response(scope, refusal)(scope, receive, send)
        else:
            await send(start)
            await send({"type": "http.response.body", "body": body})

    async def _respond(self, scope: Scope, receive: Receive) -> tuple[Message, bytes]:
        """The whole response, so that a slow reader holds neither a thread nor its team's turn."""
        messages: list[Message] = []

        async def collect(message: Message) -> None:
            messages.append(message)

        async with database_watchdog(), caller_turn():
            await self.django(scope, receive, collect)
        start, *chunks = messages
        if _PARKED_CALL not in scope:
            return start, b"".join(chunk["body"] for chunk in chunks)
        result = await _result_unless_disconnected(scope.pop(_PARKED_CALL), receive)
        require_buffer_space()
        with metered():
            body = result.model_dump_json().encode()
        MutableHeaders(scope=start)["Content-Length"] = str(len(body))
        return start, body


async def _result_unless_disconnected(call: Call, receive: Receive) -> BaseModel:
    """A long poll whose client has left must stop counting against its token's connection limit."""
    result = asyncio.create_task(call.result())
    disconnect = asyncio.create_task(_wait_for_disconnect(receive))
    try:
        await asyncio.wait([result, disconnect], return_when=asyncio.FIRST_COMPLETED)
        if not result.done():
            raise ClientDisconnect
        return result.result()
    finally:
        result.cancel()
        disconnect.cancel()


async def _wait_for_disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def _refusal_response(scope: Scope, refusal: Refusal) -> Response:
    if "text/html" not in Headers(scope=scope).get("Accept", ""):
        return asgi_problem(refusal)
    page = error_page(refusal.status, refusal.reason)
    return HTMLResponse(page.content, refusal.status, refusal.headers())
