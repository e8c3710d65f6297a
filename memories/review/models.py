from django.db import models

from memories.models import Memory, team_foreign_key
from streams.models import TeamRow
from streams.tenancy.constraints import TeamIsolation


class DuplicatePair(TeamRow):
    """Two memories that may be duplicates. A task finds these, and deletes one when either is reworded."""

    newer = team_foreign_key(Memory)
    older = team_foreign_key(Memory)
    likeness = models.FloatField()
    dismissed = models.BooleanField(default=False)

    class Meta:
        db_table = "memories_resemblance"
        constraints = [
            TeamIsolation(name="resemblance_isolation"),
            models.UniqueConstraint(fields=["team", "newer", "older"], name="resemblance_once"),
        ]
        indexes = [models.Index(fields=["team", "older"], name="resemblance_by_older")]
