"""Ways of calling the server, and what they measure."""

import asyncio
import statistics
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from itertools import cycle, islice

from benchmarks.load.calls import Agent


@dataclass
class Sample:
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)
    statuses: Counter[int] = field(default_factory=Counter)

    def add(self, status: int, since: float) -> None:
        self.latencies.append((time.monotonic() - since) * 1000)
        self.statuses[status] += 1

    def percentile(self, rank: int) -> float:
        return statistics.quantiles(self.latencies, n=100)[rank - 1]

    @property
    def errors(self) -> int:
        return self.statuses.total() - self.statuses[200]

    @property
    def rate(self) -> float:
        return self.statuses[200] / self.seconds


async def fill(agents: list[Agent], memories_each: int) -> None:
    few_at_once = asyncio.Semaphore(4)

    async def record(agent: Agent) -> None:
        async with few_at_once:
            with closing(agent.connect()) as connection:
                for _ in range(memories_each):
                    assert await agent.record(connection) == 200

    await asyncio.gather(*map(record, agents))


async def one_at_a_time(agents: list[Agent], calls: int) -> Sample:
    sample, started = Sample(), time.monotonic()
    connections = [(agent, agent.connect()) for agent in agents]
    for agent, connection in islice(cycle(connections), calls):
        since = time.monotonic()
        sample.add(await agent.act(connection), since)
    for _, connection in connections:
        connection.close()
    sample.seconds = time.monotonic() - started
    return sample


async def paced(agents: list[Agent], pause: float, seconds: float) -> Sample:
    """Each agent calls once in every `pause`, at a random moment of it.

    Latency counts from when the call was due, so that a slow server cannot hide by slowing its callers.
    """
    sample, started = Sample(), time.monotonic()

    async def work(agent: Agent) -> None:
        with closing(agent.connect()) as connection:
            for turn in range(round(seconds / pause)):
                due = started + (turn + agent.dice.random()) * pause
                await asyncio.sleep(due - time.monotonic())
                sample.add(await agent.act(connection), due)

    await asyncio.gather(*map(work, agents))
    sample.seconds = time.monotonic() - started
    return sample
