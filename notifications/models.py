import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from memories.models import team_foreign_key
from streams.models import TeamRow
from streams.tenancy.constraints import SameTeam, TeamIsolation


class Topic(models.TextChoices):
    """In the order that a message lists them."""

    DECISION_WAITING = "decision_waiting", "A decision is waiting"
    GATE_FAILED = "gate_failed", "A gate failed"
    PLAN_STUCK = "plan_stuck", "A plan is stuck"
    PLAN_DONE = "plan_done", "A plan is done"
    MEMORY_DRIFTED = "memory_drifted", "A memory drifted with high doubt"
    MEMORY_WRONG = "memory_wrong", "A memory was called wrong"


class Destination(TeamRow):
    """A channel or a webhook, and how delivery to it stands. Kept out of the log, to be deleted with ease."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    name = models.TextField()
    service = models.TextField()  # a key of `SERVICES`
    # Binary, so that a redaction, which searches all text, cannot cut into them.
    encrypted_url = models.BinaryField()
    encrypted_secret = models.BinaryField(default=b"")
    topics = ArrayField(models.TextField(choices=Topic))
    repositories = ArrayField(models.TextField())  # empty: all of the team's
    repositories_as_of = models.DateTimeField(default=timezone.now)  # when those were their names
    created_at = models.DateTimeField(default=timezone.now)

    position = models.BigIntegerField()  # how much of the log it has been told about
    due_at = models.DateTimeField(null=True, default=timezone.now)  # null: stopped, until a test or a change
    leased_until = models.DateTimeField(null=True)  # while a worker sends to it
    testing = models.BooleanField(default=False)
    delivered_at = models.DateTimeField(null=True)
    failures = models.IntegerField(default=0)  # since the last delivery
    failed_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)  # the last failure's

    class Meta:
        constraints = [
            TeamIsolation(name="destination_isolation"),
            models.UniqueConstraint(fields=["team", "id"], name="destination_in_team"),
        ]

    @property
    def status(self) -> str:
        if self.testing:
            return "testing"
        if self.due_at is None:
            return "stopped"
        if self.failures:
            return "failing"
        return "working" if self.delivered_at else "untested"


class Announcement(TeamRow):
    """Keeps a destination from being told the same thing again for as long as it stays true."""

    pk = models.CompositePrimaryKey("team", "destination", "subject", "key")
    destination = team_foreign_key(Destination, models.CASCADE)
    subject = models.UUIDField()
    key = models.UUIDField()

    class Meta:
        constraints = [
            TeamIsolation(name="announcement_isolation"),
            SameTeam(field="destination", name="announcement_destination"),
        ]
