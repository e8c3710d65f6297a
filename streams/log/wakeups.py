"""Telling parked callers that a team's log has grown. A wake-up carries no event, so one may be lost."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from channels_redis.pubsub import RedisPubSubChannelLayer
from django import db
from django.conf import settings
from django.db import transaction
from redis import RedisError
from redis.asyncio.connection import parse_url

from streams.concurrency.threads import in_thread
from streams.models import LogHead
from streams.refusals import Unavailable

logger = logging.getLogger(__name__)

POLL_SECONDS = 1.0
_GROUP = "wakeups"


@cache
def _channel_layer(url: str) -> Any:
    """Not Channels' default layer, on which every websocket would subscribe, and fail without Redis."""
    # Pub/sub spans Redis's numbered databases, and another server may use the next one.
    prefix = f"stoat:{parse_url(url).get('db', 0)}"
    return RedisPubSubChannelLayer(hosts=[{"address": url, "socket_keepalive": True}], prefix=prefix)


@cache
def _publishing_loop() -> asyncio.AbstractEventLoop:
    """`async_to_sync` would connect anew for each write, and make the writer wait for Redis."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="wakeups", daemon=True).start()
    return loop


def announce(team_id: int, position: int) -> None:
    """Returns at once, whatever state Redis is in."""
    message = {"type": "log.grown", "team": team_id, "position": position}
    asyncio.run_coroutine_threadsafe(_publish(message), _publishing_loop())


def refresh_pages(team_id: int) -> None:
    """Has the team's open pages render again once this transaction commits, for a change with no event."""
    message = {"type": "pages.outdated", "team": team_id}
    transaction.on_commit(lambda: asyncio.run_coroutine_threadsafe(_publish(message), _publishing_loop()))


async def _publish(message: dict[str, Any]) -> None:
    with suppress(RedisError, OSError):
        async with asyncio.timeout(POLL_SECONDS):  # by then the poll has found the event
            await _channel_layer(settings.REDIS_URL).group_send(_GROUP, message)


@dataclass
class LogWatch:
    """What this process knows of one team's log."""

    head: int = 0
    watchers: int = 0
    pages: set[asyncio.Event] = field(default_factory=set)  # each is set by `refresh_pages`
    _grown: asyncio.Event = field(default_factory=asyncio.Event)

    def advance(self, position: int) -> None:
        if position > self.head:
            self.head = position
            self._grown.set()
            self._grown = asyncio.Event()

    def receive(self, message: dict[str, Any]) -> None:
        if "position" in message:
            self.advance(message["position"])
        else:
            for outdated in self.pages:
                outdated.set()

    async def wait_past(self, position: int) -> None:
        while self.head <= position:
            await self._grown.wait()


_watches: dict[int, LogWatch] = {}


@contextmanager
def watching(team_id: int) -> Iterator[LogWatch]:
    watch = _watches.setdefault(team_id, LogWatch())
    watch.watchers += 1
    try:
        yield watch
    finally:
        watch.watchers -= 1
        if not watch.watchers:
            del _watches[team_id]


def parked_count() -> int:
    return sum(watch.watchers for watch in list(_watches.values()))


@asynccontextmanager
async def delivering() -> AsyncIterator[None]:
    """Keeps every watch current, on one Redis connection and one query a second for the whole process."""
    tasks = [asyncio.create_task(_listen()), asyncio.create_task(_poll())]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


async def _listen() -> None:
    layer = _channel_layer(settings.REDIS_URL)
    while True:
        try:
            channel = await layer.new_channel()
            await layer.group_add(_GROUP, channel)
            while True:  # from here on, the layer reconnects by itself
                message = await layer.receive(channel)
                if watch := _watches.get(message["team"]):
                    watch.receive(message)
        except (RedisError, OSError):
            await asyncio.sleep(POLL_SECONDS)  # `_poll` covers the gap
        finally:
            await layer.flush()


def _read_heads(team_ids: list[int]) -> list[tuple[int, int]]:
    return list(LogHead.objects.filter(team_id__in=team_ids).values_list("team_id", "position"))


async def _poll() -> None:
    while True:
        await asyncio.sleep(POLL_SECONDS)
        if not _watches:
            continue
        known = {team_id: (watch, watch.head) for team_id, watch in _watches.items()}
        try:
            for team_id, position in await in_thread(_read_heads, list(known)):
                watch, head = known[team_id]
                if position < head:  # the database was restored; subscribers would poll in a busy loop
                    watch.head = position
                watch.advance(position)
        except (db.Error, Unavailable) as error:
            logger.warning("Could not read the log heads: %s", error)
