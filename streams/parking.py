"""Calling an operation from async code, and parking for as long as it asks to wait."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from streams.feed import Feed
from streams.lulls import lulls
from streams.principal import Principal
from streams.registry import Operation, Parked, database_or_refusal
from streams.subscriptions import Identify, subscribed
from streams.threads import in_thread, turns_of


async def call_and_wait(
    operation: Operation, principal: Principal, identify: Identify, raw: Mapping[str, Any]
) -> BaseModel:
    started = asyncio.get_running_loop().time()
    if operation.waits and raw.get("after") is not None:  # with a cursor, a delay loses nothing
        await lulls.wait()
    async with turns_of(principal.team_id):
        outcome = await in_thread(operation.start, principal, raw)
    return await wait_out(outcome, started, operation, principal, identify, raw)


async def wait_out(
    outcome: BaseModel | Parked[Any],
    started: float,
    operation: Operation,
    principal: Principal,
    identify: Identify,
    raw: Mapping[str, Any],
) -> BaseModel:
    """The result of an operation that was started at this time of the event loop."""
    while isinstance(outcome, Parked):
        feed = await _next_feed(principal, identify, outcome, deadline=started + outcome.seconds)
        if outcome.answer:
            outcome = outcome.answer(feed)
        elif feed.events:
            async with turns_of(principal.team_id):
                outcome = await in_thread(lambda: operation.start(identify(), raw))
        else:
            outcome = outcome.result
    return outcome


async def _next_feed(principal: Principal, identify: Identify, parked: Parked[Any], deadline: float) -> Feed:
    """The first events of interest or, at the deadline, none."""
    if asyncio.get_running_loop().time() >= deadline:
        return Feed(events=[], cursor=parked.after)
    with subscribed(principal, identify, parked.after, parked.interest) as subscription:
        with database_or_refusal(), suppress(TimeoutError):
            async with asyncio.timeout_at(deadline):
                return await subscription.next_feed()
        return Feed(events=[], cursor=subscription.cursor)
