"""Anchors come from the log. The other tables hold current state, which clients can send again."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from memories.models import Memory, team_foreign_key
from streams.models import Snapshot, TeamRow
from streams.tenancy.constraints import SameTeam, TeamIsolation

NO_BASELINE = 0
# The owner of the checkout that stands for a repository's default branch.
TEAM = ""


class Anchor(Snapshot):
    """One anchor in one of a memory's baselines."""

    id = models.UUIDField(primary_key=True)  # derived from the event, so that findings outlive a rebuild
    memory = team_foreign_key(Memory)
    baseline = models.IntegerField()  # counts from 1 in each memory
    position = models.SmallIntegerField()
    active = models.BooleanField()  # False once its baseline is retired
    # Of a change that awaits its merge: a marker, at NO_BASELINE, or its baseline, below that.
    is_pending = models.BooleanField(default=False, db_default=False)
    repository = models.TextField(blank=True)  # blank until a baseline or the author names one
    target = models.TextField(db_collation="C")
    fingerprints = models.JSONField(null=True)
    committed = models.BooleanField(default=False)
    outdated = models.BooleanField(default=False)
    commit = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    checkout = models.TextField(blank=True)
    version = models.IntegerField()  # of the event that made it
    taken_at = models.DateTimeField()
    wording = models.IntegerField()
    previous_wording = models.IntegerField(null=True)
    # The version that reworded the memory for later code than this, which then verifies nothing.
    reworded_at = models.IntegerField(null=True)
    # Why a client could take no baseline at the author's commit, and the token to tell.
    problem = models.TextField(blank=True, default="", db_default="")
    author = models.UUIDField(null=True)

    class Meta:
        constraints = [
            TeamIsolation(name="anchor_isolation"),
            SameTeam(field="memory", name="anchor_memory"),
        ]
        indexes = [
            models.Index(fields=["team", "memory"], name="anchor_by_memory"),
            models.Index(fields=["team", "repository", "target"], name="anchor_by_target"),
            models.Index(
                fields=["team", "author"], condition=models.Q(author__isnull=False), name="anchor_by_author"
            ),
            models.Index(
                fields=["team"], condition=models.Q(baseline=NO_BASELINE), name="anchor_unverifiable"
            ),
        ]


class Checkout(TeamRow):
    """One working tree as one token reports it, or a repository's team view."""

    id = models.UUIDField(primary_key=True)  # see `checkouts.checkout_id`
    owner = models.TextField(blank=True)  # a principal's `key`, or TEAM
    repository = models.TextField()
    name = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    commit = models.TextField(blank=True)
    dropped_commit = models.TextField(blank=True)  # the team view's last tip that a force-push replaced
    # The name of the clone's remote. For the team view, that of the clone which last moved it.
    source = models.TextField(blank=True, default="", db_default="")
    # Another remote that an admin lets move the team view.
    chosen_source = models.TextField(blank=True, default="", db_default="")
    # Set while the team view is in doubt. A later tip that contains this commit settles that.
    disputed_by = models.TextField(blank=True, default="", db_default="")
    state = models.TextField(blank=True)  # the client's label for the findings that it has sent
    complete_at = models.BigIntegerField(null=True)  # the log position at which no anchor lacked a finding
    reported_by = models.JSONField(default=dict)
    reported_at = models.DateTimeField()
    # Only for a listing: how many of its files are here, how many there are, and the commit's history.
    listed_files = models.IntegerField(null=True)
    total_files = models.IntegerField(null=True)
    ancestors = ArrayField(models.TextField(), null=True)

    class Meta:
        constraints = [
            TeamIsolation(name="checkout_isolation"),
            models.UniqueConstraint(fields=["team", "id"], name="checkout_in_team"),
        ]
        indexes = [models.Index(fields=["team", "owner", "reported_at"], name="checkout_by_owner")]

    @property
    def is_team_view(self) -> bool:
        return self.owner == TEAM

    @property
    def is_listing(self) -> bool:
        return self.listed_files is not None

    @property
    def is_listed_whole(self) -> bool:
        return self.is_listing and self.listed_files == self.total_files


