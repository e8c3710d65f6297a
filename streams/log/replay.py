"""Rebuilding a team's snapshots from its log."""

from collections.abc import Callable

from django.apps import apps
from django.db import connection
from django.db.models import QuerySet

from streams.log.payloads import payload_of, project
from streams.models import Event, Snapshot
from streams.tenancy import in_team, lock, pause_writes, writing

# Takes the stage, the steps done in it, and its steps in all, or 0 if it has no count.
ProgressReport = Callable[[str, int, int], None]

_SNAPSHOTS = "snapshots"


def snapshot_models() -> list[type[Snapshot]]:
    return [model for model in apps.get_models() if issubclass(model, Snapshot)]


def rebuild(team_id: int, report: ProgressReport = lambda stage, done, total: None) -> int:
    """Returns how many events it replayed. Until it commits, readers see the old rows and nobody writes."""
    with in_team(team_id) as transaction:
        pause_writes()
        with writing(team_id, alone=True), connection.cursor() as cursor:
            # Not through the ORM, whose cascades would take rows that no event brings back, such as vectors.
            for model in snapshot_models():
                cursor.execute(f'DELETE FROM "{model._meta.db_table}" WHERE team_id = %s', [team_id])
            replayed = replay(Event.objects.all(), report)
        # After the steps that the replay left, so that readers wait only for the commit.
        transaction.before_commit[lambda _: lock(_SNAPSHOTS)] = set()
        return replayed


def hold_snapshots() -> None:
    """Keeps a rebuild from committing until this transaction ends, for reads that must fit each other."""
    lock(_SNAPSHOTS, shared=True)


def replay(events: QuerySet[Event], report: ProgressReport) -> int:
    """Applies `events` in order, to snapshots that the caller has emptied. Returns their number."""
    total = events.count()
    for done, event in enumerate(events.order_by("position").iterator(chunk_size=100)):
        report("replaying", done, total)
        project(event, payload_of(event))
    report("indexing", 0, 0)  # which happens as the transaction ends
    return total
