"""Reading a team's log as one caller may see it."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Q, QuerySet
from pydantic import BaseModel
from pydantic_core import to_json

from stoat_common.remotes import without_host
from streams import sql
from streams.log.payloads import EventPayload, Origin, payload_to_show
from streams.models import Event, Subject
from streams.refusals import Unauthenticated
from streams.tenancy import in_team
from streams.tenancy.principal import Actor, Principal
from streams.tenancy.viewer import PlanRepositories, Viewer, plan_repositories

PAGE_SIZE = 100
# A list ends with the item that takes it past this, so that it always has one.
MAX_PAGE_BYTES = 2**19
# Events are fetched a few at a time, since one may hold a megabyte.
_FETCH_SIZE = 25

_Item = TypeVar("_Item")

# Every long poll and every wake-up reads a page.
_HEADS = """
SELECT position, restored_to,
    (SELECT max(position) FROM streams_event WHERE team_id = %(team)s AND administrative)
FROM streams_loghead WHERE team_id = %(team)s
"""


class ShownEvent(BaseModel):
    position: int
    type: str
    stream: UUID
    version: int
    actor: Actor
    origin: Origin
    repository: str | None
    plan: str | None
    at: datetime
    data: dict[str, Any]


class Feed(BaseModel):
    events: list[ShownEvent]
    cursor: int


@dataclass(frozen=True, slots=True)
class EventFilter:
    """What a subscriber asked for. What belongs to the whole team passes the filters on place."""

    repository: str | None = None
    plan: str | None = None
    types: frozenset[str] | None = None

    def wants(self, event_type: str, repository: str, plan: str) -> bool:
        if self.types is not None and event_type not in self.types:
            return False
        if (self.repository is None and self.plan is None) or not (repository or plan):
            return True
        return plan == self.plan or self.repository in (repository, without_host(repository))


EVERYTHING = EventFilter()


@dataclass(frozen=True, slots=True)
class _LoadedEvent:
    event: Event
    payload: EventPayload
    subjects: Sequence[Subject]

    @property
    def places(self) -> Sequence[Event | Subject]:
        return self.subjects or [self.event]

    def is_seen_by(self, viewer: Viewer) -> bool:
        if not self.subjects:
            # A plan lists the repositories of all its events, under their present names.
            return viewer.sees("" if self.event.plan else self.event.repository, self.event.plan)
        return all(viewer.sees(one.repository, one.plan, one.owner) for one in self.subjects)

    def matches(self, interest: EventFilter) -> bool:
        place = self.places[0]
        return interest.wants(self.event.type, place.repository, place.plan)


@dataclass(frozen=True, slots=True)
class EventBatch:
    """Events with their subjects and plans loaded, so that showing them needs no further query."""

    entries: Sequence[_LoadedEvent]
    plans: PlanRepositories

    @classmethod
    def of(cls, events: Iterable[Event]) -> "EventBatch":
        events = [event for event in events if not event.administrative]
        ids = list({subject for event in events for subject in event.subjects})
        subjects = Subject.objects.in_bulk(ids)
        entries = [
            _LoadedEvent(event, payload_to_show(event), [subjects[key] for key in event.subjects])
            for event in events
        ]
        places: list[Event | Subject] = [*events, *subjects.values()]
        return cls(entries, plan_repositories() if any(place.plan for place in places) else {})

    def may_interest(self, interest: EventFilter) -> bool:
        return any(entry.matches(interest) for entry in self.entries)

    def shown_to(self, principal: Principal, interest: EventFilter = EVERYTHING) -> Iterator[ShownEvent]:
        viewer = Viewer(principal, self.plans)
        for entry in self.entries:
            event, places = entry.event, entry.places
            if not (entry.is_seen_by(viewer) and entry.matches(interest)):
                continue
            data = entry.payload.shown(viewer, entry.subjects)
            if data is None:
                continue
            # The viewer may not have access to the repository that a subject was moved from.
            place = event if viewer.sees(event.repository, event.plan) else places[0]
            yield ShownEvent(
                position=event.position,
                type=event.type,
                stream=event.stream,
                version=event.version,
                actor=Actor.model_validate(event.actor),
                origin=event.origin,
                repository=place.repository or None,
                plan=place.plan or None,
                at=event.at,
                data=data,
            )


def within_bytes(
    items: Iterable[_Item], limit: int | None = None, encode: Callable[[_Item], Sized] = to_json
) -> list[_Item]:
    """As many of the first `items` as make a page. The rest are left in the iterator."""
    page, size = [], 0
    for item in items:
        page.append(item)
        size += len(encode(item))
        if size > (limit or MAX_PAGE_BYTES):
            break
    return page


def visible_events(principal: Principal) -> QuerySet[Event]:
    """For counts and limits. It goes by an event's first subject, so show them with `shown_events`."""
    viewer = Viewer.of(principal)
    if not principal.person_id:
        return Event.objects.all()
    restricted = Subject.objects.all() if principal.limited else Subject.objects.filter(owner__gt=0)
    unseen = restricted.exclude(viewer.rows()).values("id")
    places = viewer.places()
    if principal.limited:
        places |= Q(plan__in=[slug for slug in viewer.plans if viewer.sees(plan=slug)])
    return Event.objects.filter(Q(places, subjects=[]) | (~Q(subjects=[]) & ~Q(subjects__0__in=unseen)))


