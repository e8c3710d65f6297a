"""Shares one web process between teams, by the CPU time that their requests were measured to use.

Threads share one interpreter, so a request slows every other that runs beside it. Limiting a team's threads
is therefore not enough: a team that uses much must also stay out of the others' way.
"""

import asyncio
import math
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache

from django.conf import settings

from streams.refusals import TooManyRequests
from streams.tenancy.principal import Principal

# The part of a core that a team may use freely while other teams are active.
FAIR_LOAD = 0.2
# A request that takes more CPU than this cannot slip in between others, so its caller pauses afterwards.
COSTLY_SECONDS = 0.02
MAX_BUFFERED_BYTES = 32 * 2**20

_AVERAGING_SECONDS = 2
_ACTIVE_SECONDS = 30
_MAX_ELAPSED_PER_CPU = 3
_RETRY_SECONDS = 0.05
# A request that has run for longer is costly or is waiting for a lock, and nobody gives way to it.
_GIVE_WAY_SECONDS = 0.25


@dataclass(eq=False, slots=True)
class TeamUsage:
    """A team's recent use of this process."""

    load: float = 0.0  # in cores: a moving average, as of `measured_at`
    measured_at: float = 0.0
    paid_until: float = 0.0  # when its costly requests so far will have averaged out at FAIR_LOAD

    def load_at(self, now: float) -> float:
        return self.load * math.exp((self.measured_at - now) / _AVERAGING_SECONDS)


@dataclass(eq=False, slots=True)
class Caller:
    """A token or a login. Until a request has shown whose it is, it counts as a team of its own."""

    team: TeamUsage = field(default_factory=TeamUsage)
    connections: int = 0
    buffered_bytes: int = 0
    last_started: float = 0.0
    paused_until: float = 0.0


@dataclass(eq=False, slots=True)
class _Turn:
    caller: Caller
    granted: asyncio.Event = field(default_factory=asyncio.Event)
    started: float = 0.0


class Scheduler:
    """Decides which waiting request gets a thread next.

    A team has at most half the threads. While other teams are active, one over FAIR_LOAD has a single
    thread, and starts a request only when no lighter team has one running.
    """

    def __init__(self) -> None:
        self._waiting: list[_Turn] = []
        self._running: set[_Turn] = set()
        self._retry: asyncio.TimerHandle | None = None
        self._last_active: TeamUsage | None = None
        self._last_active_at = self._previous_active_at = -math.inf

    def note_active(self, team: TeamUsage) -> None:
        if team is not self._last_active:
            self._last_active, self._previous_active_at = team, self._last_active_at
        self._last_active_at = time.monotonic()

    def charge(self, caller: Caller, cpu_seconds: float, elapsed: float) -> None:
        team, now = caller.team, time.monotonic()
        # Time in Postgres or on a crowded processor counts too, but not a long wait for a lock.
        cost = min(elapsed, _MAX_ELAPSED_PER_CPU * cpu_seconds)
        team.load, team.measured_at = team.load_at(now) + cost / _AVERAGING_SECONDS, now
        if cpu_seconds > COSTLY_SECONDS and self._others_are_active(team, now):
            pause = (cost - COSTLY_SECONDS) / FAIR_LOAD
            team.paid_until = max(team.paid_until, now - _AVERAGING_SECONDS) + pause
            caller.paused_until = team.paid_until

    @asynccontextmanager
    async def turn(self, caller: Caller) -> AsyncIterator[None]:
        turn = _Turn(caller)
        self._waiting.append(turn)
        try:
            self._dispatch()
            await turn.granted.wait()
            yield
        finally:
            if turn.granted.is_set():
                self._running.remove(turn)
            else:
                self._waiting.remove(turn)
            self._dispatch()

    def _dispatch(self) -> None:
        now = time.monotonic()
        threads = Counter(turn.caller.team for turn in self._running)
        # A team's callers take turns, so that one of them cannot starve its teammates.
        for turn in sorted(self._waiting, key=lambda turn: turn.caller.last_started):
            if self._may_start(turn.caller, threads[turn.caller.team], now):
                threads[turn.caller.team] += 1
                turn.started = turn.caller.last_started = now
                self._waiting.remove(turn)
                self._running.add(turn)
                turn.granted.set()
        if self._retry:
            self._retry.cancel()
        if self._waiting:  # a pause ends, and a load falls, without any request ending
            self._retry = asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._dispatch)

    def _may_start(self, caller: Caller, threads: int, now: float) -> bool:
        if threads >= settings.REQUEST_THREADS // 2 or now < caller.paused_until:
            return False
        load = caller.team.load_at(now)
        if load <= FAIR_LOAD or not self._others_are_active(caller.team, now):
            return True
        just_started = (turn for turn in self._running if now - turn.started < _GIVE_WAY_SECONDS)
        return threads == 0 and all(turn.caller.team.load_at(now) >= load for turn in just_started)

    def _others_are_active(self, team: TeamUsage, now: float) -> bool:
        latest = self._previous_active_at if team is self._last_active else self._last_active_at
        return now - latest < _ACTIVE_SECONDS


scheduler = Scheduler()
# None for a request with no token or login, and for the server's own work. Those do not queue.
current_caller: ContextVar[Caller | None] = ContextVar("current_caller", default=None)


@cache
def usage_of(team_id: int) -> TeamUsage:
    return TeamUsage()


def bill_to(principal: Principal) -> None:
    """Makes this request, and its caller's later ones, count against the principal's team."""
    if caller := current_caller.get():
        caller.team = usage_of(principal.team_id)
        scheduler.note_active(caller.team)


@asynccontextmanager
async def caller_turn() -> AsyncIterator[None]:
    """Waits until the current caller may use a thread."""
    caller = current_caller.get()
    if caller is None:
        yield
        return
    async with scheduler.turn(caller):
        require_buffer_space()
        yield


@contextmanager
def metered() -> Iterator[None]:
    """Charges the current caller for this thread's CPU time. The block must not await."""
    cpu_before, started = time.thread_time(), time.monotonic()
    try:
        yield
    finally:
        if caller := current_caller.get():
            scheduler.charge(caller, time.thread_time() - cpu_before, time.monotonic() - started)


@contextmanager
def buffering(size: int) -> Iterator[None]:
    """Counts bytes that are held in memory for the current caller."""
    caller = current_caller.get() or Caller()
    caller.buffered_bytes += size
    try:
        yield
    finally:
        caller.buffered_bytes -= size


def require_buffer_space() -> None:
    caller = current_caller.get()
    if caller and caller.buffered_bytes > MAX_BUFFERED_BYTES:
        raise TooManyRequests(
            f"Over {MAX_BUFFERED_BYTES // 2**20} MB are waiting on this token's connections. "
            "Read their answers, or close them.",
            retry_after=1,
        )
