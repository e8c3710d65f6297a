import asyncio
from unittest.mock import Mock

import pytest
from django.db import OperationalError

from accounts.actions.tokens import revoke_token
from streams import log
from streams.live import subscriptions
from streams.log import wakeups
from streams.log.feed import EVERYTHING, EventBatch, EventFilter, read_page
from streams.refusals import Unauthenticated
from tests.support.sockets import events_socket, next_event
from tests.support.teams import API, WEB
from tests.support.waiting import wait_until


async def next_feed(principal, after, interest=EVERYTHING, identify=None):
    with subscriptions.subscribed(
        principal, identify or (lambda: principal), after, interest
    ) as subscription:
        return await asyncio.wait_for(subscription.next_feed(), 10)


async def until(condition):
    async with asyncio.timeout(10):
        while not condition():
            await asyncio.sleep(0.005)


def titles(feed):
    return [event.data["title"] for event in feed.events]


def test_a_subscriber_who_arrives_during_a_shared_read_gets_a_fresh_page(team, owner, monkeypatch):
    principal, in_thread = owner.principal, subscriptions.in_thread
    owner.record("First")

    async def race():
        has_read, may_end = asyncio.Event(), asyncio.Event()

        async def read_and_linger(*call):
            result = await in_thread(*call)
            has_read.set()
            await may_end.wait()
            return result

        monkeypatch.setattr(subscriptions, "in_thread", read_and_linger)
        with wakeups.watching(team.id) as watch:
            watch.advance(principal.as_of + 1)
            early = asyncio.create_task(next_feed(principal, principal.as_of))
            await has_read.wait()
            owner.record("Second")
            asyncio.get_running_loop().call_soon(may_end.set)
            late = await next_feed(principal, principal.as_of)
            return await early, late

    assert [titles(feed) for feed in asyncio.run(race())] == [["First"], ["First", "Second"]]


def test_one_read_serves_all_who_are_parked_and_wakes_only_those_it_concerns(team, owner, monkeypatch):
    for repository in (API, WEB):
        owner.record("Before", repository=repository)
    principal, reads, shown_to, shown = owner.principal, [], EventBatch.shown_to, []
    monkeypatch.setattr(subscriptions, "read_page", lambda *place: reads.append(place) or read_page(*place))
    monkeypatch.setattr(
        EventBatch, "shown_to", lambda *call: shown.append(call[2].repository) or shown_to(*call)
    )

    async def park_and_write():
        with wakeups.watching(team.id) as watch:
            watch.advance(principal.as_of)
            parked = {
                name: asyncio.gather(
                    *(next_feed(principal, principal.as_of, EventFilter(name)) for _ in range(5))
                )
                for name in (API, WEB)
            }
            await until(lambda: watch.watchers == 11)
            heard = []
            for position, name in enumerate(parked, principal.as_of + 1):
                owner.record(name, repository=name)
                watch.advance(position)
                heard += map(titles, await parked[name])
            return heard

    assert asyncio.run(park_and_write()) == [[API]] * 5 + [[WEB]] * 5
    assert (len(reads), shown) == (2, [API] * 5 + [WEB] * 5)


def test_a_shared_read_that_fails_is_reported_to_each_who_waited_for_it(team, owner, monkeypatch):
    principal = owner.principal
    monkeypatch.setattr(subscriptions, "read_page", Mock(side_effect=OperationalError))

    async def park():
        with wakeups.watching(team.id) as watch:
            watch.advance(principal.as_of + 1)
            parked = [next_feed(principal, principal.as_of) for _ in range(3)]
            return await asyncio.gather(*parked, return_exceptions=True)

    assert [type(error) for error in asyncio.run(park())] == [OperationalError] * 3


def test_the_last_to_stop_waiting_leaves_nothing_behind(team, owner):
    principal = owner.principal

    async def park_and_leave():
        with wakeups.watching(team.id) as watch:
            watch.advance(principal.as_of)
            parked = [asyncio.create_task(next_feed(principal, principal.as_of)) for _ in range(2)]
            await until(lambda: len(asyncio.all_tasks()) > 1 + len(parked))  # with their shared reader
            for task in parked:
                task.cancel()
            await until(lambda: len(asyncio.all_tasks()) == 1)
            return watch.watchers

    assert asyncio.run(park_and_leave()) == 1


@pytest.mark.parametrize("heard_in_time", [True, False])
@pytest.mark.parametrize("from_now", [True, False])
@pytest.mark.parametrize("interest", [EVERYTHING, EventFilter(types=frozenset({"PlanSaved"}))])
def test_a_token_revoked_between_its_admission_and_its_parking_hears_nothing(
    team, heard_in_time, from_now, interest
):
    agent = team.agent()
    admitted = agent.principal
    revoke_token(team.operator, agent.name)
    revoked_at = log.head(team.id)
    after = revoked_at if from_now else admitted.as_of

    async def park():
        with wakeups.watching(team.id) as watch:
            watch.advance(revoked_at if heard_in_time else admitted.as_of)
            asyncio.get_running_loop().call_later(0.05, watch.advance, revoked_at)
            await next_feed(admitted, after, interest, lambda: agent.principal)

    with pytest.raises(Unauthenticated):
        asyncio.run(park())


def test_a_wake_up_for_a_position_that_the_log_lacks_is_forgotten(team, owner):
    with events_socket(owner) as socket, wakeups.watching(team.id) as watch:
        wait_until(lambda: watch.watchers == 2)
        watch.head = 1_000_000
        wait_until(lambda: watch.head == log.head(team.id))

        owner.record("Still delivered")

        assert next_event(socket)["data"]["title"] == "Still delivered"
