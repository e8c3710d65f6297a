"""For background tasks that act on each event of some types, in order."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from streams.models import Event, JobCursor, LogHead
from streams.tenancy import current, lock


def is_behind(reader: str) -> bool:
    """Whether the log has grown past a reader."""
    head = LogHead.objects.filter(team_id=current().team_id).values("position")
    return not JobCursor.objects.filter(reader=reader, position__gte=head[:1]).exists()


@contextmanager
def unread(reader: str, types: Collection[str], limit: int) -> Iterator[list[Event]]:
    """The next events of these types. They count as read if the block ends without an error."""
    lock(f"bookmark {reader}")
    team_id = current().team_id
    cursor, _ = JobCursor.objects.get_or_create(team_id=team_id, reader=reader)
    head = LogHead.objects.get(team_id=team_id).position
    new = Event.objects.filter(position__gt=cursor.position, position__lte=head, type__in=types)
    events = list(new.order_by("position")[:limit])
    yield events
    cursor.position = events[-1].position if len(events) == limit else head
    cursor.save(update_fields=["position"])
