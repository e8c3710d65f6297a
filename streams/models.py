from datetime import datetime
from typing import ClassVar, Self, TypeVar

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.fields.json import KT
from django.utils import timezone

from streams.tenancy import current
from streams.tenancy.constraints import TeamIsolation

_Row = TypeVar("_Row", bound=models.Model)

IN_SESSION = ~models.Q(session="")  # of events


class Tenant(models.Model):
    """A team's id, for the log and row-level security. `accounts` gives it a name and members."""

    id = models.AutoField(primary_key=True)


class LogHead(models.Model):
    """The position of a team's last event. Apart from the tenant row, which every foreign key locks."""

    team = models.OneToOneField(Tenant, models.CASCADE, primary_key=True, related_name="+")
    position = models.BigIntegerField(default=0)
    restored_to = models.BigIntegerField(null=True)  # where the log ended when a backup was last restored


class DataKey(models.Model):
    """A key that stored secrets are encrypted with, itself encrypted with the server's secret key."""

    wrapped = models.TextField()


class TeamManager(models.Manager[_Row]):
    def get_queryset(self) -> models.QuerySet[_Row]:
        # Outside a team's transaction this raises, where row-level security would silently return nothing.
        return super().get_queryset().filter(team_id=current().team_id)


class TeamRow(models.Model):
    """Team content. Every subclass lists `TeamIsolation` among its constraints."""

    team = models.ForeignKey(Tenant, models.DO_NOTHING, related_name="+", db_index=False)

    objects: ClassVar[TeamManager[Self]] = TeamManager()

    class Meta:
        abstract = True


class Snapshot(TeamRow):
    """Team content that only projections write: a rebuild empties it and replays the log."""

    class Meta:
        abstract = True


class Event(TeamRow):
    """Append-only: a trigger allows no change but a redaction's."""

    pk = models.CompositePrimaryKey("team", "position")
    position = models.BigIntegerField()
    stream = models.UUIDField()
    version = models.IntegerField()
    type = models.TextField()
    schema_version = models.SmallIntegerField()
    origin = models.TextField()
    actor = models.JSONField()
    # Copies from `actor`: under row-level security, an index on a JSON key cannot be used.
    session = models.TextField(blank=True, db_collation="C")
    person = models.GeneratedField(
        expression=KT("actor__person"), output_field=models.TextField(), db_persist=True
    )
    at = models.DateTimeField()
    repository = models.TextField(blank=True)
    plan = models.TextField(blank=True)
    subjects = ArrayField(models.UUIDField())
    administrative = models.BooleanField()
    data = models.JSONField()
    text = models.JSONField(null=True)

    class Meta:
        constraints = [
            TeamIsolation(name="event_isolation"),
            models.UniqueConstraint(fields=["team", "stream", "version"], name="event_stream_version"),
        ]
        indexes = [
            models.Index(
                fields=["team", "position"],
                condition=models.Q(administrative=True),
                name="event_administrative",
            ),
            models.Index(fields=["team", "session", "position"], name="event_by_session"),
            models.Index(fields=["team", "at"], condition=IN_SESSION, name="event_by_time"),
            models.Index(fields=["team", "person", "at"], condition=IN_SESSION, name="event_by_person"),
            models.Index(
                fields=["team", "repository", "at"], condition=IN_SESSION, name="event_by_repository"
            ),
        ]

    @property
    def claimed_at(self) -> datetime:
        """For an imported event, the time that its file gave. Its `at` is that of the import."""
        claimed = self.actor.get("imported", {}).get("at")
        return datetime.fromisoformat(claimed) if claimed else self.at

    @property
    def dated(self) -> datetime:
        """When it happened, which cannot be after it was stored."""
        return min(self.claimed_at, self.at)


class Subject(Snapshot):
    """The present name and place of something that events are about. It decides who may see them."""

    id = models.UUIDField(primary_key=True)
    name = models.TextField()
    repository = models.TextField(blank=True)
    plan = models.TextField(blank=True)
    owner = models.IntegerField(default=0, db_default=0)  # the one person who sees it; 0 if it is shared

    class Meta:
        constraints = [TeamIsolation(name="subject_isolation")]
        indexes = [
            models.Index(fields=["team"], name="subject_team"),
            models.Index(fields=["team", "owner"], condition=models.Q(owner__gt=0), name="subject_personal"),
        ]


class MaintenanceJob(TeamRow):
    """A rebuild or a redaction, which a worker does."""

    class Kind(models.TextChoices):
        REBUILD = "rebuild"
        REDACTION = "redaction"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True)
    kind = models.TextField(choices=Kind)
    state = models.TextField(choices=State, default=State.QUEUED)
    requested_by = models.TextField(blank=True)  # a person's address; blank for the server's operator
    encrypted_arguments = models.TextField(blank=True)  # emptied when it finishes
    attempts = models.IntegerField(default=0)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [TeamIsolation(name="maintenancejob_isolation")]
        indexes = [models.Index(fields=["team", "created_at"], name="maintenancejob_by_age")]


class JobCursor(TeamRow):
    """How far a background job has read the team's log."""

    reader = models.TextField()
    position = models.BigIntegerField(default=0)

    class Meta:
        db_table = "streams_bookmark"
        constraints = [
            TeamIsolation(name="bookmark_isolation"),
            models.UniqueConstraint(fields=["team", "reader"], name="bookmark_once"),
        ]