class ListedFile(TeamRow):
    """A file in a checkout that has no client."""

    pk = models.CompositePrimaryKey("team", "checkout", "path")
    checkout = team_foreign_key(Checkout, models.CASCADE)
    path = models.TextField(db_collation="C")
    blob = models.TextField()

    class Meta:
        constraints = [
            TeamIsolation(name="listedfile_isolation"),
            SameTeam(field="checkout", name="listedfile_checkout"),
        ]


class AnchorBlobs(TeamRow):
    """The git blob ids for a baseline that was taken without them. Its event stays as it is."""

    pk = models.CompositePrimaryKey("team", "anchor_id")
    anchor_id = models.UUIDField()
    memory_id = models.UUIDField()
    blobs = ArrayField(models.TextField())
    earlier_blobs = ArrayField(models.TextField(), null=True)

    class Meta:
        constraints = [TeamIsolation(name="anchorblobs_isolation")]


class AnchorFinding(TeamRow):
    """The state of one anchor in one checkout, as a client reported it."""

    pk = models.CompositePrimaryKey("team", "checkout", "anchor_id")
    checkout = team_foreign_key(Checkout, models.CASCADE)
    anchor_id = models.UUIDField()
    memory_id = models.UUIDField()
    state = models.TextField(blank=True)  # blank: the checkout has moved on, and not reported this again
    reason = models.TextField(blank=True)
    unreached = models.TextField(blank=True)  # why the code is not known ever to have been there
    moved_to = models.TextField(blank=True, db_collation="C")
    changed_uses = ArrayField(models.TextField(), default=list)
    evidence = models.JSONField(null=True)  # an `Evidence`, if a client has weighed the change
    landed = models.BooleanField(default=False)  # the team view has held the code, now or earlier

    class Meta:
        db_table = "memories_finding"
        constraints = [
            TeamIsolation(name="finding_isolation"),
            SameTeam(field="checkout", name="finding_checkout"),
        ]
        indexes = [
            models.Index(
                fields=["team", "checkout", "moved_to"],
                condition=~models.Q(moved_to=""),
                name="finding_moved",
            )
        ]


class CachedTrust(TeamRow):
    """A memory's trust in one checkout, as the worker last computed it. For lists, never for recall."""

    pk = models.CompositePrimaryKey("team", "checkout", "memory")
    checkout = team_foreign_key(Checkout, models.CASCADE)
    memory = team_foreign_key(Memory, related_name="verdicts")
    of_team_view = models.BooleanField()
    pending = models.BooleanField(default=True)
    trust = models.TextField(default="unverified")
    doubt = models.TextField(blank=True, default="", db_default="")
    awaiting_merge = models.BooleanField(default=False)
    since = models.DateTimeField()
    announced = models.JSONField(default=list)  # each anchor's [state, moved_to, doubt], as last announced

    class Meta:
        db_table = "memories_verdict"
        constraints = [
            TeamIsolation(name="verdict_isolation"),
            SameTeam(field="checkout", name="verdict_checkout"),
            # No key to the memory: checking it would make a checkout's report wait for a rebuild.
        ]
        indexes = [
            models.Index(fields=["team", "memory"], name="verdict_by_memory"),
            models.Index(
                fields=["team", "checkout"], condition=models.Q(pending=True), name="verdict_pending"
            ),
            models.Index(
                fields=["team", "memory"],
                condition=models.Q(of_team_view=True)
                & (models.Q(trust="stale") | models.Q(awaiting_merge=True)),
                name="verdict_to_review",
            ),
        ]


class DailyTrustCount(TeamRow):
    """How many live memories had each trust in the team view, when a day's last count was made."""

    pk = models.CompositePrimaryKey("team", "day")
    day = models.DateField()
    counts = models.JSONField()
    counted_at = models.DateTimeField()

    class Meta:
        db_table = "memories_trusttally"
        constraints = [TeamIsolation(name="trusttally_isolation")]
