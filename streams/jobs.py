"""Background work. What is pending is a row in Postgres; a Celery message only says "look now"."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from celery import current_app
from django.db import transaction
from redis import Redis

from streams.redis import try_redis

logger = logging.getLogger(__name__)

JOBS: dict[str, "Job"] = {}
# How long a queued message keeps others like it out of the queue, in case it is lost.
_QUEUED_SECONDS = 15
# So that no caller waits for a message to be sent.
_courier = ThreadPoolExecutor(1, thread_name_prefix="courier")


@dataclass(frozen=True)
class Job:
    name: str
    pending: Callable[[], bool]
    run_batch: Callable[[int], bool]

    def request(self, team_id: int) -> None:
        """Asks a worker to run the job once the current transaction commits."""
        transaction.on_commit(partial(_courier.submit, self._send, team_id))

    def run(self, team_id: int) -> None:
        """One batch, then the back of the queue, so that one team's backlog does not hold up the rest."""
        try_redis(lambda redis: redis.delete(self._flag(team_id)))
        if self.run_batch(team_id):
            self.request(team_id)

    def _send(self, team_id: int) -> None:
        try:
            try_redis(partial(self._enqueue, team_id))
        except Exception:  # nobody waits for the courier's result
            logger.exception("The job %s was not queued, and is left to the sweep.", self.name)

    def _enqueue(self, team_id: int, redis: Redis) -> None:
        if redis.set(self._flag(team_id), 1, nx=True, ex=_QUEUED_SECONDS):
            current_app.send_task("streams.tasks.run_job", (self.name, team_id), retry=False)

    def _flag(self, team_id: int) -> str:
        return f"stoat:queued:{self.name}:{team_id}"


def job(*, pending: Callable[[], bool]) -> Callable[[Callable[[int], bool]], Job]:
    """Declares a job, in an app's `tasks` module.

    The function takes a team's id, opens its own transactions, does a short batch, and returns whether more
    is waiting. Two workers may run it at once. The sweep calls `pending` inside each team.
    """

    def register(run_batch: Callable[[int], bool]) -> Job:
        JOBS[run_batch.__name__] = Job(run_batch.__name__, pending, run_batch)
        return JOBS[run_batch.__name__]

    return register
