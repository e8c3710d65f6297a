"""Running database code from async code."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from channels.db import database_sync_to_async
from django.conf import settings

from streams.concurrency.fair_share import caller_turn, metered
from streams.concurrency.watchdog import database_watchdog

_Result = TypeVar("_Result")

_executor = ThreadPoolExecutor(settings.REQUEST_THREADS, thread_name_prefix="database")


async def in_thread(function: Callable[..., _Result], *arguments: Any) -> _Result:
    """`database_sync_to_async`, in the current caller's turn and at its cost."""
    call = database_sync_to_async(metered()(function), thread_sensitive=False, executor=_executor)
    async with database_watchdog(), caller_turn():
        result: _Result = await call(*arguments)
        return result
