"""Polls one service for the nodes that are due."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import httpx2
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from accounts.encryption import decrypt
from plans.actions.observations import record_observations
from plans.kinds import NodeSpec
from plans.models import TEAM_VIEW, Credential, ServicePause, Watch
from plans.observers.catalog import CODE_HOSTS, OBSERVERS
from plans.observers.observations import Observation, PollFailed, not_visible
from plans.observers.protocol import CodeHost, Observer
from plans.observers.requests import ApiClient
from streams.refusals import Conflict
from streams.tenancy import writing

_BATCH_SIZE = 50
_BATCH_SECONDS = 3
_LOCK_TIMEOUT = timedelta(minutes=2)  # after which a worker that died no longer keeps the others out
_SLOW_FACTOR = 10  # for nodes that hold nothing up, and for services that limit anonymous requests
_LONGEST_BACK_OFF_SECONDS = 3600


class PollResult(NamedTuple):
    watch: Watch
    observation: Observation
    cache: dict[str, Any]
    failed: bool = False
    pause: float = 0


def due_watches(now: datetime) -> QuerySet[Watch]:
    paused = ServicePause.objects.filter(until__gt=now).values("service")
    polled = Watch.objects.exclude(service=TEAM_VIEW)
    return polled.filter(due_at__lte=now).exclude(service__in=paused).order_by("due_at")


def poll(team_id: int) -> bool:
    """Returns whether more is due. No transaction stays open while a service is asked."""
    with writing(team_id):
        first = due_watches(timezone.now()).first()
        if first is None:
            return False
        observer = OBSERVERS[first.service]
        locked_until = _lock_service(team_id, observer.name)
        if locked_until is None:
            return False
        watches = Watch.objects.filter(service=observer.name, due_at__lte=timezone.now())
        batch = list(watches.order_by("-urgent", "due_at")[:_BATCH_SIZE])
        credential = Credential.objects.filter(service=observer.name).first()
    batch = [watch for watch in batch if not _move_to_its_host(watch)]
    results = list(_poll_all(observer, batch, credential))
    for plan in {result.watch.plan for result in results}:
        observations = [(result.watch, result.observation) for result in results if result.watch.plan == plan]
        with writing(team_id):
            record_observations(plan, observations)
    for result in results:
        # One at a time: a plan's own writes take these rows in another order.
        with writing(team_id):
            _schedule_next(result, slow=observer.slow_without_token and credential is None)
    with writing(team_id):
        until = timezone.now() + timedelta(seconds=results[-1].pause if results else 0)
        ServicePause.objects.filter(service=observer.name, until=locked_until).update(until=until)
        return due_watches(timezone.now()).exists()


def _lock_service(team_id: int, service: str) -> datetime | None:
    """GitHub asks for requests one after another, so a team has one worker at a service at a time."""
    now = timezone.now()
    ServicePause.objects.bulk_create(
        [ServicePause(team_id=team_id, service=service, until=now)], ignore_conflicts=True
    )
    taken = ServicePause.objects.filter(service=service, until__lte=now).update(until=now + _LOCK_TIMEOUT)
    return now + _LOCK_TIMEOUT if taken else None


def _move_to_its_host(watch: Watch) -> bool:
    """Returns whether it had to move, as it does when the operator has changed a code host's address."""
    spec = NodeSpec.model_validate(watch.target)
    observer = spec.rules.observer(spec)
    if observer is None or observer.name == watch.service:
        return False
    with writing(watch.team_id):
        Watch.objects.filter(id=watch.id, target=watch.target).update(service=observer.name, answers={})
    return True


def _poll_all(observer: Observer, batch: list[Watch], credential: Credential | None) -> Iterator[PollResult]:
    deadline = time.monotonic() + _BATCH_SECONDS
    with httpx2.Client() as client:
        for watch in batch:
            result = _poll_node(client, observer, watch, credential)
            yield result
            if result.pause or time.monotonic() > deadline:
                return


def _poll_node(
    client: httpx2.Client, observer: Observer, watch: Watch, credential: Credential | None
) -> PollResult:
    spec = NodeSpec.model_validate(watch.target)
    if reason := _why_not_asked(observer, spec.repository):
        # No request was sent, so no back-off is needed.
        return PollResult(watch, not_visible(reason), watch.answers)
    assert spec.rules.read
    try:
        token = _decrypt_token(observer, credential) if credential else None
        headers = observer.headers(token)
        api = ApiClient(
            client, observer.label, observer.address, watch.answers, headers, has_token=bool(token)
        )
        observation = spec.rules.read(spec, api, watch.target.get("passed_commit"))
    except PollFailed as failure:
        return PollResult(watch, failure.observation, watch.answers, failed=True, pause=failure.pause)
    return PollResult(watch, observation, api.cache, pause=api.pause)


def _why_not_asked(observer: Observer, repository: str) -> str | None:
    if isinstance(observer, CodeHost) and not observer.serves(repository):
        names = " or ".join(host.address_setting for host in CODE_HOSTS)
        return f"{repository} is on no code host that this server reads. Its operator names one in {names}."
    if not _is_http_url(observer.address):
        return f"This server has no address to ask. Its operator must set {observer.address_setting} to one."
    return None


def _decrypt_token(observer: Observer, credential: Credential) -> str:
    try:
        return decrypt(credential.encrypted)
    except Conflict as refusal:
        reason = f"The team's {observer.label} token cannot be read. {refusal}"
        raise PollFailed(not_visible(reason)) from None


def _is_http_url(address: str) -> bool:
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        return False
    return url.scheme in ("http", "https") and bool(url.host)


def _schedule_next(result: PollResult, *, slow: bool) -> None:
    watch = result.watch
    failures = watch.failures + 1 if result.failed else 0
    seconds = settings.POLL_SECONDS * (_SLOW_FACTOR if slow or not watch.urgent else 1)
    seconds = max(seconds, min(seconds * 2 ** min(failures, 10), _LONGEST_BACK_OFF_SECONDS))
    # A report or an edit that came during the poll has moved `due_at`, and needs another poll.
    Watch.objects.filter(id=watch.id, due_at=watch.due_at).update(
        due_at=timezone.now() + timedelta(seconds=seconds), failures=failures, answers=result.cache
    )
