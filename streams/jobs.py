"""The base of every background task. Pending work is a row in Postgres; a message only says "look now"."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from celery import Task, current_app, shared_task
from django.db import close_old_connections, transaction
from django.dispatch import Signal
from redis import Redis

from streams.redis import try_redis
from streams.tenancy import WritesPaused, in_team

logger = logging.getLogger(__name__)

_EnterTeam = Callable[[int], AbstractContextManager[Any]]

# How long a queued message keeps others like it out of the queue, in case it is lost.
_QUEUED_SECONDS = 15
# So that no caller waits for a message to be sent.
_enqueue_executor = ThreadPoolExecutor(1, thread_name_prefix="enqueue")


class TeamTask(Task):  # type: ignore[type-arg]
    """Does one short batch of a team's work, then goes to the back of the queue if more is waiting."""

    is_pending: Callable[[], bool]
    enter_team: _EnterTeam

    def before_start(self, *args: Any, **kwargs: Any) -> None:
        close_old_connections()  # as Django does before each request

    def __call__(self, team_id: int) -> bool:
        try_redis(lambda redis: redis.delete(self._queued_key(team_id)))
        try:
            with self.enter_team(team_id):
                has_more = bool(self.run(team_id))
        except WritesPaused:
            return False  # the sweep queues it again
        if has_more:
            self.enqueue(team_id)
        return has_more

    def enqueue(self, team_id: int) -> None:
        """Asks a worker to run the task once the current transaction commits."""
        transaction.on_commit(partial(_enqueue_executor.submit, self._send, team_id))

    def _send(self, team_id: int) -> None:
        def send_unless_queued(redis: Redis) -> None:
            if redis.set(self._queued_key(team_id), 1, nx=True, ex=_QUEUED_SECONDS):
                self.apply_async((team_id,), retry=False)

        try:
            try_redis(send_unless_queued)
        except Exception:  # nobody waits for the executor's result
            logger.exception("The task %s was not queued, and is left to the sweep.", self.name)

    def _queued_key(self, team_id: int) -> str:
        return f"stoat:queued:{self.name}:{team_id}"


def team_task(
    name: str,
    *,
    is_pending: Callable[[], bool],
    inside: _EnterTeam | None = in_team,
    signal: Signal | None = None,
) -> Callable[[Callable[[int], bool]], TeamTask]:
    """Declares a task, in an app's `tasks.py`, that takes a team's id and returns whether more is waiting.

    Two workers may run it at once. The sweep queues it wherever `is_pending`, and `signal` queues it at once.
    `inside` is the transaction that it runs in: None if it opens its own, as around a call to a service.
    """

    def declare(run_batch: Callable[[int], bool]) -> TeamTask:
        options: dict[str, Any] = {
            "is_pending": staticmethod(is_pending),
            "enter_team": staticmethod(inside or nullcontext),
        }
        task = shared_task(name=name, base=TeamTask, **options)(run_batch)
        if signal:
            # Looked up on each call: `task` is a proxy until the Celery app is ready.
            signal.connect(lambda team_id, **_: task.enqueue(team_id), weak=False)
        return task

    return declare


def team_tasks() -> list[TeamTask]:
    return [task for _, task in sorted(current_app.tasks.items()) if isinstance(task, TeamTask)]
