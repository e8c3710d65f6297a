"""For background tasks that act on each event of some types, in order."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from streams.models import Bookmark, Event, LogHead
from streams.tenancy import current, lock


def is_behind(reader: str) -> bool:
    """Whether the log has grown past a reader that is not backing off."""
    head = LogHead.objects.filter(team_id=current().team_id).values("position")
    idle = Q(position__gte=head[:1]) | Q(resting_until__gt=timezone.now())
    return not Bookmark.objects.filter(idle, reader=reader).exists()


@contextmanager
def unread(reader: str, types: Collection[str], limit: int) -> Iterator[list[Event]]:
    """The next events of these types. They count as read if the block ends without an error."""
    lock(f"bookmark {reader}")
    team_id = current().team_id
    bookmark, _ = Bookmark.objects.get_or_create(team_id=team_id, reader=reader)
    head = LogHead.objects.get(team_id=team_id).position
    new = Event.objects.filter(position__gt=bookmark.position, position__lte=head, type__in=types)
    events = list(new.order_by("position")[:limit])
    yield events
    bookmark.position = events[-1].position if len(events) == limit else head
    bookmark.save(update_fields=["position"])


def rest(reader: str, duration: timedelta) -> None:
    """After a failure that trying again at once would not mend."""
    until = {"resting_until": timezone.now() + duration}
    Bookmark.objects.update_or_create(team_id=current().team_id, reader=reader, defaults=until)
