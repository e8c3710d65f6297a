"""Long polling: an operation that returns `Parked` waits on the event loop, with no thread or connection."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from streams.concurrency.threads import in_thread
from streams.live.subscriptions import Identify, subscribed
from streams.log.feed import Feed
from streams.operations.arguments import Arguments
from streams.operations.registry import Operation, Parked, database_or_refusal
from streams.tenancy.principal import Principal


@dataclass
class Call:
    """One call of an operation, over REST or MCP: `start` it in a thread, then await its `result`."""

    operation: Operation
    principal: Principal
    identify: Identify
    arguments: Arguments
    started: float = field(default_factory=time.monotonic)
    outcome: BaseModel | Parked[Any] = field(init=False)

    def start(self) -> "Call":
        self.outcome = self.operation.run(self.principal, self.arguments)
        return self

    async def result(self) -> BaseModel:
        while isinstance(self.outcome, Parked):
            parked = self.outcome
            feed = await self._wait_for_events(parked)
            if parked.answer:
                self.outcome = parked.answer(feed)
            elif feed.events:
                await in_thread(self._start_again)
            else:
                self.outcome = parked.result
        return self.outcome

    def _start_again(self) -> None:
        self.principal = self.identify()
        self.start()

    async def _wait_for_events(self, parked: Parked[Any]) -> Feed:
        """The first events of interest or, when the time is up, none."""
        seconds_left = self.started + parked.seconds - time.monotonic()
        if seconds_left <= 0:
            return Feed(events=[], cursor=parked.after)
        with subscribed(self.principal, self.identify, parked.after, parked.interest) as subscription:
            with database_or_refusal(), suppress(TimeoutError):
                async with asyncio.timeout(seconds_left):
                    return await subscription.next_feed()
            return Feed(events=[], cursor=subscription.cursor)
