"""Carrying out a redaction, in the worker and in one transaction."""

import secrets
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from pydantic import BaseModel, Field

from accounts.events import (
    MemberAdded,
    MemberAddressChanged,
    MemberRemoved,
    RepositoryFolded,
    RepositoryRegistered,
    RepositoryRenamed,
    append_audit_event,
)
from memories.actions.stream import append_to
from memories.anchors.checkouts import delete_checkouts
from memories.anchors.clientless.events import baseline_stream
from memories.anchors.models import Anchor, Checkout
from memories.events import MemoryRedacted
from memories.models import Link, Memory
from memories.pending.models import PendingChange
from memories.pending.projections import flag_memories
from memories.projections import erased_slug
from memories.usage.events import report_stream
from memories.usage.models import UnansweredQuery
from plans.actions.stream import advance_plan
from plans.models import Node, Plan, Watch
from plans.progress import node_stream
from stoat_server.administration.redaction.preview import matches_receipt
from stoat_server.administration.redaction.redactor import REPLACEMENT, Redactor
from stoat_server.administration.redaction.search import Target, events_at, rows_outside_the_log
from stoat_server.events import RedactionMade, TextRedacted
from streams import log
from streams.log.payloads import payload_of
from streams.log.replay import ProgressReport, rebuild, replay
from streams.models import Event, Subject
from streams.refusals import Conflict, Unavailable
from streams.tenancy import pause_writes, writing
from streams.tenancy.principal import Actor, Principal

# Writers wait for a redaction of up to this many events, and are refused during a longer one.
# These change memories and plans from outside their streams.
_TEAM_WIDE_TYPES = [
    payload.stored_type
    for payload in (RepositoryFolded, RepositoryRenamed, MemberAddressChanged, MemberRemoved)
]
_MAX_EVENTS_WITHOUT_PAUSE = 200


class RedactionArguments(BaseModel, frozen=True):
    actor: Actor
    owner_id: int = 0
    memory_id: UUID | None
    secret: str = Field(repr=False)
    reason: str
    receipt: str | None


@dataclass
class _Affected:
    """The events that lose text, and what has to be replayed for them."""

    positions: list[int] = field(default_factory=list)
    memories: set[UUID] = field(default_factory=set)
    plans: set[str] = field(default_factory=set)
    renames: bool = False

    def events_to_replay(self) -> QuerySet[Event]:
        own = [*self.memories, *map(baseline_stream, self.memories), *map(report_stream, self.memories)]
        streams = Q(stream__in=own) | Q(plan__in=self.plans, subjects=[])
        return Event.objects.filter(streams | Q(type__in=_TEAM_WIDE_TYPES))


def apply_redaction(team_id: int, arguments: str, report: ProgressReport) -> dict[str, Any]:
    """Returns the job's result, which holds none of the team's text."""
    order = RedactionArguments.model_validate_json(arguments)
    report("searching", 0, 0)
    # The log is searched before writers are kept out, and afterwards only what they added meanwhile.
    searched_to = log.head(team_id)
    target = Target(order.memory_id, order.secret, order.owner_id)
    positions = target.candidate_positions()
    if order.receipt and not matches_receipt(order.receipt, target, positions):
        raise Conflict("Nothing was erased: the text changed after the preview. Preview it again.")
    if order.memory_id and Memory.objects.get(id=order.memory_id).redacted:
        raise Conflict("This memory has been redacted already.")
    affected = _find_affected(
        target, target.candidate_positions(with_unseen=True) if target.unseen else positions
    )
    cut_count = len({*affected.positions} & {*positions})
    rebuilds = affected.renames or (bool(affected.positions) and _has_reused_a_name())
    if rebuilds or affected.events_to_replay().count() > _MAX_EVENTS_WITHOUT_PAUSE:
        pause_writes()
    # A name must stay unique and well formed, and read the same in the text that refers to it.
    replacement = f"redacted-{secrets.token_hex(3)}" if affected.renames else REPLACEMENT
    redactor = Redactor(target.secret, target.wordings, replacement)
    with writing(team_id, alone=True):
        if target.appears_after(searched_to):
            raise Unavailable("The text was written again during the search.")  # so the job begins again
        for done, event in enumerate(events_at(affected.positions)):
            report("cutting", done, len(affected.positions))
            _rewrite(event, target.changes_to(event, redactor))
        log.erase(*target.own_streams)
        if rebuilds:
            rebuild(team_id, report)
        elif affected.memories or affected.plans:
            _replay_streams(affected, report)
        _delete_queries(redactor)
        unwatched = _cut_outside_the_log(target.secret, redactor)
        for plan in affected.plans | unwatched:
            advance_plan(redactor.without_secret(plan))
        actor = Actor.model_validate(redactor.without_secret(order.actor.model_dump()))
        _record(replace(Principal.server(team_id), actor=actor), order, cut_count)
    return {
        "tombstone": erased_slug(order.memory_id) if order.memory_id else None,
        "erased_events": len(target.own_positions),
        "cut_events": cut_count,
    }


