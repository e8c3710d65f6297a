"""Undoing the changes that a leaked token or a faulty session made to memories."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils.text import camel_case_to_spaces

from accounts.events import TokenCreated, append_audit_event
from memories.actions import rating
from memories.actions.undoing import Undo, apply_undos, plan_undo
from memories.events import memory_event_types
from memories.models import Memory
from memories.queries import visible_memories
from memories.usage.counting import digest
from memories.usage.models import Rating, WrongReport
from memories.usage.queries import open_reports
from memories.usage.votes import remove_ratings
from memories.versions import Outline, outlines
from stoat_server.events import WritesUndone
from streams import log
from streams.models import Event
from streams.refusals import Conflict, Invalid, NotFound
from streams.tenancy import writing
from streams.tenancy.principal import Access, Principal

PAGE_SIZE = 200
MAX_LISTED = 1000  # tokens to choose from, and plans in a preview
_PAGE_EVENTS = 2000
_SLUGS_IN_ERROR = 5


class PastToken(NamedTuple):
    id: str
    name: str
    email: str
    created_at: datetime


@dataclass(frozen=True)
class WriteFilter:
    """Selects the events that a token, a session, or one token's session wrote in a period."""

    token: PastToken | None
    session: str
    since: datetime
    until: datetime | None

    @property
    def writer(self) -> str:
        named = {"token": self.token.name if self.token else "", "session": self.session}
        return " in ".join(f"the {part} {name}" for part, name in named.items() if name)

    @property
    def _period(self) -> Q:
        return Q(at__gte=self.since) & (Q(at__lt=self.until) if self.until else Q())

    def ratings(self) -> QuerySet[Rating]:
        ratings = Rating.objects.filter(self._period, Q(rater=self.token.id) if self.token else Q())
        return ratings.filter(session=digest(self.session)) if self.session else ratings

    def reports(self) -> QuerySet[WrongReport]:
        """Its open reports that a memory is wrong."""
        reports = open_reports().filter(self._period, Q(actor__token=self.token.id) if self.token else Q())
        return reports.filter(actor__session=self.session) if self.session else reports

    def settled_reports(self) -> QuerySet[WrongReport]:
        """Others' reports that it settled."""
        settling = self.events().filter(stream=OuterRef("memory_id"), version=OuterRef("settled_in"))
        own = self.events().filter(at=OuterRef("at"), version=OuterRef("number"))
        return WrongReport.objects.filter(Exists(settling), ~Exists(own))

    def rated(self) -> QuerySet[Rating, UUID]:
        ratings = self.ratings().values_list("memory_id", flat=True)
        return ratings.union(self.reports().order_by().values_list("memory_id"))

    def events(self) -> QuerySet[Event]:
        events = Event.objects.filter(self._period)
        if self.token:
            events = events.filter(actor__token=self.token.id)
        return events.filter(session=self.session) if self.session else events

    def memories(self, principal: Principal) -> QuerySet[Memory]:
        streams = self.events().filter(type__in=memory_event_types()).values("stream")
        return (
            visible_memories(principal)
            .filter(id__in=streams.union(self.rated()), redacted=False)
            .order_by("slug")
        )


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


def past_tokens(among: QuerySet[Event] | None = None) -> list[PastToken]:
    """The newest agents' tokens, revoked ones included. `among` narrows the events that created them."""
    created = (Event.objects if among is None else among).filter(
        administrative=True, type=TokenCreated.stored_type
    )
    rows = created.exclude(data__access="admin").order_by("-position").values_list("data", "at")
    return [PastToken(data["token"], data["name"], data["email"], at) for data, at in rows[:MAX_LISTED]]


def find_writes(token: str, session: str, since: datetime, until: datetime | None = None) -> WriteFilter:
    """`token` is an id, or a name, which means the newest token of that name that wrote in that time."""
    if not (token or session):
        raise Invalid("give a token, a session or both.", field="token")
    if until and until <= since:
        raise Invalid("must be later than since.", field="until")
    writes = WriteFilter(None, session, since, until)
    if not token:
        return writes
    created = Event.objects.alias(
        token=Cast(KT("data__token"), TextField()), name=Cast(KT("data__name"), TextField())
    )
    named = created.filter(Q(token=token) | Q(name=token))
    writers = writes.events().values(token=KT("actor__token"))
    found = past_tokens(named.filter(token__in=writers)) or past_tokens(named)
    if not found:
        raise NotFound("the team has never had an agent's token with this id or name.", field="token")
    return replace(writes, token=found[0])


