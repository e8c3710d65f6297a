"""Requests a minute per token, counted in Redis so that the limit holds across processes."""

import math
import time
from functools import cache, partial

from django.conf import settings
from limits import RateLimitItemPerMinute
from limits.storage import RedisStorage
from limits.strategies import FixedWindowRateLimiter
from redis import Redis

from stoat_server.hosting.monitoring.logs import add_log_fields
from streams.redis import try_redis
from streams.refusals import TooManyRequests
from streams.tenancy.principal import Principal


def count_request(principal: Principal) -> None:
    """While Redis is away nothing is counted, and requests are served."""
    add_log_fields(team_id=principal.team_id, token_id=principal.actor.token)
    if not settings.RATE_LIMIT:
        return
    wait = try_redis(partial(_seconds_to_wait, principal))
    if wait:
        raise TooManyRequests(
            f"This token may make {settings.RATE_LIMIT:,} requests a minute. Try again in {wait} seconds.",
            retry_after=wait,
        )


def _seconds_to_wait(principal: Principal, redis: Redis) -> int:
    limiter, limit = _limiter(redis), RateLimitItemPerMinute(settings.RATE_LIMIT)
    if limiter.hit(limit, principal.key):
        return 0
    resets_at = limiter.get_window_stats(limit, principal.key).reset_time
    return max(math.ceil(resets_at - time.time()), 1)


@cache
def _limiter(redis: Redis) -> FixedWindowRateLimiter:
    storage = RedisStorage(settings.REDIS_URL, connection_pool=redis.connection_pool, key_prefix="stoat")
    return FixedWindowRateLimiter(storage)
