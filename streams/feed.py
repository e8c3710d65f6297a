"""Reading a team's log as one caller may see it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from stoat_client.remotes import without_host
from streams import sql
from streams.facts import Fact, Origin, payload_to_show
from streams.models import Event, Subject
from streams.principal import Actor, Principal
from streams.refusals import Unauthenticated
from streams.tenancy import reading
from streams.viewer import PlanRepositories, Viewer, plan_repositories

PAGE_SIZE = 100

# Every long poll and every wake-up reads a page.
_HEADS = """
SELECT position, (SELECT max(position) FROM streams_event WHERE team_id = %(team)s AND administrative)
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
class Interest:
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


EVERYTHING = Interest()


@dataclass(frozen=True, slots=True)
class _Entry:
    event: Event
    fact: Fact
    subjects: Sequence[Subject]

    @property
    def places(self) -> Sequence[Event | Subject]:
        return self.subjects or [self.event]

    def is_of(self, interest: Interest) -> bool:
        place = self.places[0]
        return interest.wants(self.event.type, place.repository, place.plan)


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Stored events with all that is needed to show them to anyone, without another query."""

    entries: Sequence[_Entry]
    plans: PlanRepositories

    @classmethod
    def of(cls, events: Iterable[Event]) -> "Excerpt":
        events = [event for event in events if not event.administrative]
        ids = list({subject for event in events for subject in event.subjects})
        subjects = Subject.objects.in_bulk(ids)
        entries = [
            _Entry(event, payload_to_show(event), [subjects[key] for key in event.subjects])
            for event in events
        ]
        places: list[Event | Subject] = [*events, *subjects.values()]
        return cls(entries, plan_repositories() if any(place.plan for place in places) else {})

    def may_interest(self, interest: Interest) -> bool:
        return any(entry.is_of(interest) for entry in self.entries)

    def shown_to(self, principal: Principal, interest: Interest = EVERYTHING) -> Iterator[ShownEvent]:
        viewer = Viewer(principal, self.plans)
        for entry in self.entries:
            event, places = entry.event, entry.places
            if not all(viewer.sees(place.repository, place.plan) for place in places):
                continue
            if not entry.is_of(interest):
                continue
            if (data := entry.fact.shown(viewer, entry.subjects)) is None:
                continue
            # Where a refiled subject used to be may be none of this viewer's business.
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


@dataclass(frozen=True, slots=True)
class Page:
    excerpt: Excerpt
    cursor: int
    head: int
    last_administrative: int | None


def read_page(team_id: int, after: int) -> Page:
    with reading(team_id):
        heads = sql.run(_HEADS)
        if not heads:
            raise Unauthenticated("This team has been removed.")
        [(head, last_administrative)] = heads
        cursor = min(head, after + PAGE_SIZE)  # positions have no gaps
        events = Event.objects.filter(position__gt=after, position__lte=cursor).order_by("position")
        return Page(Excerpt.of(events if cursor > after else []), cursor, head, last_administrative)


def first_events(events: Iterable[ShownEvent], cursor: int, limit: int) -> Feed:
    """At most `limit` of the events that end at `cursor`, with the cursor to go on from."""
    events = list(events)
    return Feed(events=events[:limit], cursor=events[limit - 1].position if len(events) > limit else cursor)


def read_feed(principal: Principal, after: int, limit: int, interest: Interest = EVERYTHING) -> Feed:
    """An empty feed means caught up, however much was skipped on the way."""
    if after == principal.as_of:  # as for most long polls: the log ended here when this request was admitted
        return Feed(events=[], cursor=after)
    events: list[ShownEvent] = []
    while True:
        page = read_page(principal.team_id, after)
        events.extend(page.excerpt.shown_to(principal, interest))
        after = page.cursor
        if len(events) >= limit or after == page.head:
            return first_events(events, after, limit)
