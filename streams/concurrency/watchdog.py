"""Notices a frozen Postgres, which keeps its connections open and never answers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import psycopg
from django.db import connection

from streams.refusals import DatabaseUnavailable

_CHECK_EVERY_SECONDS = 1
_PING_TIMEOUT_SECONDS = 3

_check: asyncio.Task[bool] | None = None


@asynccontextmanager
async def database_watchdog() -> AsyncIterator[None]:
    """Refuses if the block is slow and Postgres does not answer a ping. A slow query alone is left to run."""
    deadline = asyncio.timeout(None)
    watcher = asyncio.create_task(_expire_when_frozen(deadline))
    try:
        async with deadline:
            yield
    except TimeoutError:
        if not deadline.expired():
            raise
        raise DatabaseUnavailable from None
    finally:
        watcher.cancel()


async def _expire_when_frozen(deadline: asyncio.Timeout) -> None:
    global _check
    await asyncio.sleep(_CHECK_EVERY_SECONDS)
    while True:
        if _check is None or _check.done():  # all slow requests share one
            _check = asyncio.create_task(_is_frozen())
        if await asyncio.shield(_check):
            deadline.reschedule(0)
            return


async def _is_frozen() -> bool:
    ping = asyncio.create_task(_ping())
    answered, _ = await asyncio.wait([ping], timeout=_PING_TIMEOUT_SECONDS)
    if answered:
        await asyncio.sleep(_CHECK_EVERY_SECONDS)
    ping.cancel()
    return not answered


async def _ping() -> None:
    parameters = connection.get_connection_params()
    parameters.update(cursor_factory=None, connect_timeout=10)
    with suppress(psycopg.Error):  # an error shows that it is not frozen
        async with await psycopg.AsyncConnection.connect(**parameters, autocommit=True) as direct:
            await direct.execute("SELECT")  # a pooler accepts connections by itself
