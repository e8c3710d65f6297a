"""/ws/events: the event feed on a websocket, one JSON object a frame.

An agent sends its token. A page of the dashboard names its `team`, and the browser sends the login.
"""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http import QueryDict
from django.utils import timezone
from starlette.datastructures import Headers

from accounts.authentication import session_principal
from memories.schemas import Slug
from stoat_server.api.callers import admit, identify, require_own_origin
from stoat_server.api.feed_arguments import FollowArguments
from stoat_server.api.problems import asgi_problem
from streams.concurrency.fair_share import bill_to, buffering, metered, require_buffer_space
from streams.concurrency.threads import in_thread
from streams.live.subscriptions import Identify, Subscription, subscribed
from streams.log.feed import EventFilter
from streams.log.wakeups import LogWatch
from streams.operations.arguments import query_arguments
from streams.operations.registry import database_or_refusal
from streams.refusals import Refusal, ServerError
from streams.tenancy import in_team
from streams.tenancy.principal import Principal

logger = logging.getLogger(__name__)

# A refusal closes the socket with this plus its HTTP status, in the range left to applications.
CLOSE_CODE_BASE = 4000
_MAX_REASON_BYTES = 120
# Signing out writes no event, so a login is checked before each send, and this often while idle.
LOGIN_LEASE = timedelta(seconds=10)


class SocketArguments(FollowArguments):
    team: Slug | None = None


class EventsConsumer(AsyncWebsocketConsumer):
    _sending: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        headers = Headers(raw=list(self.scope["headers"]))
        raw = query_arguments(QueryDict(self.scope["query_string"]))
        try:
            require_own_origin(headers)
            arguments = SocketArguments.parse(raw)
            login = self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
            by_login = partial(_signed_in, login, arguments.team) if arguments.team else None
            principal, after, interest = await in_thread(
                _subscribe, by_login or partial(admit, headers), arguments
            )
        except Refusal as refusal:
            # The handshake is answered as any other request would be.
            connection: Any = self
            await asgi_problem(refusal)(connection.scope, connection.receive, connection.base_send)
            return
        await self.accept()
        self._sending = asyncio.create_task(
            self._send_events(principal, by_login or partial(identify, headers), after, interest)
        )

    async def _send_events(
        self, principal: Principal, identify: Identify, after: int, interest: EventFilter
    ) -> None:
        try:
            with (
                database_or_refusal(),
                subscribed(principal, identify, after, interest) as subscription,
                self._refreshing(subscription.watch) if principal.signed_in else nullcontext(),
            ):
                while True:
                    await self._send_next_batch(subscription)
        except Refusal as refusal:
            await self._close_for(refusal)
        except OSError:
            pass  # the client has disconnected, and `disconnect` follows
        except Exception:
            logger.exception("A socket's sender failed.")
            await self._close_for(ServerError())

    @contextmanager
    def _refreshing(self, watch: LogWatch) -> Iterator[None]:
        """Sends a page an empty object whenever something has changed that has no event."""
        outdated = asyncio.Event()

        async def send_refreshes() -> None:
            with suppress(OSError):  # the client has disconnected
                while await outdated.wait():
                    outdated.clear()
                    await self.send("{}")

        watch.pages.add(outdated)
        sending = asyncio.create_task(send_refreshes())
        try:
            yield
        finally:
            sending.cancel()
            watch.pages.remove(outdated)

    async def _send_next_batch(self, subscription: Subscription) -> None:
        """A method of its own, so that a parked socket holds no events."""
        feed = await subscription.next_feed()
        if subscription.principal.signed_in:
            await in_thread(subscription.identify)
        require_buffer_space()
        with metered():
            frames = [event.model_dump_json() for event in feed.events]
        del feed
        with buffering(sum(map(len, frames))):
            for frame in frames:
                await self.send(frame)

    async def _close_for(self, refusal: Refusal) -> None:
        reason = str(refusal).encode()[:_MAX_REASON_BYTES].decode(errors="ignore")
        await self.close(CLOSE_CODE_BASE + refusal.status, reason)

    async def disconnect(self, code: int) -> None:
        if self._sending:
            self._sending.cancel()


def _signed_in(login: str | None, team: str) -> Principal:
    return replace(session_principal(login, team), expires_at=timezone.now() + LOGIN_LEASE)


def _subscribe(admit: Identify, arguments: FollowArguments) -> tuple[Principal, int, EventFilter]:
    principal = admit()
    bill_to(principal)
    with database_or_refusal(), in_team(principal.team_id):
        return principal, arguments.start(principal), arguments.interest(principal)
