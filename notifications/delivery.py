"""Following the log for each destination. A lease keeps other workers off it while its message is sent."""

import logging
from dataclasses import dataclass, field
from datetime import timedelta
from threading import Lock, Thread
from uuid import UUID, uuid4, uuid5

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.encryption import decrypt
from accounts.models import Team
from notifications.hosts import allowed_url
from notifications.models import Announcement, Destination, Topic
from notifications.notices import Notice, find_notices, watched_events
from notifications.sending import Failure, send
from notifications.services import SERVICES, Message
from streams import log
from streams.log.replay import hold_snapshots
from streams.models import Event, LogHead
from streams.refusals import Refusal
from streams.tenancy import current, in_team

logger = logging.getLogger(__name__)

_BATCH = 1000
_LEASE = timedelta(minutes=2)
_GATHER = timedelta(seconds=10)  # the least time between two messages
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 30, 3600
_GIVE_UP_AFTER = timedelta(days=3)
# So that all the sending threads together hold one database connection.
_recording = Lock()


@dataclass
class _Delivery:
    destination: Destination
    position: int  # where its cursor stands once this is delivered
    message: Message | None = None
    told: dict[UUID, set[UUID]] = field(default_factory=dict)  # by subject, the keys of its announcements


def due_destinations() -> QuerySet[Destination]:
    now, head = timezone.now(), LogHead.objects.filter(team_id=current().team_id).values("position")
    has_news = Q(due_at__lte=now, position__lt=head[:1])
    return Destination.objects.filter(has_news | Q(testing=True)).exclude(leased_until__gt=now)


def deliver_next(team_id: int) -> bool:
    """Starts one destination's message on a thread of its own, so that a slow one holds up nothing."""
    with in_team(team_id):
        destination = due_destinations().select_for_update(skip_locked=True).order_by("position").first()
        if destination is None:
            return False
        delivery = _prepare(destination)
        if delivery.message is None:
            _advance(delivery)
            return True
        try:
            url = allowed_url(decrypt(bytes(destination.encrypted_url).decode()))
            secret = destination.encrypted_secret and decrypt(bytes(destination.encrypted_secret).decode())
        except Refusal as refusal:
            _record(delivery, Failure(f"Nothing was sent: {refusal.reason}"))
            return True
        destination.leased_until = timezone.now() + _LEASE
        destination.save(update_fields=["leased_until"])
    arguments = (SERVICES[destination.service], url, str(secret or ""), delivery.message)

    def send_and_record() -> None:
        try:
            _record_from_thread(delivery, send(*arguments))
        except Exception:
            logger.exception("A notification of team %s is left until its lease ends.", team_id)

    Thread(target=send_and_record, name="notification").start()
    return True


def _prepare(destination: Destination) -> _Delivery:
    team = Team.objects.get(pk=destination.team_id).slug
    if destination.testing:
        return _Delivery(destination, destination.position, Message(uuid4(), team, []))
    hold_snapshots()
    events, position = _unread_events(destination)
    found = find_notices(destination.team_id, team, events)
    announcements = Announcement.objects.filter(destination=destination, subject__in=found)
    announced = set(announcements.values_list("key", flat=True))
    news = [one for notices in found.values() for one in notices if one.key not in announced]
    news = [notice for notice in news if _wants(destination, notice)]
    news.sort(key=lambda notice: (Topic.values.index(notice.topic), notice.at))
    sent = news[: SERVICES[destination.service].max_notices]
    put_off = {notice.key for notice in news[len(sent) :]}
    told = {subject: {notice.key for notice in notices} - put_off for subject, notices in found.items()}
    message_id = uuid5(destination.id, " ".join(str(notice.id) for notice in sent))
    message = Message(message_id, team, sent) if sent else None
    return _Delivery(destination, destination.position if put_off else position, message, told)


def _unread_events(destination: Destination) -> tuple[list[Event], int]:
    """The next events that may be news, and the position that they bring the cursor to."""
    head = log.head(destination.team_id)
    unread = watched_events().filter(position__gt=destination.position, position__lte=head)
    recent = unread.filter(at__gt=timezone.now() - _GIVE_UP_AFTER)
    events = list(recent.defer("data", "text", "actor").order_by("position")[:_BATCH])
    return events, events[-1].position if len(events) == _BATCH else head


def _wants(destination: Destination, notice: Notice) -> bool:
    if notice.topic not in destination.topics or notice.at < destination.created_at:
        return False
    chosen = set(destination.repositories)
    return not (chosen and notice.repositories and chosen.isdisjoint(notice.repositories))


def _advance(delivery: _Delivery) -> None:
    destination = delivery.destination
    Announcement.objects.filter(destination=destination, subject__in=delivery.told).delete()
    Announcement.objects.bulk_create(
        Announcement(team_id=destination.team_id, destination=destination, subject=subject, key=key)
        for subject, keys in delivery.told.items()
        for key in keys
    )
    Destination.objects.filter(id=destination.id).update(position=delivery.position)


def _record_from_thread(delivery: _Delivery, failure: Failure | None) -> None:
    with _recording:
        try:
            with in_team(delivery.destination.team_id):
                _record(delivery, failure)
        finally:
            connection.close()


def _record(delivery: _Delivery, failure: Failure | None) -> None:
    as_sent, now = delivery.destination, timezone.now()
    still_ours = Destination.objects.filter(id=as_sent.id, leased_until=as_sent.leased_until)
    destination = still_ours.select_for_update().first()
    if destination is None:
        return
    destination.leased_until = None
    # An answer from an address that has since been replaced says nothing of the new one.
    is_same_address = destination.encrypted_url == as_sent.encrypted_url
    if is_same_address and as_sent.testing:
        destination.testing = False
    if is_same_address and failure:
        wait = min(_FIRST_RETRY_SECONDS * 2**destination.failures, _LONGEST_RETRY_SECONDS)
        retry_at = now + timedelta(seconds=max(wait, failure.retry_after))
        destination.due_at = None if failure.is_final else retry_at
        destination.failures += 1
        destination.failed_at, destination.error = now, failure.reason
    elif is_same_address:
        destination.failures, destination.delivered_at, destination.due_at = 0, now, now + _GATHER
    destination.save()
    if not failure:
        _advance(delivery)
