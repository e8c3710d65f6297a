"""The parked subscribers, in a process of their own. Half hold a websocket and half a long poll."""

import asyncio
import json
import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from typing import Any

import uvloop
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from benchmarks.load.calls import Agent
from stoat_server.hosting.services.process import LOOPBACK

_PROCESSES = multiprocessing.get_context("spawn")


class Tally:
    def __init__(self) -> None:
        self.started, self.events, self.errors = (_PROCESSES.RawValue("q") for _ in range(3))


@contextmanager
def parked(agents: list[Agent], count: int) -> Iterator[Tally]:
    """Each follows the repository of one of `agents`."""
    tally = Tally()
    process = _PROCESSES.Process(target=_run, args=(agents, count, tally), daemon=True)
    process.start()
    try:
        yield tally
    finally:
        process.kill()


def _run(agents: list[Agent], count: int, tally: Tally) -> None:
    uvloop.run(_subscribe(agents, count, tally))


async def _subscribe(agents: list[Agent], count: int, tally: Tally) -> None:
    ways = cycle([(agent, way) for way in (_listen, _poll) for agent in agents])
    async with asyncio.TaskGroup() as tasks:
        for agent, way in islice(ways, count):
            tasks.create_task(way(agent, tally))
            tally.started.value += 1
            await asyncio.sleep(0.01)


async def _listen(agent: Agent, tally: Tally) -> None:
    address = f"ws://{LOOPBACK}:{agent.port}/ws/events?repository={agent.repository}"
    headers = {"Authorization": f"Bearer {agent.token}"}
    with suppress(OSError, WebSocketException):
        async with connect(address, additional_headers=headers, proxy=None, ping_interval=None) as socket:
            async for _ in socket:
                tally.events.value += 1
    tally.errors.value += 1


async def _poll(agent: Agent, tally: Tally) -> None:
    connection = agent.connect()
    # The first waits differ, as they would among agents that did not all start together.
    arguments: dict[str, Any] = {"repository": agent.repository, "timeout": agent.dice.uniform(10, 50)}
    while (answer := await connection.call("await_memories", arguments))[0] == 200:
        page = json.loads(answer[1])
        tally.events.value += len(page["events"])
        arguments |= {"after": page["cursor"], "timeout": 50}
    tally.errors.value += 1
