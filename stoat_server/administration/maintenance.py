"""Rebuilds and redactions, which are too long for a request. Each is a row that a worker picks up.

A job is one transaction, so a killed worker leaves nothing half done, and another retries it.
"""

import json
import logging
import time
import uuid
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone
from pydantic import BaseModel

from accounts.encryption import decrypt, encrypt
from streams.log.replay import ProgressReport
from streams.models import MaintenanceJob
from streams.redis import try_redis
from streams.refusals import NotFound, Refusal, Unavailable
from streams.tenancy import in_team, try_lock
from streams.tenancy.principal import Access, Principal

logger = logging.getLogger(__name__)

job_queued = Signal()  # with `team_id`

# Takes the team's id, the job's arguments as JSON, and where to report. Returns the job's `result`.
Handler = Callable[[int, str, ProgressReport], dict[str, Any]]

MAX_ATTEMPTS = 5
_RECENT_JOBS = 20
_REPORT_EVERY_SECONDS = 0.5
_PROGRESS_TTL_SECONDS = 3600


class Progress(NamedTuple):
    stage: str
    done: int
    total: int  # 0 if the stage has no count

    def __str__(self) -> str:
        return f"{self.stage}, {self.done:,} of {self.total:,} events" if self.total else self.stage


def enqueue(
    principal: Principal, kind: MaintenanceJob.Kind, job_id: uuid.UUID, arguments: BaseModel | None = None
) -> MaintenanceJob:
    job = MaintenanceJob.objects.create(
        team_id=principal.team_id,
        id=job_id,
        kind=kind,
        requested_by=principal.actor.person or "",
        encrypted_arguments=encrypt(arguments.model_dump_json()) if arguments else "",
    )
    job_queued.send(MaintenanceJob, team_id=principal.team_id)
    return job


def request_rebuild(operator: Principal) -> MaintenanceJob:
    """Returns the unfinished rebuild if there is one, and otherwise queues a new one."""
    with in_team(operator.team_id):
        unfinished = unfinished_jobs().filter(kind=MaintenanceJob.Kind.REBUILD).first()
        return unfinished or enqueue(operator, MaintenanceJob.Kind.REBUILD, uuid.uuid4())


def unfinished_jobs() -> QuerySet[MaintenanceJob]:
    return MaintenanceJob.objects.filter(finished_at=None).order_by("created_at")


def recent_jobs(principal: Principal) -> list[MaintenanceJob]:
    principal.require(Access.ADMIN)
    return list(MaintenanceJob.objects.order_by("-created_at")[:_RECENT_JOBS])


def access_job(principal: Principal, job_id: uuid.UUID) -> MaintenanceJob:
    principal.require(Access.ADMIN)
    with in_team(principal.team_id):
        job = MaintenanceJob.objects.filter(id=job_id).first()
    if job is None:
        raise NotFound("There is no such job.")
    return job


def progress_of(job: MaintenanceJob) -> Progress | None:
    """From Redis, because nobody else sees what the job's own transaction writes."""
    if job.state != MaintenanceJob.State.RUNNING:
        return None
    stored: Any = try_redis(lambda redis: redis.get(_progress_key(job)))
    return Progress(*json.loads(stored)) if stored else None


def run_next_job(team_id: int, handlers: Mapping[str, Handler]) -> bool:
    """Returns whether it finished one. A team's jobs run one at a time, oldest first."""
    # The attempt is committed first, so that a job that kills its worker is given up in the end.
    with in_team(team_id):
        job = unfinished_jobs().first() if try_lock("maintenance") else None
        if job is None:
            return False
        if job.attempts == MAX_ATTEMPTS:
            _finish(job, error=f"It was interrupted {MAX_ATTEMPTS} times. Nothing was changed.")
            return True
        job.state, job.attempts = MaintenanceJob.State.RUNNING, job.attempts + 1
        job.save(update_fields=["state", "attempts"])
    try:
        return _attempt(job, handlers[job.kind])
    except (OperationalError, InterfaceError, Unavailable):
        logger.warning(
            "The %s %s was interrupted, and is left to the sweep.", job.kind, job.id, exc_info=True
        )
        return False
    except Refusal as refusal:
        error = refusal.reason
    except Exception as failure:
        logger.exception("The %s %s failed.", job.kind, job.id)
        error = f"It failed with {type(failure).__name__}: see the worker's log. Nothing was changed."
    with in_team(team_id):
        _finish(job, error=error)
    return True


def _attempt(job: MaintenanceJob, handler: Handler) -> bool:
    with in_team(job.team_id):
        if not try_lock("maintenance") or not unfinished_jobs().filter(id=job.id).exists():
            return False
        arguments = decrypt(job.encrypted_arguments) if job.encrypted_arguments else ""
        _finish(job, result=handler(job.team_id, arguments, _reporter(job)))
    return True


def _finish(job: MaintenanceJob, *, result: dict[str, Any] | None = None, error: str = "") -> None:
    unfinished_jobs().filter(id=job.id).update(
        state=MaintenanceJob.State.FAILED if error else MaintenanceJob.State.DONE,
        encrypted_arguments="",
        result=result or {},
        error=error,
        finished_at=timezone.now(),
    )


def _reporter(job: MaintenanceJob) -> ProgressReport:
    last_stage, last_at = "", 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last_stage, last_at
        if stage != last_stage or time.monotonic() > last_at + _REPORT_EVERY_SECONDS:
            last_stage, last_at = stage, time.monotonic()
            progress = json.dumps([stage, done, total])
            try_redis(lambda redis: redis.set(_progress_key(job), progress, ex=_PROGRESS_TTL_SECONDS))

    return report


def _progress_key(job: MaintenanceJob) -> str:
    return f"stoat:progress:{job.id}"
