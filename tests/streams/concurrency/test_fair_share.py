import asyncio
import time
from contextlib import AsyncExitStack

import pytest

from streams.concurrency.fair_share import Caller, Scheduler, TeamUsage


@pytest.fixture(autouse=True)
def stopped_clock(monkeypatch):
    """No load falls and no pause ends, however slowly the test runs."""
    now = time.monotonic()
    monkeypatch.setattr(time, "monotonic", lambda: now)


def started(scheduler, *callers):
    """Which of these requests get a thread, when they arrive in this order and none ends."""

    async def request(caller, running):
        async with scheduler.turn(caller):
            running.append(caller)
            await asyncio.Event().wait()

    async def arrive():
        running = []
        async with AsyncExitStack() as requests:
            for caller in callers:
                requests.callback(asyncio.create_task(request(caller, running)).cancel)
                await asyncio.sleep(0)
            return list(running)

    return asyncio.run(arrive())


def flooder(scheduler):
    caller = Caller()
    scheduler.note_active(caller.team)
    for _ in range(200):
        scheduler.charge(caller, 0.005, elapsed=0.01)
    return caller


def test_a_busy_team_keeps_half_the_threads_while_it_is_alone(settings):
    scheduler = Scheduler()
    busy = flooder(scheduler)
    scheduler.charge(busy, 5, elapsed=5)

    assert started(scheduler, *[busy] * 10) == [busy] * (settings.REQUEST_THREADS // 2)


def test_beside_others_a_busy_team_has_one_thread_and_gives_way():
    scheduler, quiet = Scheduler(), Caller()
    scheduler.note_active(quiet.team)
    busy = flooder(scheduler)

    assert started(scheduler, busy, busy, quiet, quiet) == [busy, quiet, quiet]
    assert started(scheduler, quiet, busy) == [quiet]


def test_costly_requests_pause_their_caller_and_not_its_teammates():
    scheduler, costly = Scheduler(), Caller()
    teammate = Caller(costly.team)
    scheduler.note_active(TeamUsage())

    scheduler.charge(costly, 0.25, elapsed=0.25)
    assert started(scheduler, costly) == [costly]
    scheduler.charge(costly, 0.25, elapsed=0.25)
    assert started(scheduler, costly, teammate) == [teammate]
