from django.contrib.postgres.fields import ArrayField
from django.db import models

from streams.models import Snapshot, TeamRow
from streams.tenancy.constraints import SameTeam, TeamIsolation

UNFINISHED = models.Q(finding__isnull=True) | ~models.Q(finding__state="done")  # of nodes
TEAM_VIEW = "team view"  # the `service` of a watch that clients report on, and that is never polled


class Plan(Snapshot):
    id = models.UUIDField(primary_key=True)  # its stream
    slug = models.TextField()
    version = models.IntegerField()  # counts edits, not progress
    title = models.TextField()
    description = models.TextField(blank=True)
    source = models.TextField()
    # Every repository that it has ever named, because its history still tells of them.
    repositories = ArrayField(models.TextField())
    done = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    author = models.JSONField()
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField()

    class Meta:
        constraints = [
            TeamIsolation(name="plan_isolation"),
            models.UniqueConstraint(fields=["team", "id"], name="plan_in_team"),
            models.UniqueConstraint(fields=["team", "slug"], name="plan_slug"),
        ]


class Node(Snapshot):
    id = models.UUIDField(primary_key=True)  # its stream
    plan = models.ForeignKey(Plan, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False)
    key = models.TextField()  # the id that the plan gives it
    position = models.IntegerField()  # past the nodes that it needs; for a question, among its node's others
    spec = models.JSONField()  # a `NodeSpec`
    asked_from = models.TextField(blank=True)  # for a question: the key of the node whose holder asked it
    attached_number = models.IntegerField(null=True)
    finding = models.JSONField(null=True)  # a `NodeOutcome`
    claim = models.JSONField(null=True)  # a `Claim`
    requested_at = models.DateTimeField(null=True)  # when a decision began to wait

    class Meta:
        constraints = [TeamIsolation(name="node_isolation"), SameTeam(field="plan", name="node_plan")]
        indexes = [
            models.Index(fields=["team", "plan"], name="node_by_plan"),
            models.Index(fields=["team"], condition=models.Q(claim__isnull=False), name="node_claimed"),
        ]


class Watch(TeamRow):
    """A node whose state is read from an outside service, and when to read it next."""

    id = models.UUIDField(primary_key=True)  # the node's
    plan = models.TextField()
    service = models.TextField()
    target = models.JSONField()  # a `NodeSpec` with only its criteria
    urgent = models.BooleanField()  # other work waits for it
    due_at = models.DateTimeField()
    failures = models.IntegerField(default=0)
    answers = models.JSONField(default=dict)  # the response cache by URL, or the `commit` last reported on

    class Meta:
        constraints = [TeamIsolation(name="watch_isolation")]
        indexes = [
            models.Index(fields=["team", "due_at"], name="watch_due"),
            models.Index(fields=["team", "plan"], name="watch_by_plan"),
        ]


class PendingMail(TeamRow):
    """One person's mail about decisions that began to wait, until the mail server has taken it."""

    person_id = models.BigIntegerField()
    decisions = ArrayField(models.UUIDField())  # the nodes' streams
    due_at = models.DateTimeField()

    class Meta:
        constraints = [TeamIsolation(name="pendingmail_isolation")]


class ServicePause(TeamRow):
    """Keeps a team's requests away from a service while a worker is using it, or during a rate limit."""

    pk = models.CompositePrimaryKey("team", "service")
    service = models.TextField()
    until = models.DateTimeField()

    class Meta:
        constraints = [TeamIsolation(name="servicepause_isolation")]


class Credential(TeamRow):
    """A team's token for one code host. It is kept out of the log so that it can be deleted."""

    service = models.TextField()  # an `Observer.name`
    encrypted = models.TextField()
    set_by = models.JSONField()
    set_at = models.DateTimeField()

    class Meta:
        constraints = [
            TeamIsolation(name="credential_isolation"),
            models.UniqueConstraint(fields=["team", "service"], name="credential_once"),
        ]