def preview_recovery(principal: Principal, writes: WriteFilter, after: str = "") -> Recovery:
    """A page of the memories that the writer touched, by slug."""
    principal.require(Access.ADMIN)
    position = log.head(principal.team_id)
    candidates = list(writes.memories(principal).filter(slug__gt=after).defer("body")[: PAGE_SIZE + 1])
    page = _first_page(candidates)
    next_slug = page[-1].slug if len(page) < len(candidates) else None
    return _summarise(writes, position, _plan_undos(writes, page), next_slug)


def recover(
    principal: Principal,
    writes: WriteFilter,
    position: int | None = None,
    only: Collection[str] | None = None,
) -> Recovery:
    """Undoes the writes, in `only` these memories if given. `position` is that of the preview."""
    principal.require(Access.ADMIN)
    with writing(principal.team_id):
        chosen = writes.memories(principal).filter(Q() if only is None else Q(slug__in=only))
        touched = _plan_undos(writes, list(chosen.defer("body").select_for_update(no_key=True)))
        found = _summarise(writes, log.head(principal.team_id), touched, None)
        undos = [undo for undo, change in touched if change.undoes]
        if not undos:
            return found
        if position is not None:
            _require_unchanged(chosen, position)
        reason = f"Recovery: undoes {writes.writer} since {writes.since:%Y-%m-%d %H:%M %Z}."
        for undo in apply_undos(principal, undos, reason):
            found.to_check.append(Change(undo.memory.slug, undo.memory.title, ["unlinked"], []))
        undone = [undo.memory for undo in undos]
        remove_ratings(writes.ratings().filter(memory__in=undone))
        rating.dismiss(principal, writes.reports().filter(memory__in=undone))
        rating.reopen(principal, writes.settled_reports().filter(memory__in=undone))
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


def _plan_undos(writes: WriteFilter, memories: Sequence[Memory]) -> list[tuple[Undo, Change]]:
    ids = [memory.id for memory in memories]
    histories: defaultdict[UUID, list[Outline]] = defaultdict(list)
    for event in outlines(Event.objects.filter(stream__in=ids)):
        histories[event.stream].append(event)
    theirs = set(writes.events().filter(stream__in=ids).values_list("position", flat=True))
    rated = set(writes.rated())
    settled = set(writes.settled_reports().values_list("memory_id", flat=True))
    touched = []
    for memory in memories:
        history = histories[memory.id]
        types = {event.type for event in history if event.position in theirs}
        did = sorted(camel_case_to_spaces(name).removeprefix("memory ") for name in types)
        undo = plan_undo(memory, history, lambda event: event.position in theirs)
        did += ["rated"] if memory.id in rated else []
        undoes = [*undo.parts, "ratings"] if memory.id in rated or memory.id in settled else undo.parts
        touched.append((undo, Change(memory.slug, memory.title, did, undoes)))
    return touched


def _summarise(
    writes: WriteFilter, position: int, touched: Sequence[tuple[Undo, Change]], next_slug: str | None
) -> Recovery:
    on_plans = writes.events().exclude(type__in=memory_event_types()).exclude(plan="").filter(subjects=[])
    plans = sorted(on_plans.order_by("plan").values_list("plan", flat=True).distinct()[:MAX_LISTED])
    found = Recovery(writes.token.id if writes.token else None, position, [], [], [], plans, next_slug)
    for undo, change in touched:
        if undo.is_writers_own and "archiving" in undo.parts:
            found.to_archive.append(change)
        elif change.undoes:
            found.to_restore.append(change)
        if undo.needs_a_look:
            found.to_check.append(change)
    return found


def _require_unchanged(memories: QuerySet[Memory], position: int) -> None:
    newer = Event.objects.filter(position__gt=position).values("stream")
    changed = list(memories.filter(id__in=newer).values_list("slug", flat=True)[:PAGE_SIZE])
    if changed:
        named = ", ".join(changed[:_SLUGS_IN_ERROR]) + (" and more" if changed[_SLUGS_IN_ERROR:] else "")
        raise Conflict(
            f"Nothing was undone, because these have changed since the preview: {named}. Look at it again.",
            changed=changed,
        )
