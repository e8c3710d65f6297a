"""Undoing what a leaked token or a session gone wrong did to memories."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils.text import camel_case_to_spaces

from accounts.events import TokenCreated, append_audit_event
from memories.actions.undoing import Undo, apply_undos, plan_undo
from memories.events import memory_event_types
from memories.models import Memory
from memories.versions import Outline, outlines
from stoat_server.events import WritesUndone
from streams import log
from streams.models import Event
from streams.refusals import Conflict, Invalid, NotFound
from streams.tenancy import writing
from streams.tenancy.principal import Access, Principal

PAGE_SIZE = 200
_PAGE_EVENTS = 2000
_NAMED_IN_REFUSAL = 5


class PastToken(NamedTuple):
    id: str
    name: str
    email: str
    created_at: datetime


@dataclass(frozen=True)
class Writes:
    """What a token, a session, or one token's session did in a time."""

    token: PastToken | None
    session: str
    since: datetime
    until: datetime | None

    @property
    def writer(self) -> str:
        named = {"token": self.token.name if self.token else "", "session": self.session}
        return " in ".join(f"the {part} {name}" for part, name in named.items() if name)

    def events(self) -> QuerySet[Event]:
        events = Event.objects.filter(at__gte=self.since)
        if self.until:
            events = events.filter(at__lt=self.until)
        if self.token:
            events = events.filter(actor__token=self.token.id)
        return events.filter(session=self.session) if self.session else events

    def memories(self) -> QuerySet[Memory]:
        streams = self.events().filter(type__in=memory_event_types()).values("stream")
        return Memory.objects.filter(id__in=streams, redacted=False).order_by("slug")


class Change(NamedTuple):
    slug: str
    title: str
    did: list[str]
    undoes: list[str]


class Recovery(NamedTuple):
    token: str | None
    position: int
    to_archive: list[Change]
    to_restore: list[Change]
    to_check: list[Change]
    plans: list[str]
    next: str | None


class _Touched(NamedTuple):
    undo: Undo
    did: list[str]

    def change(self) -> Change:
        return Change(self.undo.memory.slug, self.undo.memory.title, self.did, self.undo.parts)


def past_tokens() -> list[PastToken]:
    """The agents' tokens that the team has had, newest first. A revoked one is the likeliest meant."""
    created = Event.objects.filter(administrative=True, type=TokenCreated.stored_type)
    rows = created.exclude(data__access="admin").order_by("-position").values_list("data", "at")
    return [PastToken(data["token"], data["name"], data["email"], at) for data, at in rows]


def find_writes(token: str, session: str, since: datetime, until: datetime | None = None) -> Writes:
    """`token` is an id, or a name, which means the newest token of that name that wrote in that time."""
    if not (token or session):
        raise Invalid("give a token, a session or both.", field="token")
    if until and until <= since:
        raise Invalid("must be later than since.", field="until")
    if not token:
        return Writes(None, session, since, until)
    named = [Writes(past, session, since, until) for past in past_tokens() if token in (past.id, past.name)]
    if not named:
        raise NotFound("the team has never had an agent's token with this id or name.", field="token")
    return next((writes for writes in named if writes.events().exists()), named[0])


def preview_recovery(principal: Principal, writes: Writes, after: str = "") -> Recovery:
    """A page of the memories that the writer touched, by slug."""
    principal.require(Access.ADMIN)
    position = log.head(principal.team_id)
    candidates = list(writes.memories().filter(slug__gt=after).defer("body")[: PAGE_SIZE + 1])
    page = _first_page(candidates)
    next_slug = page[-1].slug if len(page) < len(candidates) else None
    return _listed(writes, position, _touched(writes, page), next_slug)


def recover(
    principal: Principal, writes: Writes, position: int | None = None, only: Collection[str] | None = None
) -> Recovery:
    """Undoes the writes, in `only` these memories if given. `position` is that of the preview."""
    principal.require(Access.ADMIN)
    with writing(principal.team_id):
        chosen = writes.memories() if only is None else writes.memories().filter(slug__in=only)
        touched = _touched(writes, list(chosen.defer("body").select_for_update(no_key=True)))
        found = _listed(writes, log.head(principal.team_id), touched, None)
        undos = [undo for undo, _ in touched if undo.parts]
        if not undos:
            return found
        if position is not None:
            _require_unchanged(chosen, position)
        reason = f"Recovery: undoes {writes.writer} since {writes.since:%Y-%m-%d %H:%M %Z}."
        for undo in apply_undos(principal, undos, reason):
            found.to_check.append(Change(undo.memory.slug, undo.memory.title, ["unlinked"], []))
        token = UUID(writes.token.id) if writes.token else None
        append_audit_event(
            principal, WritesUndone(writer=writes.writer, token=token, since=writes.since, count=len(undos))
        )
    return found


def _first_page(memories: Sequence[Memory]) -> list[Memory]:
    page: list[Memory] = []
    events = 0
    for memory in memories[:PAGE_SIZE]:
        events += memory.version
        if page and events > _PAGE_EVENTS:
            break
        page.append(memory)
    return page


def _touched(writes: Writes, memories: Sequence[Memory]) -> list[_Touched]:
    ids = [memory.id for memory in memories]
    histories: defaultdict[UUID, list[Outline]] = defaultdict(list)
    for event in outlines(Event.objects.filter(stream__in=ids)):
        histories[event.stream].append(event)
    theirs = set(writes.events().filter(stream__in=ids).values_list("position", flat=True))
    touched = []
    for memory in memories:
        history = histories[memory.id]
        types = {event.type for event in history if event.position in theirs}
        did = sorted(camel_case_to_spaces(name).removeprefix("memory ") for name in types)
        touched.append(_Touched(plan_undo(memory, history, lambda event: event.position in theirs), did))
    return touched


def _listed(writes: Writes, position: int, touched: Sequence[_Touched], next_slug: str | None) -> Recovery:
    on_plans = writes.events().exclude(type__in=memory_event_types()).exclude(plan="").filter(subjects=[])
    plans = sorted(on_plans.values_list("plan", flat=True).distinct())
    found = Recovery(writes.token.id if writes.token else None, position, [], [], [], plans, next_slug)
    for one in touched:
        if one.undo.is_writers_own and "archiving" in one.undo.parts:
            found.to_archive.append(one.change())
        elif one.undo.parts:
            found.to_restore.append(one.change())
        if one.undo.needs_a_look:
            found.to_check.append(one.change())
    return found


def _require_unchanged(memories: QuerySet[Memory], position: int) -> None:
    newer = Event.objects.filter(position__gt=position).values("stream")
    changed = list(memories.filter(id__in=newer).values_list("slug", flat=True)[:PAGE_SIZE])
    if changed:
        named = ", ".join(changed[:_NAMED_IN_REFUSAL]) + (" and more" if changed[_NAMED_IN_REFUSAL:] else "")
        raise Conflict(
            f"Nothing was undone, because these have changed since the preview: {named}. Look at it again.",
            changed=changed,
        )
