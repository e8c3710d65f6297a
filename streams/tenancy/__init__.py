"""Keeping teams apart. A transaction belongs to one team; outside one, Postgres shows no team content."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import transaction

from streams.postgres.connection import FIND_PGVECTOR, execute
from streams.refusals import Unavailable

# Local to the transaction: a session's setting would leak to the next user of the connection.
# The timeout frees the team's locks from a process that froze or lost its network.
# JIT compilation takes longer than any of our queries.
_ENTER_TEAM = f"""
SELECT row_security_active('streams_event'), set_config('stoat.team', %(team)s::integer::text, true),
       set_config('idle_in_transaction_session_timeout', '60s', true), set_config('jit', 'off', true),
       {FIND_PGVECTOR}, {{and_then}}
"""
# A team has two locks. Writers wait for the first, and give up at once on the second, which is held for long.
_UNLESS_PAUSED = "CASE WHEN pg_try_advisory_xact_lock_shared(%(team)s::integer, 1) THEN {} IS NOT NULL END"
_SHARED_WRITE_LOCK = _UNLESS_PAUSED.format("pg_advisory_xact_lock_shared(%(team)s::integer, 0)")
_EXCLUSIVE_WRITE_LOCK = _UNLESS_PAUSED.format("pg_advisory_xact_lock(%(team)s::integer, 0)")
_PAUSE_WRITES = "SELECT pg_advisory_xact_lock(%(team)s::integer, 1)"
_SHARED_LOCK = "SELECT pg_advisory_xact_lock_shared(hashtextextended(%(name)s, %(team)s))"
_TRY_LOCK = "SELECT pg_try_advisory_xact_lock(hashtextextended(%(name)s, %(team)s))"
_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended(%(name)s, %(team)s))"


class WritesPaused(Unavailable):
    def __init__(self) -> None:
        super().__init__(
            "This team is being rebuilt or redacted, so it can be read but not changed. Try again shortly.",
            retry_after=5,
        )


@dataclass
class TeamTransaction:
    team_id: int
    writable: bool = False
    unsaved_events: list[Any] = field(default_factory=list)  # `Event` rows, which the log saves at the end
    # Work that is put off until the end, to be done once: each function, and the ids to call it with.
    before_commit: dict[Callable[[set[UUID]], None], set[UUID]] = field(default_factory=dict)
    last_step: Callable[["TeamTransaction"], None] | None = None


_current: ContextVar[TeamTransaction | None] = ContextVar("team_transaction", default=None)


def current() -> TeamTransaction:
    state = _current.get()
    if state is None:
        raise RuntimeError("Team content is reached inside `in_team(team_id)` or `writing(team_id)`.")
    return state


def in_team(team_id: int) -> AbstractContextManager[TeamTransaction]:
    """Enters a team. A block inside another joins its transaction."""
    outer = _open_transaction(team_id)
    return nullcontext(outer) if outer else _transaction(team_id)


def writing(team_id: int, *, alone: bool = False) -> AbstractContextManager[TeamTransaction]:
    """Enters a team to append events; `alone` keeps every other writer out until the end.

    A block inside another is undone by itself if it raises, its events included.
    """
    outer, writers_lock = _open_transaction(team_id), _EXCLUSIVE_WRITE_LOCK if alone else _SHARED_WRITE_LOCK
    return _savepoint(outer, writers_lock) if outer else _transaction(team_id, writers_lock)


def _open_transaction(team_id: int) -> TeamTransaction | None:
    outer = _current.get()
    if outer and outer.team_id != team_id:
        raise RuntimeError("One transaction cannot serve two teams.")
    return outer


@contextmanager
def _transaction(team_id: int, writers_lock: str | None = None) -> Iterator[TeamTransaction]:
    state = TeamTransaction(team_id, writable=bool(writers_lock))
    previous = _current.set(state)
    try:
        with transaction.atomic():
            entering = _ENTER_TEAM.format(and_then=writers_lock or "true")
            [(is_isolated, *_, is_admitted)] = execute(entering, {"team": team_id})
            if not is_isolated:
                raise Unavailable(
                    "The server's database role bypasses row-level security, so it is not used."
                )
            if not is_admitted:
                raise WritesPaused
            yield state
            for step, ids in state.before_commit.items():
                step(ids)
            if state.last_step:
                state.last_step(state)
    finally:
        _current.reset(previous)


@contextmanager
def _savepoint(state: TeamTransaction, writers_lock: str) -> Iterator[TeamTransaction]:
    writable, appended = state.writable, len(state.unsaved_events)
    try:
        with transaction.atomic():
            if not writable or writers_lock == _EXCLUSIVE_WRITE_LOCK:
                [(is_admitted,)] = execute(f"SELECT {writers_lock}", {"team": state.team_id})
                if not is_admitted:
                    raise WritesPaused
            state.writable = True
            yield state
    except BaseException:
        state.writable = writable
        del state.unsaved_events[appended:]
        raise


def lock(name: str, *, shared: bool = False) -> None:
    """Waits for, and holds until the transaction ends, this team's lock on `name`."""
    execute(_SHARED_LOCK if shared else _LOCK, {"name": name, "team": current().team_id})


def try_lock(name: str) -> bool:
    """As `lock`, but returns False instead of waiting."""
    [(is_ours,)] = execute(_TRY_LOCK, {"name": name, "team": current().team_id})
    return bool(is_ours)


def pause_writes() -> None:
    """Refuses other writes until the transaction ends, because each that waited would hold a thread.

    Call it before `writing`, or it deadlocks with a writer that is waiting for this transaction.
    """
    execute(_PAUSE_WRITES, {"team": current().team_id})
