"""The benchmark's phases, printed as they end."""

import asyncio
import json
import random
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing, suppress

from benchmarks.scratch_cluster import make_team, scratch_cluster

# isort: split
import psutil

from benchmarks.load import neighbours, traffic
from benchmarks.load.calls import Agent
from benchmarks.load.subscribers import parked
from benchmarks.load.traffic import Sample
from stoat_server.management.commands.web import allow_many_sockets
from tests.support.cluster import Cluster

AGENTS_A_TEAM = 10
PAUSE_SECONDS = 4
MAX_SLOWDOWN = 8


def run(options: Namespace) -> bool:
    allow_many_sockets()
    with scratch_cluster(options.webs, workers=1) as cluster:
        agents = [
            Agent(
                team,
                token,
                f"github.com/acme/service-{number % options.repositories}",
                cluster.ports[number % options.webs],
                random.Random(f"{team} {number}"),
            )
            for team in range(options.teams)
            for number, token in enumerate(make_team(f"team-{team}", AGENTS_A_TEAM)[1])
        ]
        return asyncio.run(_measure(cluster, agents, options))


async def _measure(cluster: Cluster, agents: list[Agent], options: Namespace) -> bool:
    await traffic.fill(agents, options.memories // AGENTS_A_TEAM)
    await _wait_for_embeddings(agents[::AGENTS_A_TEAM])
    await traffic.one_at_a_time(agents, len(agents))  # to warm up
    unloaded = await traffic.one_at_a_time(agents, 3 * len(agents))
    median = unloaded.percentile(50)
    print(
        "| Phase | Calls/s | Median ms | p95 ms | p95 / unloaded median | Errors |\n|---|---|---|---|---|---|"
    )
    _row("Unloaded, one call at a time", unloaded, median)
    notes = [f"Before subscribers: {_megabytes(cluster)}"]
    with parked(agents, options.subscribers) as subscribers:
        while subscribers.started.value < options.subscribers:
            await asyncio.sleep(1)
        watching = asyncio.create_task(_watch_memory(cluster, notes, options.minutes * 60 / 5))
        used = _cpu_seconds(cluster)
        steady = await traffic.paced(agents, PAUSE_SECONDS, options.minutes * 60)
        cores = {name: (spent - used[name]) / steady.seconds for name, spent in _cpu_seconds(cluster).items()}
        watching.cancel()
        _row(f"{len(agents)} agents, {options.subscribers:,} subscribers", steady, median)
        failures = steady.errors + subscribers.errors.value
        notes += [
            f"At the end: {_megabytes(cluster)}",
            f"Cores in use: {', '.join(f'{name} {share:.2f}' for name, share in cores.items())}",
            f"Subscribers: {subscribers.events.value:,} events, {subscribers.errors.value} errors",
        ]
        if not options.short:
            await _saturate(agents, options.step_seconds, median)
    print("", *notes, sep="\n")
    on_first_web = [agent for agent in agents if agent.port == cluster.ports[0]]
    flooders, other = [agent for agent in on_first_web if agent.team == 0], on_first_web[-1]
    await _wait_for_embeddings(agents[::AGENTS_A_TEAM])
    targets = [
        not failures and steady.percentile(95) <= MAX_SLOWDOWN * median,
        await neighbours.floods(flooders, other, options.step_seconds),
        await neighbours.unread_pages(flooders[0], psutil.Process(cluster.webs[0].pid)),
    ]
    return all(targets)


async def _saturate(agents: list[Agent], seconds: float, median: float) -> None:
    """Faster and faster, until calls queue for a second."""
    for faster in (1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32):
        sample = await traffic.paced(agents, PAUSE_SECONDS / faster, seconds)
        _row(f"{faster} times as many calls", sample, median)
        if sample.percentile(95) > 1000:
            return


def _row(phase: str, sample: Sample, median: float) -> None:
    p50, p95 = sample.percentile(50), sample.percentile(95)
    print(
        f"| {phase} | {sample.rate:.0f} | {p50:.1f} | {p95:.1f} | {p95 / median:.1f} | {sample.errors} |",
        flush=True,
    )


async def _wait_for_embeddings(agents: list[Agent]) -> None:
    for agent in agents:
        with closing(agent.connect()) as connection:
            while True:
                status = json.loads((await connection.call("status", {}))[1])
                if status["semantic"] and not status["pending_embeddings"]:
                    break
                await asyncio.sleep(0.5)


def _processes(cluster: Cluster) -> dict[str, list[psutil.Process]]:
    postgres = psutil.Process(cluster.services.postgres.process.pid)
    return {
        "web": [psutil.Process(web.pid) for web in cluster.webs],
        "worker": [psutil.Process(worker.pid) for worker in cluster.workers],
        "Postgres": [postgres, *postgres.children()],
        "Redis": [psutil.Process(cluster.services.redis.process.pid)],
    }


def _totals(cluster: Cluster, measure: Callable[[psutil.Process], float]) -> dict[str, float]:
    totals = {}
    for name, processes in _processes(cluster).items():
        totals[name] = 0.0
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                totals[name] += measure(process)
    return totals


def _cpu_seconds(cluster: Cluster) -> dict[str, float]:
    return _totals(cluster, lambda process: sum(process.cpu_times()[:4]))  # with children that have ended


def _megabytes(cluster: Cluster) -> str:
    """Pages that processes share, such as Postgres's buffers, are counted once."""
    sizes = _totals(cluster, lambda process: process.memory_full_info().pss / 1e6)
    return ", ".join(f"{name} {size:.0f} MB" for name, size in sizes.items())


async def _watch_memory(cluster: Cluster, notes: list[str], every: float) -> None:
    started = time.monotonic()
    while True:
        minutes = (time.monotonic() - started) / 60
        notes.append(f"After {minutes:.1f} minutes: {await asyncio.to_thread(_megabytes, cluster)}")
        await asyncio.sleep(every)
