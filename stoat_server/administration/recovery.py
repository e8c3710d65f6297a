"""Taking out of recall what a leaked token or a session gone wrong wrote."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils.text import camel_case_to_spaces

from accounts.events import TokenCreated, note
from memories.actions.filing import archive
from memories.events import memory_event_types
from memories.models import Memory
from stoat_server.events import WritesArchived
from streams.models import Event
from streams.principal import Access, Principal
from streams.refusals import Invalid, NotFound
from streams.tenancy import writing

# These put words in front of agents.
_WRITES = {"recorded", "revised", "restored"}


class Writer(NamedTuple):
    """A token by its name, a session, or one token's session."""

    token: str = ""
    session: str = ""

    def __str__(self) -> str:
        return " in ".join(f"the {part} {name}" for part, name in self._asdict().items() if name)


class Change(NamedTuple):
    slug: str
    title: str
    did: list[str]


class Recovery(NamedTuple):
    to_archive: list[Change]
    to_check: list[Change]  # archived, refiled, linked or confirmed, which archiving would not undo
    plans: list[str]


def token_names() -> list[str]:
    """Of all the agents' tokens that the team has had, since a revoked one is the likeliest to be meant."""
    created = Event.objects.filter(administrative=True, type=TokenCreated.stored_type)
    return sorted(set(created.exclude(data__access="admin").values_list("data__name", flat=True)))


def preview_recovery(principal: Principal, writer: Writer, since: datetime) -> Recovery:
    principal.require(Access.ADMIN)
    events = _events_of(writer, since)
    on_memories = events.filter(type__in=memory_event_types())
    did: defaultdict[UUID, set[str]] = defaultdict(set)
    for stream, event_type in on_memories.values_list("stream", "type").distinct():
        did[stream].add(camel_case_to_spaces(event_type).removeprefix("memory "))
    on_plans = events.exclude(type__in=memory_event_types()).exclude(plan="").filter(subjects=[])
    found = Recovery([], [], sorted(on_plans.values_list("plan", flat=True).distinct()))
    memories = Memory.objects.filter(id__in=list(did), redacted=False).only("slug", "title", "archived")
    for memory in memories.order_by("-updated_at"):
        change = Change(memory.slug, memory.title, sorted(did[memory.id]))
        if did[memory.id] & _WRITES and not memory.archived:
            found.to_archive.append(change)
        elif not did[memory.id] & {"recorded"} and did[memory.id] - _WRITES:
            found.to_check.append(change)
    return found


def recover(principal: Principal, writer: Writer, since: datetime) -> Recovery:
    """Archives what the preview lists. Each can be restored."""
    principal.require(Access.ADMIN)
    with writing(principal.team_id):
        found = preview_recovery(principal, writer, since)
        reason = f"Recovery: written by {writer} since {since:%Y-%m-%d %H:%M %Z}."
        for change in found.to_archive:
            archive(principal, change.slug, reason)
        if found.to_archive:
            note(principal, WritesArchived(writer=str(writer), since=since, count=len(found.to_archive)))
    return found


def _events_of(writer: Writer, since: datetime) -> QuerySet[Event]:
    if not any(writer):
        raise Invalid("give a token, a session or both.", field="token")
    if writer.token and writer.token not in token_names():
        raise NotFound("the team has never had an agent's token of this name.", field="token")
    actor = {key: name for key, name in (("agent", writer.token), ("session", writer.session)) if name}
    return Event.objects.filter(at__gte=since, actor__contains=actor)
