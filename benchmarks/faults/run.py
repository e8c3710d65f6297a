"""One run: agents work, faults strike, the server comes to rest, and the evidence is gathered."""

import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Event

from benchmarks.scratch_cluster import make_team, scratch_cluster

# isort: split
from django.db import connection

from benchmarks.faults import agents
from benchmarks.faults.caller import PATIENCE_SECONDS, Caller, TeamRun
from benchmarks.faults.evidence import Evidence, TeamEvidence
from benchmarks.faults.injection import Faults
from benchmarks.faults.stored import last_public_position, read_stored
from tests.support.cluster import Cluster
from tests.support.waiting import wait_until


def run(seed: int, team_count: int, fault_count: int, operations: int, plant: bool) -> Evidence:
    with scratch_cluster(webs=2, workers=2, STOAT_RATE_LIMIT="1000000", STOAT_LOG_LEVEL="warning") as cluster:
        teams = _make_teams(cluster, team_count)
        witnesses = [Caller(team, "witness", seed) for team in teams]
        for witness in witnesses:
            agents.set_up(witness)
        faults = Faults(cluster, witnesses, dice := random.Random(seed))
        if plant:
            faults.plant_lost_writes()
        with _Crowd(teams, seed) as crowd:
            struck: Counter[str] = Counter()
            for number, kind in enumerate(_schedule(list(faults.kinds), fault_count, dice), start=1):
                crowd.work_until(operations * number // (fault_count + 1), faults.revive)
                print(f"{number:>4}  after {crowd.answered:>7,} operations: {kind}", flush=True)
                faults.kinds[kind]()
                struck[kind] += 1
            crowd.work_until(operations, faults.revive)
            crowd.finish_work(faults.revive)
            _come_to_rest(witnesses, faults, cluster)
        print(
            f"{struck.total()} faults, {crowd.answered:,} operations answered, {crowd.retried:,} sent again"
        )
        return Evidence(teams={t.slug: TeamEvidence(told=t.told, stored=read_stored(t.id)) for t in teams})


def _make_teams(cluster: Cluster, count: int) -> list[TeamRun]:
    slugs = [f"team{number}x" for number in range(count)]
    agents_each = len(agents.WORKERS) + len(agents.SUBSCRIBERS) + 1
    teams = [
        TeamRun(
            slug, *make_team(slug, agents_each), [other for other in slugs if other != slug], cluster.ports
        )
        for slug in slugs
    ]
    connection.close()  # it would not survive the faults
    return teams


def _schedule(kinds: list[str], count: int, dice: random.Random) -> list[str]:
    """Every kind once before any comes again."""
    rounds = (dice.sample(kinds, len(kinds)) for _ in range(count))
    return [kind for shuffled in rounds for kind in shuffled][:count]


class _Crowd:
    """Every agent of every team, each on a thread."""

    def __init__(self, teams: list[TeamRun], seed: int) -> None:
        self._teams = teams
        self._threads = ThreadPoolExecutor(len(teams) * (len(agents.WORKERS) + len(agents.SUBSCRIBERS)))
        self._workers: dict[Future[None], Caller] = {}
        self._subscribers = []
        for team in teams:
            for name, step in agents.WORKERS.items():
                agent = Caller(team, name, seed)
                self._workers[self._threads.submit(_repeat, step, agent, team.stop_working)] = agent
            for name, step in agents.SUBSCRIBERS.items():
                agent = Caller(team, name, seed)
                self._subscribers.append(self._threads.submit(_repeat, step, agent, team.stop_listening))

    @property
    def answered(self) -> int:
        return sum(agent.answered for agent in self._workers.values())

    @property
    def retried(self) -> int:
        return sum(agent.retried for agent in self._workers.values())

    def work_until(self, operations: int, meanwhile: Callable[[], None]) -> None:
        while self.answered < operations:
            meanwhile()
            for ended in wait([*self._workers, *self._subscribers], timeout=0.1).done:
                ended.result()

    def finish_work(self, meanwhile: Callable[[], None]) -> None:
        for team in self._teams:
            team.stop_working.set()
        while wait(self._workers, timeout=0.1).not_done:
            meanwhile()
        for ended in self._workers:
            ended.result()

    def __enter__(self) -> "_Crowd":
        return self

    def __exit__(self, *_: object) -> None:
        for team in self._teams:
            team.stop_working.set()
            team.stop_listening.set()
        self._threads.shutdown()


def _repeat(step: Callable[[Caller], object], agent: Caller, stop: Event) -> None:
    while not stop.is_set():
        step(agent)


def _come_to_rest(witnesses: list[Caller], faults: Faults, cluster: Cluster) -> None:
    """What has not caught up by a deadline is left for the checker to name."""

    def has_caught_up(witness: Caller) -> bool:
        faults.revive()
        status = witness.call("status") or {}
        time.sleep(0.2)
        return status["semantic"] and not status["pending_embeddings"] and not status["pending_checks"]

    def has_heard_everything(team: TeamRun) -> bool:
        last = last_public_position(team.id)
        return all(heard and heard[-1].position >= last for heard in team.told.feeds.values())

    with suppress(TimeoutError):
        wait_until(lambda: all(map(has_caught_up, witnesses)), seconds=PATIENCE_SECONDS)
    for child in (cluster.scheduler, *cluster.workers):  # so that no lapsing lease adds an event
        child.stop()
    with suppress(TimeoutError):
        wait_until(lambda: all(has_heard_everything(witness.team) for witness in witnesses), seconds=30)
