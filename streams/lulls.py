"""Work for subscribers gives way to calls.

A write sets off a burst of it, as pages are read and long polls come back. Threads share one interpreter, so
each piece that runs beside a call slows that call by as much as it takes.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Lulls:
    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._working = 0
        self._queue: dict[asyncio.Future[None], None] = {}  # a set that keeps its order

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Around whatever the event loop hands to a thread."""
        self._working += 1
        try:
            yield
        finally:
            self._working -= 1
            if not self._working and (first := next((turn for turn in self._queue if not turn.done()), None)):
                first.set_result(None)

    async def wait(self) -> None:
        """Returns, to one waiter at a time, when no thread is at work; or after `patience` seconds."""
        if not self._working:
            return
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._queue[turn] = None
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._patience):
                    await turn
        finally:
            del self._queue[turn]


lulls = Lulls(patience=0.1)
