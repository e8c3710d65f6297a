"""One batch of looks at one service."""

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
from plans.format.definition import NodeSpec
from plans.models import GitHubToken, ServicePause, Watch
from plans.observers import github, registries
from plans.observers.observations import Observation, PollFailed, unseen
from plans.observers.requests import Service
from streams.refusals import Conflict
from streams.tenancy import writing

_BATCH_SIZE = 50
_BATCH_SECONDS = 3
_TURN = timedelta(minutes=2)  # after which a worker that died no longer keeps the others out
_SLOWER = 10  # for nodes that hold nothing up, and for GitHub's 60 anonymous requests an hour
_LONGEST_BACK_OFF_SECONDS = 3600


class _Unconfigured(PollFailed):
    """The operator has given no address for the service."""


class _Look(NamedTuple):
    watch: Watch
    reading: Observation
    answers: dict[str, Any]
    failed: bool = False
    pause: float = 0


def due_watches(now: datetime) -> QuerySet[Watch]:
    paused = ServicePause.objects.filter(until__gt=now).values("service")
    return Watch.objects.filter(due_at__lte=now).exclude(service__in=paused).order_by("due_at")


def poll(team_id: int) -> bool:
    """Returns whether more is due. No transaction stays open while a service is asked."""
    with writing(team_id):
        first = due_watches(timezone.now()).first()
        if first is None or not (turn := _take_turn(team_id, first.service)):
            return False
        watches = Watch.objects.filter(service=first.service, due_at__lte=timezone.now())
        batch = list(watches.order_by("-urgent", "due_at")[:_BATCH_SIZE])
        stored = GitHubToken.objects.first() if first.service == "github" else None
    looks = list(_look_at_each(batch, stored))
    for plan in {look.watch.plan for look in looks}:
        with writing(team_id):
            record_observations(
                plan, [(look.watch, look.reading) for look in looks if look.watch.plan == plan]
            )
    for look in looks:
        # One at a time: a plan's own writes take these rows in another order.
        with writing(team_id):
            _schedule(look, anonymous=first.service == "github" and stored is None)
    with writing(team_id):
        until = timezone.now() + timedelta(seconds=looks[-1].pause if looks else 0)
        ServicePause.objects.filter(service=first.service, until=turn).update(until=until)
        return due_watches(timezone.now()).exists()


def _take_turn(team_id: int, service: str) -> datetime | None:
    """GitHub asks for requests one after another, so a team has one worker at a service at a time."""
    now = timezone.now()
    ServicePause.objects.bulk_create(
        [ServicePause(team_id=team_id, service=service, until=now)], ignore_conflicts=True
    )
    taken = ServicePause.objects.filter(service=service, until__lte=now).update(until=now + _TURN)
    return now + _TURN if taken else None


def _look_at_each(batch: list[Watch], token: GitHubToken | None) -> Iterator[_Look]:
    deadline = time.monotonic() + _BATCH_SECONDS
    with httpx2.Client() as client:
        for watch in batch:
            look = _look(client, watch, token)
            yield look
            if look.pause or time.monotonic() > deadline:
                return


def _look(client: httpx2.Client, watch: Watch, token: GitHubToken | None) -> _Look:
    spec = NodeSpec.model_validate(watch.target)
    try:
        if registry := spec.registry:
            address = _address(f"STOAT_{registry.upper()}_URL", settings.REGISTRY_URLS[registry])
            headers = {"Accept": registries.ACCEPT[registry]}
            service = Service(client, registries.NAMES[registry], address, watch.answers, headers)
            found = registries.read(service, registry, spec.package, spec.version)
        else:
            address = _address("STOAT_GITHUB_API_URL", settings.GITHUB_API_URL)
            headers = {**github.HEADERS, **({"Authorization": f"Bearer {_secret(token)}"} if token else {})}
            service = Service(client, "GitHub", address, watch.answers, headers)
            passed_commit = watch.target.get("passed_commit")
            found = github.read(service, spec, with_token=token is not None, passed_commit=passed_commit)
    except _Unconfigured as unread:
        # Nobody was asked, so there is nobody to spare, and the setting should take effect soon.
        return _Look(watch, unread.reading, watch.answers)
    except PollFailed as unread:
        return _Look(watch, unread.reading, watch.answers, failed=True, pause=unread.pause)
    return _Look(watch, found, service.answers, pause=service.pause)


def _secret(token: GitHubToken) -> str:
    try:
        return decrypt(token.encrypted)
    except Conflict as refusal:
        raise PollFailed(unseen(f"The team's GitHub token cannot be read. {refusal}")) from None


def _address(setting: str, address: str) -> str:
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host:
        reason = f"This server has no address to ask. Its operator must set {setting} to one."
        raise _Unconfigured(unseen(reason))
    return address


def _schedule(look: _Look, *, anonymous: bool) -> None:
    watch = look.watch
    failures = watch.failures + 1 if look.failed else 0
    seconds = settings.POLL_SECONDS * (_SLOWER if anonymous or not watch.urgent else 1)
    seconds = max(seconds, min(seconds * 2 ** min(failures, 10), _LONGEST_BACK_OFF_SECONDS))
    # A report or an edit that came during the look has moved `due_at`, and is owed a look of its own.
    Watch.objects.filter(id=watch.id, due_at=watch.due_at).update(
        due_at=timezone.now() + timedelta(seconds=seconds), failures=failures, answers=look.answers
    )
