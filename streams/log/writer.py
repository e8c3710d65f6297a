"""Writing to a team's log."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from streams import sql, tenancy
from streams.log.payloads import EventPayload, project
from streams.log.wakeups import announce
from streams.models import Event, LogHead, Tenant
from streams.postgres.connection import execute
from streams.tenancy.principal import Principal

# The head's row lock makes positions gapless and in commit order, which a sequence does not.
# It is taken last and in one statement, because it is the one thing a team's writers queue for.
_SAVE_EVENTS = """
WITH head AS (
    UPDATE streams_loghead SET position = position + %(count)s WHERE team_id = %(team)s RETURNING position
)
INSERT INTO streams_event (team_id, position, {columns})
SELECT %(team)s, head.position - %(count)s + batch.ordinality, {columns}
FROM head, jsonb_populate_recordset(NULL::streams_event, %(events)s::jsonb) WITH ORDINALITY AS batch
RETURNING position
"""
_HEAD = "SELECT position FROM streams_loghead WHERE team_id = %(team)s"
_COLUMNS = [
    field.name for field in Event._meta.concrete_fields if field.name not in ("team", "position", "person")
]


def open_log() -> Tenant:
    tenant = Tenant.objects.create()
    LogHead.objects.create(team=tenant)
    return tenant


def head(team_id: int) -> int:
    [(position,)] = execute(_HEAD, {"team": team_id})
    return int(position)


def append(
    principal: Principal,
    stream: UUID,
    payload: EventPayload,
    *,
    version: int | None = None,
    repository: str = "",
    plan: str = "",
    subjects: Sequence[UUID] = (),
) -> Event:
    """Applies `payload` to the snapshots now. Its event is stored, with a position, as the transaction ends.

    Pass `version` if you hold a lock on the stream's snapshot. An event with `subjects` is for those who see
    all of them as they are now, and any other for those who see its `repository` and `plan`.
    """
    state = tenancy.current()
    if not state.writable or state.team_id != principal.team_id:
        raise RuntimeError("Events are appended inside `writing(principal.team_id)`.")
    data = payload.model_dump(mode="json")
    text = {name: data.pop(name) for name in payload.erasable}
    event = Event(
        team_id=principal.team_id,
        stream=stream,
        version=version or _lock_stream(state, stream) + 1,
        type=payload.stored_type,
        schema_version=payload.schema_version,
        origin=payload.origin,
        actor=principal.actor.model_dump(mode="json"),
        session=principal.actor.session or "",
        at=timezone.now(),
        repository=repository,
        plan=plan,
        subjects=list(subjects),
        administrative=payload.administrative,
        data=data,
        text=text,
    )
    project(event, payload)
    state.unsaved_events.append(event)
    state.last_step = _save_events
    return event


def _lock_stream(state: tenancy.TeamTransaction, stream: UUID) -> int:
    """Locks the stream and returns its latest version."""
    for event in reversed(state.unsaved_events):
        if event.stream == stream:
            return int(event.version)
    tenancy.lock(f"stream {stream}")
    return int(Event.objects.filter(stream=stream).aggregate(last=Max("version", default=0))["last"])


def _save_events(state: tenancy.TeamTransaction) -> None:
    if not state.unsaved_events:
        return
    rows = [{column: getattr(event, column) for column in _COLUMNS} for event in state.unsaved_events]
    statement = _SAVE_EVENTS.format(columns=", ".join(_COLUMNS))
    saved = sql.run(statement, count=len(rows), events=json.dumps(rows, default=str))
    positions = sorted(position for (position,) in saved)
    for event, position in zip(state.unsaved_events, positions, strict=True):
        event.position = position
    transaction.on_commit(partial(announce, state.team_id, positions[-1]))


def erase(*streams: UUID) -> None:
    """Permanently removes the erasable fields of these streams' stored events."""
    Event.objects.filter(stream__in=streams).update(text=None)


def rewrite(event: Event, columns: dict[str, Any]) -> None:
    """Overwrites columns of a stored event with their redacted values. The caller replays it."""
    sql.run("SELECT set_config('stoat.cutting', %(position)s, true)", position=str(event.position))
    Event.objects.filter(position=event.position).update(**columns)
