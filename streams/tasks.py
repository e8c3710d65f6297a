"""The sweep, which finds the work whose message was lost and the work that falls due with time."""

import logging

from celery import shared_task
from django.db import close_old_connections, transaction

from streams import sql
from streams.jobs import TeamTask, team_tasks
from streams.models import Tenant
from streams.redis import try_redis
from streams.tenancy import in_team

logger = logging.getLogger(__name__)

_HEARTBEAT = "stoat:swept"
_HEARTBEAT_SECONDS = 30
# For EXISTS the planner prefers a sequential scan, which reads every team's rows when this one has none.
_DISABLE_SEQSCAN = "SET LOCAL enable_seqscan = off"


@shared_task(name="streams.sweep")
def sweep() -> None:
    close_old_connections()
    try_redis(lambda redis: redis.set(_HEARTBEAT, 1, ex=_HEARTBEAT_SECONDS))
    for team_id in Tenant.objects.values_list("id", flat=True):
        try:
            for task in pending_tasks(team_id):
                task.enqueue(team_id)
        except Exception:
            logger.exception("Team %s was not swept.", team_id)


def pending_tasks(team_id: int) -> list[TeamTask]:
    with in_team(team_id):
        sql.run(_DISABLE_SEQSCAN)
        return [task for task in team_tasks() if _is_pending(task, team_id)]


def _is_pending(task: TeamTask, team_id: int) -> bool:
    try:
        with transaction.atomic():  # so that an SQL error does not spoil the other tasks' checks
            return task.is_pending()
    except Exception:
        logger.exception("The sweep could not check %s for team %s.", task.name, team_id)
        return False


def worker_is_running() -> bool:
    return bool(try_redis(lambda redis: redis.exists(_HEARTBEAT)))