def _find_affected(target: Target, candidate_positions: list[int]) -> _Affected:
    affected = _Affected()
    for event in events_at(candidate_positions):
        if changes := target.changes_to(event):
            affected.positions.append(event.position)
            affected.renames |= changes.keys() != {"text"}
            if event.subjects:
                affected.memories.add(event.subjects[0])
            elif event.plan:
                affected.plans.add(event.plan)
    return affected


def _rewrite(event: Event, changes: dict[str, Any]) -> None:
    old_node, new_node = event.data.get("node"), changes.get("data", event.data).get("node")
    if old_node != new_node:  # a node's stream is derived from its id
        changes["stream"] = node_stream(Plan.objects.only("id").get(slug=event.plan).id, new_node)
    for column, value in changes.items():
        setattr(event, column, value)
    payload_of(event)  # raises, rather than store what would not replay
    log.rewrite(event, changes)


def _replay_streams(affected: _Affected, report: ProgressReport) -> None:
    """Rebuilds the snapshots of the affected memories and plans. The search index follows by itself."""
    memories, plans = affected.memories, affected.plans
    snapshots: list[QuerySet[Any]] = [
        Anchor.objects.filter(memory_id__in=memories),
        PendingChange.objects.filter(memory_id__in=memories),
        Link.objects.filter(source_id__in=memories),
        Subject.objects.filter(id__in=memories),
        Memory.objects.filter(id__in=memories),
        Node.objects.filter(plan__slug__in=plans),
        Plan.objects.filter(slug__in=plans),
    ]
    for rows in snapshots:
        rows.delete()
    replay(affected.events_to_replay(), report)
    flag_memories(memories)  # a successor is named in another memory's stream


def _has_reused_a_name() -> bool:
    """Replaying its end for a few streams would also affect the repository or person that has it now."""
    ended: set[str] = set()
    types = [*_TEAM_WIDE_TYPES, RepositoryRegistered.stored_type, MemberAdded.stored_type]
    history = Event.objects.filter(administrative=True, type__in=types).order_by("position")
    for payload in map(payload_of, history):
        match payload:
            case MemberRemoved():
                ended.add(payload.email)
            case MemberAdded(email=name) | MemberAddressChanged(email=name) if name in ended:
                return True
            case RepositoryRegistered(repository=name) | RepositoryFolded(repository=name) if name in ended:
                return True
            case MemberAddressChanged():
                ended.add(payload.old)
            case RepositoryFolded():
                ended.add(payload.folded)
    return False


def _delete_queries(redactor: Redactor) -> None:
    """Whole, since a query's vector was made from all its text."""
    texts = UnansweredQuery.objects.values_list("id", "text")
    UnansweredQuery.objects.filter(id__in=[one for one, text in texts if redactor.matches(text)]).delete()


def _cut_outside_the_log(secret: str, redactor: Redactor) -> set[str]:
    """Returns the plans that lost a watch."""
    unwatched = set()
    for row, fields in rows_outside_the_log(secret):
        # These have ids that are derived from names. Clients report again, and `advance_plan` watches again.
        if isinstance(row, Watch):
            unwatched.add(row.plan)
            row.delete()
        elif isinstance(row, Checkout) and "repository" in fields:
            delete_checkouts(Checkout.objects.filter(id=row.id))
        else:
            type(row)._base_manager.filter(pk=row.pk).update(**redactor.without_secret(fields))
    return unwatched


def _record(principal: Principal, order: RedactionArguments, cut_count: int) -> None:
    if order.memory_id:
        append_to(principal, Memory.objects.get(id=order.memory_id), MemoryRedacted(reason=order.reason))
        append_audit_event(
            principal, RedactionMade(memory=order.memory_id, reason=order.reason, quotes=cut_count)
        )
    else:
        append_audit_event(principal, TextRedacted(reason=order.reason, events=cut_count))
