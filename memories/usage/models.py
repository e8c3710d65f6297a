"""No event makes the counts, so they have no key to a memory's row, and a rebuild leaves them alone.

A `repository` here is the name that it had at the time: filter by `memories.usage.queries.in_repository`.
"""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from memories.models import Memory, team_foreign_key
from streams.models import Snapshot, TeamRow
from streams.tenancy.constraints import SameTeam, TeamIsolation


class MemoryUsage(TeamRow):
    """A memory's totals. One that was never delivered, opened or rated has no row."""

    pk = models.CompositePrimaryKey("team", "memory")
    memory = team_foreign_key(Memory, related_name="usage")
    delivered = models.BigIntegerField(default=0)
    routes = models.JSONField(default=dict)  # `delivered`, by route
    last_delivered_at = models.DateTimeField(null=True)
    opened = models.BigIntegerField(default=0)
    fixed = models.BigIntegerField(default=0)  # observed: offered for a failed command, which then passed
    helped = models.BigIntegerField(default=0)
    irrelevant = models.BigIntegerField(default=0)
    wrong = models.BigIntegerField(default=0)
    # In people, from the ratings that are kept. Each person has one vote, shared among their verdicts.
    helped_votes = models.FloatField(default=0)
    irrelevant_votes = models.FloatField(default=0)
    first_helped_other_at = models.DateTimeField(null=True)  # someone other than its author

    class Meta:
        constraints = [TeamIsolation(name="memoryusage_isolation")]
        indexes = [
            models.Index(
                fields=["team", f"-{column}"],
                condition=models.Q((f"{column}__gt", 0)),
                name=f"usage_by_{column}",
            )
            for column in ("helped_votes", "irrelevant_votes", "fixed")
        ]


class DailyUsage(TeamRow):
    """One counter for one day. Nothing about a personal memory is counted here.

    By the caller's repository, which may be blank:
    - `sessions`, and `sessions_given` for those that were given a memory;
    - `delivered_ROUTE`, and `fixed`;
    - `recalls` that had a query and `failures` that a hook searched for, each also with `_unanswered`.

    By the memory's repository: `opened`, each verdict, and `first_helped_other`.
    """

    pk = models.CompositePrimaryKey("team", "day", "repository", "counter")
    day = models.DateField()
    repository = models.TextField(blank=True)
    counter = models.TextField()
    count = models.BigIntegerField()

    class Meta:
        constraints = [TeamIsolation(name="dailyusage_isolation")]


class CountedSession(TeamRow):
    """Keeps a session from being counted twice."""

    pk = models.CompositePrimaryKey("team", "key")
    key = models.UUIDField()  # a digest of the counter, the repository and the session
    day = models.DateField()

    class Meta:
        constraints = [TeamIsolation(name="countedsession_isolation")]
        indexes = [models.Index(fields=["team", "day"], name="countedsession_by_day")]


class Rating(TeamRow):
    """A session's latest verdict on a memory."""

    memory = team_foreign_key(Memory)
    voter = models.IntegerField()  # a principal's `owner_id`: tokens that one made for another share 0
    rater = models.TextField()  # a principal's `key`
    session = models.UUIDField()  # a digest of its name
    verdict = models.TextField()
    at = models.DateTimeField()

    class Meta:
        constraints = [
            TeamIsolation(name="rating_isolation"),
            models.UniqueConstraint(fields=["team", "memory", "rater", "session"], name="rating_once"),
        ]
        indexes = [models.Index(fields=["team", "at"], name="rating_by_age")]


class WrongReport(Snapshot):
    pk = models.CompositePrimaryKey("team", "memory", "number")
    memory = team_foreign_key(Memory, models.CASCADE)
    number = models.IntegerField()  # its event's version
    version = models.IntegerField()  # the memory's, which it is about
    change = models.IntegerField(null=True)  # the pending revision that it is about instead
    actor = models.JSONField()
    note = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    at = models.DateTimeField()
    settled_in = models.IntegerField(null=True)  # the memory's version that confirmed or revised it

    class Meta:
        constraints = [
            TeamIsolation(name="wrongreport_isolation"),
            SameTeam(field="memory", name="wrongreport_memory"),
        ]


class StaleSpell(TeamRow):
    """A time for which a shared memory was stale on the default branch. A task reads these from the log."""

    memory = team_foreign_key(Memory)
    repository = models.TextField()
    drifted = ArrayField(models.UUIDField())  # digests of the anchors that have not recovered
    began_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    # confirmed, revised, archived, superseded, or recovered if the code came back.
    outcome = models.TextField(blank=True)
    settled_by = models.JSONField(null=True)  # an actor; null if it recovered

    class Meta:
        constraints = [
            TeamIsolation(name="stalespell_isolation"),
            models.UniqueConstraint(
                fields=["team", "memory"], condition=models.Q(ended_at=None), name="stalespell_open"
            ),
        ]
        indexes = [models.Index(fields=["team", "ended_at"], name="stalespell_by_end")]


class UsageSettings(Snapshot):
    keeps_unanswered = models.BooleanField()

    class Meta:
        constraints = [
            TeamIsolation(name="usagesettings_isolation"),
            models.UniqueConstraint(fields=["team"], name="usagesettings_once"),
        ]


class UnansweredQuery(TeamRow):
    """Kept only if the team chose to, and without who asked."""

    text = models.TextField()
    repository = models.TextField(blank=True)
    day = models.DateField()
    count = models.IntegerField(default=0)
    group = models.BigIntegerField(null=True)  # the id of the first that meant the same; null until grouped
    model = models.BigIntegerField(null=True)  # the key of the embedder that made `vector`
    vector = models.BinaryField(null=True)

    class Meta:
        constraints = [
            TeamIsolation(name="unansweredquery_isolation"),
            models.UniqueConstraint(fields=["team", "day", "repository", "text"], name="unanswered_once"),
        ]
