"""Following a team's log without holding a thread or a database connection."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context
from dataclasses import dataclass, replace

from django.utils import timezone

from streams.concurrency.fair_share import Caller, current_caller, metered, usage_of
from streams.concurrency.threads import in_thread
from streams.log.feed import EventFilter, Feed, LogPage, read_page
from streams.log.wakeups import LogWatch, watching
from streams.tenancy.principal import Principal

# Authenticates the caller again, and raises if their access has ended.
Identify = Callable[[], Principal]


@dataclass(eq=False, slots=True)
class Subscription:
    principal: Principal
    identify: Identify
    interest: EventFilter
    cursor: int  # every event up to this position has been delivered or skipped
    watch: LogWatch
    is_caught_up: bool  # a subscriber that is behind reads by itself, and is charged for it

    async def next_feed(self) -> Feed:
        """The next events of interest, once and in order.

        A page is read only when it is asked for, so a slow reader costs one page of memory.
        """
        while True:
            page = await self._next_page()
            feed = await self._feed_of(page)
            if feed.events:
                return feed

    def needs_waking(self, page: LogPage) -> bool:
        return not self._is_access_current(page) or page.batch.may_interest(self.interest)

    async def _next_page(self) -> LogPage:
        if self.is_caught_up:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._seconds_left()):
                    return await _park(self)
        return await in_thread(read_page, self.principal.team_id, self.cursor)

    async def _feed_of(self, page: LogPage) -> Feed:
        if not self._is_access_current(page) or (self._seconds_left() or 1) < 0:
            self.principal = replace(await in_thread(self.identify), as_of=page.head)
        for payload in page.administrative:
            if name := payload.new_names().get(self.interest.repository or ""):
                self.interest = replace(self.interest, repository=name)
        self.watch.advance(page.head)
        self.cursor, self.is_caught_up = page.cursor, page.cursor == page.head
        with metered():
            return Feed(events=list(page.batch.shown_to(self.principal, self.interest)), cursor=page.cursor)

    def _is_access_current(self, page: LogPage) -> bool:
        return (page.last_administrative or 0) <= self.principal.as_of <= page.head

    def _seconds_left(self) -> float | None:
        expires_at = self.principal.expires_at
        return (expires_at - timezone.now()).total_seconds() if expires_at else None


@contextmanager
def subscribed(
    principal: Principal, identify: Identify, after: int, interest: EventFilter
) -> Iterator[Subscription]:
    with watching(principal.team_id) as watch:
        # Most long polls begin like this, beside others that keep the watch current.
        is_at_head = watch.head > 0 and after == principal.as_of
        yield Subscription(principal, identify, interest, after, watch, is_caught_up=is_at_head)


class CursorGroup:
    """A team's subscribers at the same cursor. One read serves them all, and wakes those that need it."""

    def __init__(self, team_id: int, cursor: int, watch: LogWatch) -> None:
        self.members: dict[Subscription, asyncio.Future[LogPage]] = {}
        # In no request's context, since it outlives the request that began it.
        self.reader = asyncio.create_task(self._read(team_id, cursor, watch), context=Context())

    async def _read(self, team_id: int, cursor: int, watch: LogWatch) -> None:
        await watch.wait_past(cursor)
        current_caller.set(Caller(usage_of(team_id)))
        del _groups[team_id, cursor]  # later subscribers start a new group
        try:
            page = await in_thread(read_page, team_id, cursor)
            watch.advance(page.head)
            self._deliver(page)
        except Exception as error:  # raised again in each member's request
            for _, woken in self._still_parked():
                woken.set_exception(error)

    def _deliver(self, page: LogPage) -> None:
        for member, woken in self._still_parked():
            if member.needs_waking(page):
                woken.set_result(page)
            else:
                member.cursor = page.cursor
                _join(member, woken)

    def _still_parked(self) -> list[tuple[Subscription, asyncio.Future[LogPage]]]:
        return [(member, woken) for member, woken in self.members.items() if not woken.done()]


_groups: dict[tuple[int, int], CursorGroup] = {}


def _join(member: Subscription, woken: asyncio.Future[LogPage]) -> None:
    key = (member.principal.team_id, member.cursor)
    if key not in _groups:
        _groups[key] = CursorGroup(*key, member.watch)
    _groups[key].members[member] = woken


def _leave(member: Subscription) -> None:
    key = (member.principal.team_id, member.cursor)
    group = _groups.get(key)
    if group and group.members.pop(member, None) and not group.members:
        del _groups[key]
        group.reader.cancel()


async def _park(member: Subscription) -> LogPage:
    woken: asyncio.Future[LogPage] = asyncio.get_running_loop().create_future()
    _join(member, woken)
    try:
        return await woken
    finally:
        _leave(member)
