"""The faults. Each touches only a process that this run started."""

import os
import random
import signal
import time

import psycopg
import redis
from django.db import connection

from benchmarks.faults import agents, job_errors
from benchmarks.faults.caller import Caller
from benchmarks.faults.stored import embedded_count
from stoat_server.administration.maintenance import access_job, request_rebuild
from stoat_server.hosting.services.process import Child
from streams.tenancy.principal import Principal
from tests.support.cluster import Cluster
from tests.support.freezing import frozen
from tests.support.waiting import wait_until


class Faults:
    def __init__(self, cluster: Cluster, witnesses: list[Caller], dice: random.Random) -> None:
        self._cluster, self._witnesses, self._witness, self._dice = cluster, witnesses, witnesses[0], dice
        job_errors.install(cluster.services.superuser_url)
        self._postgres, self._redis = cluster.services.postgres.process, cluster.services.redis.process
        self.kinds = {
            "kill a web process": lambda: self._kill(dice.choice(cluster.webs)),
            "kill a worker": lambda: self._kill(dice.choice(cluster.workers)),
            "kill the scheduler": lambda: self._kill(cluster.scheduler),
            "restart Postgres": self._postgres.start,
            "crash Postgres": self._crash_postgres,
            "flush Redis": lambda: redis.Redis.from_url(cluster.services.redis_url).flushall(),
            "stop Redis": self._stop_redis,
            "freeze Redis": self._freeze_redis,
            "freeze Postgres": self._freeze_postgres,
            "freeze a web process": lambda: self._freeze_briefly(dice.choice(cluster.webs)),
            "freeze a worker": lambda: self._freeze_briefly(dice.choice(cluster.workers)),
            "fail one team's jobs": self._fail_jobs,
            "rebuild a team, and kill the workers": self._interrupt_rebuild,
        }

    def revive(self) -> None:
        """As a container runtime would."""
        for child in self._cluster.children:
            if not child.pid:
                child.launch()

    def plant_lost_writes(self) -> None:
        """Postgres then acknowledges commits before it has written them, so a crash loses some."""
        with psycopg.connect(self._cluster.services.superuser_url, autocommit=True) as superuser:
            superuser.execute("ALTER SYSTEM SET synchronous_commit = off")
            superuser.execute("ALTER SYSTEM SET wal_writer_delay = '10s'")
            superuser.execute("SELECT pg_reload_conf()")

    def _kill(self, child: Child, number: signal.Signals = signal.SIGKILL) -> None:
        if pid := child.pid:
            os.kill(pid, number)
            wait_until(lambda: not child.pid)

    def _crash_postgres(self) -> None:
        self._kill(self._postgres, signal.SIGQUIT)  # every backend exits at once, with no checkpoint
        time.sleep(self._dice.uniform(0, 3))
        self._postgres.start()

    def _stop_redis(self) -> None:
        self._kill(self._redis)
        self._work_without_redis()
        self._redis.start()

    def _freeze_redis(self) -> None:
        with frozen(self._redis):
            self._work_without_redis()

    def _freeze_postgres(self) -> None:
        """Postgres stays frozen until a web process has said so."""
        self.revive()
        web = self._dice.randrange(len(self._cluster.webs))
        self._cluster.webs[web].wait_until_ready()
        self._witness.attempt("list_plans", {}, web)  # drops a connection that an earlier fault broke
        with frozen(self._postgres):
            status, text = self._witness.attempt("list_plans", {}, web)
        if status != 503 or not text:
            self._witness.team.told.surprises.append("a frozen Postgres did not give a 503")

    def _freeze_briefly(self, child: Child) -> None:
        """It may hold a team's locks, which others then wait for."""
        self.revive()
        with frozen(child):
            time.sleep(self._dice.uniform(0.5, 3))

    def _fail_jobs(self) -> None:
        """They fail until one has, and each other team has had more embedded."""
        self.revive()
        failing, *others = self._dice.sample(self._witnesses, len(self._witnesses))
        with job_errors.failing_jobs(self._cluster.services.superuser_url, failing.team.id) as has_failed:
            wait_until(has_failed, "a job to fail")
            before = {other.team.id: embedded_count(other.team.id) for other in others}
            wait_until(
                lambda: all(embedded_count(team_id) > count for team_id, count in before.items()),
                "the other teams' embeddings",
            )
        connection.close()

    def _interrupt_rebuild(self) -> None:
        self.revive()
        team = self._dice.choice(self._witnesses).team
        operator = Principal.server(team.id)
        job_id = request_rebuild(operator).id
        wait_until(lambda: access_job(operator, job_id).attempts, "the rebuild to begin")
        for worker in self._cluster.workers:
            self._kill(worker)
        self.revive()
        wait_until(lambda: access_job(operator, job_id).finished_at, "the rebuild to end")
        if error := access_job(operator, job_id).error:
            team.told.surprises.append(f"a rebuild failed: {error}")
        connection.close()  # it would not survive the other faults

    def _work_without_redis(self) -> None:
        """Redis stays away until a new memory has been recorded and recalled."""
        self.revive()
        time.sleep(self._dice.uniform(0, 3))
        agents.recall(self._witness, agents.record(self._witness))
