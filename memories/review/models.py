from django.db import models

from streams.models import TeamRow
from streams.tenancy.constraints import TeamIsolation


class DuplicatePair(TeamRow):
    """Two memories that may say the same. No snapshot: a job finds these, and rewording either ends one."""

    newer = models.ForeignKey(
        "memories.Memory", models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    older = models.ForeignKey(
        "memories.Memory", models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    likeness = models.FloatField()
    dismissed = models.BooleanField(default=False)

    class Meta:
        db_table = "memories_resemblance"
        constraints = [
            TeamIsolation(name="resemblance_isolation"),
            models.UniqueConstraint(fields=["team", "newer", "older"], name="resemblance_once"),
        ]
        indexes = [models.Index(fields=["team", "older"], name="resemblance_by_older")]