def shown_events(events: QuerySet[Event], principal: Principal) -> Iterator[ShownEvent]:
    """Those of `events` that the principal may see, in the same order, with few in memory at a time."""
    for chunk in _fetch(list(events.values_list("position", flat=True))):
        yield from EventBatch.of(chunk).shown_to(principal)


def _fetch(positions: Sequence[int]) -> Iterator[list[Event]]:
    for start in range(0, len(positions), _FETCH_SIZE):
        wanted = positions[start : start + _FETCH_SIZE]
        found = {event.position: event for event in Event.objects.filter(position__in=wanted)}
        yield [found[position] for position in wanted if position in found]


@dataclass(frozen=True, slots=True)
class LogPage:
    batch: EventBatch
    cursor: int
    head: int
    last_administrative: int | None
    administrative: Sequence[EventPayload] = ()


def read_page(team_id: int, after: int) -> LogPage:
    """At most PAGE_SIZE events, and fewer if they are large."""
    with in_team(team_id):
        heads = sql.run(_HEADS)
        if not heads:
            raise Unauthenticated("This team has been removed.")
        [(head, restored_to, last_administrative)] = heads
        if after > head and restored_to is not None:  # the cursor predates a restore
            after = restored_to
        cursor = min(head, after + PAGE_SIZE)
        fetched = chain.from_iterable(_fetch(range(after + 1, cursor + 1)))  # only an export leaves gaps
        events = within_bytes(fetched, encode=lambda event: to_json([event.data, event.text]))
        if events:
            cursor = events[-1].position
        administrative = [payload_to_show(event) for event in events if event.administrative]
        return LogPage(EventBatch.of(events), cursor, head, last_administrative, administrative)


def first_events(events: Sequence[ShownEvent], cursor: int, limit: int) -> Feed:
    """A page from the start of `events`, which end at `cursor`, with the cursor to go on from."""
    page = within_bytes(events[:limit])
    return Feed(events=page, cursor=page[-1].position if len(page) < len(events) else cursor)


def read_feed(principal: Principal, after: int, limit: int, interest: EventFilter = EVERYTHING) -> Feed:
    """An empty feed means caught up, however much was skipped on the way."""
    if after == principal.as_of:  # as for most long polls: the log ended here when this request was admitted
        return Feed(events=[], cursor=after)
    events: list[ShownEvent] = []
    size = 0
    while True:
        page = read_page(principal.team_id, after)
        shown = list(page.batch.shown_to(principal, interest))
        events += shown
        size += len(to_json(shown))
        after = page.cursor
        if len(events) >= limit or size > MAX_PAGE_BYTES or after == page.head:
            return first_events(events, after, limit)
