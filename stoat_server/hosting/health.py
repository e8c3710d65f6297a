"""/healthz and /readyz. They are served on the event loop, so they answer when every thread is stuck."""

import asyncio
import time
from functools import lru_cache

from django import db
from django.db import transaction
from starlette.requests import Request
from starlette.responses import JSONResponse

from streams.concurrency.threads import in_thread
from streams.redis import try_redis
from streams.refusals import Unavailable

# The series outgrows `work_mem`, so Postgres writes a temporary file of about 100 kB. That needs free space
# on its disk, and unlike a temporary table it leaves nothing in the catalog or the write-ahead log.
_WRITE_PROBE = "SELECT count(*), current_setting('transaction_read_only') FROM generate_series(1, 8000)"


async def alive(request: Request) -> JSONResponse:
    return JSONResponse({"alive": True})


async def ready(request: Request) -> JSONResponse:
    """Only the database decides: without Redis, requests are still served."""
    try:
        database = await in_thread(_database_takes_writes, int(time.monotonic()))
    except Unavailable:
        database = False
    redis = bool(await asyncio.to_thread(try_redis, lambda redis: redis.ping()))
    return JSONResponse({"ready": database, "database": database, "redis": redis}, 200 if database else 503)


@lru_cache(maxsize=1)
def _database_takes_writes(second: int) -> bool:
    """Tried once a second at most, since anyone may ask."""
    try:
        with transaction.atomic(), db.connection.cursor() as cursor:
            cursor.execute("SET LOCAL work_mem = '64kB'")
            cursor.execute(_WRITE_PROBE)
            [(_, read_only)] = cursor.fetchall()
    except db.Error:
        return False
    return bool(read_only == "off")
