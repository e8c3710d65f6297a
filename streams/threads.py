"""The one way from async code to the database."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import ParamSpec, TypeVar
from weakref import WeakValueDictionary

from django.conf import settings
from django.db import close_old_connections

from streams.lulls import lulls

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

_executor = ThreadPoolExecutor(settings.REQUEST_THREADS, thread_name_prefix="database")
_turns: WeakValueDictionary[object, asyncio.Semaphore] = WeakValueDictionary()


def turns_of(team: object) -> asyncio.Semaphore:
    """One team gets at most half the threads, so that when it floods or is blocked, only it has to queue."""
    return _turns.setdefault(team, asyncio.Semaphore(settings.REQUEST_THREADS // 2))


async def in_thread(
    function: Callable[_Parameters, _Result], *args: _Parameters.args, **kwargs: _Parameters.kwargs
) -> _Result:
    """Runs `function` on a bounded executor, and hands its connection back to the pool afterwards."""

    def run() -> _Result:
        try:
            return function(*args, **kwargs)
        finally:
            close_old_connections()

    with lulls.at_work():
        return await asyncio.get_running_loop().run_in_executor(_executor, copy_context().run, run)
