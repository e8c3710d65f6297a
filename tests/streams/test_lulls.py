import asyncio

from streams.lulls import Lulls


async def work(lulls, name, steps, *, gives_way=False):
    if gives_way:
        await lulls.wait()
    with lulls.at_work():
        steps.append(f"+{name}")
        await asyncio.sleep(0.01)
        steps.append(f"-{name}")


def test_what_gives_way_runs_after_the_calls_and_one_at_a_time():
    lulls, steps = Lulls(patience=60), []

    async def burst():
        await asyncio.gather(
            work(lulls, "call", steps),
            work(lulls, "a", steps, gives_way=True),
            work(lulls, "b", steps, gives_way=True),
            work(lulls, "call", steps),
        )

    asyncio.run(burst())

    assert steps == ["+call", "+call", "-call", "-call", "+a", "-a", "+b", "-b"]


def test_a_process_that_is_never_idle_still_serves_its_subscribers():
    lulls, steps = Lulls(patience=0.01), []

    async def beside_a_stuck_call():
        with lulls.at_work():
            await asyncio.gather(*(work(lulls, name, steps, gives_way=True) for name in "ab"))

    asyncio.run(asyncio.wait_for(beside_a_stuck_call(), 10))

    assert sorted(steps) == ["+a", "+b", "-a", "-b"]


def test_a_waiter_that_has_left_is_passed_over():
    lulls, steps = Lulls(patience=60), []

    async def one_leaves():
        with lulls.at_work():
            gone, staying = (asyncio.create_task(work(lulls, name, steps, gives_way=True)) for name in "ab")
            await asyncio.sleep(0)
            gone.cancel()
        await asyncio.wait_for(staying, 10)

    asyncio.run(one_leaves())

    assert steps == ["+b", "-b"]
