from django.contrib.postgres.fields import ArrayField
from django.db import models

from streams.models import Snapshot
from streams.tenancy.constraints import TeamIsolation


class MemoryFacets(Snapshot):
    """All that lists filter, count and order a memory by, in a row that is narrow enough to scan."""

    memory_id = models.UUIDField(primary_key=True)
    updated_at = models.DateTimeField()
    owner = models.IntegerField()
    archived = models.BooleanField()
    kind = models.TextField()
    trust = models.TextField()  # in the team view
    scope = models.TextField()
    repository = models.TextField(blank=True)
    author = models.TextField(blank=True)
    tags = ArrayField(models.TextField())
    undelivered_since = models.DateTimeField(null=True)  # when it arrived, until a caller is given it

    class Meta:
        db_table = "memories_facets"
        constraints = [TeamIsolation(name="facets_isolation")]
        indexes = [
            models.Index(
                fields=["team", "archived", "-updated_at", "memory_id"],
                include=["owner"],
                name="facets_newest",
            ),
            models.Index(
                fields=["team", "undelivered_since", "memory_id"],
                condition=models.Q(archived=False, owner=0, undelivered_since__isnull=False),
                name="facets_undelivered",
            ),
            models.Index(
                fields=["team", "repository", "undelivered_since", "memory_id"],
                condition=models.Q(archived=False, owner=0),
                name="facets_by_repository",
            ),
        ]


class FacetTotal(Snapshot):
    """How many rows of `MemoryFacets` have one value. Never zero, so that no erased word stays behind."""

    pk = models.CompositePrimaryKey("team", "archived", "owner", "facet", "value")
    archived = models.BooleanField()
    owner = models.IntegerField()
    facet = models.TextField()
    value = models.TextField()
    memories = models.IntegerField()

    class Meta:
        constraints = [TeamIsolation(name="facettotal_isolation")]
