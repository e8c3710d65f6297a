from django.db import models

from memories.models import Memory, team_foreign_key
from streams.models import Snapshot
from streams.tenancy.constraints import SameTeam, TeamIsolation


class PendingChange(Snapshot):
    """A change to a memory that awaits its merge. Its markers and its baseline are rows of `Anchor`."""

    pk = models.CompositePrimaryKey("team", "memory", "version")
    memory = team_foreign_key(Memory)
    version = models.IntegerField()  # of the event that proposed it
    action = models.TextField()
    successor_id = models.UUIDField(null=True)
    edits = models.JSONField()  # the editable fields that a revision changes
    anchoring = models.JSONField(null=True)
    code = models.JSONField()  # a `baselines.StoredCode`
    reason = models.TextField(blank=True)
    repository = models.TextField()
    branch = models.TextField(blank=True)
    actor = models.JSONField()
    since = models.DateTimeField()
    overtaken = models.BooleanField(default=False)  # another change to the memory has landed since

    class Meta:
        constraints = [
            TeamIsolation(name="pendingchange_isolation"),
            SameTeam(field="memory", name="pendingchange_memory"),
        ]
