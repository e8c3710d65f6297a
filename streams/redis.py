"""Calling Redis in a way that tolerates an outage, which delays work but loses no data."""

import logging
import time
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from django.conf import settings
from kombu.exceptions import OperationalError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

logger = logging.getLogger(__name__)

_Result = TypeVar("_Result")
_TIMEOUT_SECONDS = 0.5
_BACK_OFF_SECONDS = 2
_retry_at: dict[str, float] = {}  # by URL, like the clients


@cache
def _client(url: str) -> Redis:
    return Redis.from_url(
        url,
        socket_timeout=_TIMEOUT_SECONDS,
        socket_connect_timeout=_TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), 1),  # once, for a connection that died while idle
    )


def try_redis(use: Callable[[Redis], _Result]) -> _Result | None:
    """Returns None if Redis does not answer, and then skips it for a moment so that requests stay quick."""
    url = settings.REDIS_URL
    if time.monotonic() < _retry_at.get(url, 0):
        return None
    try:
        return use(_client(url))
    except (RedisError, OperationalError) as error:
        _retry_at[url] = time.monotonic() + _BACK_OFF_SECONDS
        logger.warning("Redis is not answering: %s", error)
        return None
