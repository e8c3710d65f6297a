"""For background jobs that act on each event of some types, in order."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from streams import sql
from streams.models import Bookmark, Event, LogHead
from streams.pending import Moment, any_of
from streams.tenancy import current, lock

_BOUNDS = """
SELECT coalesce((SELECT position FROM streams_bookmark WHERE team_id = %(team)s AND reader = %(reader)s), 0),
    position
FROM streams_loghead WHERE team_id = %(team)s
"""
_UNREAD = """
position > %(after)s AND position <= %(head)s AND type = ANY(%(types)b) ORDER BY position LIMIT %(limit)s
"""
_MARK = """
INSERT INTO streams_bookmark (team_id, reader, position) VALUES (%(team)s, %(reader)s, %(position)s)
ON CONFLICT (team_id, reader) DO UPDATE SET position = excluded.position
"""


def is_behind(reader: str) -> bool:
    """Whether the log has grown past a reader that is not resting."""
    return not any_of(_idle, reader)


def _idle(now: Moment, reader: str) -> QuerySet[Bookmark]:
    head = LogHead.objects.filter(team_id=OuterRef("team_id")).values("position")
    return Bookmark.objects.filter(Q(position__gte=Subquery(head)) | Q(resting_until__gt=now), reader=reader)


@contextmanager
def unread(reader: str, types: Collection[str], limit: int) -> Iterator[list[Event]]:
    """The next events of these types. They count as read if the block ends without an error."""
    lock(f"bookmark {reader}")
    [(after, head)] = sql.run(_BOUNDS, reader=reader)
    events = sql.instances(Event, _UNREAD, after=after, head=head, types=list(types), limit=limit)
    yield events
    sql.run(_MARK, reader=reader, position=events[-1].position if len(events) == limit else head)


def rest(reader: str, duration: timedelta) -> None:
    """After a failure that trying again at once would not mend."""
    until = {"resting_until": timezone.now() + duration}
    Bookmark.objects.update_or_create(team_id=current().team_id, reader=reader, defaults=until)
