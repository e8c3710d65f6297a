import zlib
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models

from streams.models import Snapshot
from streams.tenancy.constraints import SameTeam, TeamIsolation


def team_foreign_key(to: Any, on_delete: Any = models.DO_NOTHING, related_name: str = "+") -> Any:
    """With no constraint or index of its own: a table's `SameTeam` and its indexes include the team."""
    return models.ForeignKey(to, on_delete, related_name=related_name, db_constraint=False, db_index=False)


class Memory(Snapshot):
    id = models.UUIDField(primary_key=True)  # its stream, and its subject
    slug = models.TextField(db_collation="C")
    version = models.IntegerField()
    title = models.TextField()
    body = models.TextField()
    kind = models.TextField()
    tags = ArrayField(models.TextField())
    applies_to = ArrayField(models.TextField(), default=list, db_default=[])
    scope = models.TextField()
    repository = models.TextField(blank=True)  # for repository scope, and session scope inside a repository
    plan = models.TextField(blank=True)
    session = models.TextField(blank=True)  # a principal's `session_key`
    owner = models.IntegerField(default=0, db_default=0)  # for personal scope, the person's id
    immutable = models.BooleanField()
    archived = models.BooleanField(default=False)
    redacted = models.BooleanField(default=False)  # its text was erased for good
    anchored = models.BooleanField(default=False)
    # A change to it awaits a merge, or is to make it a successor. This spares all other reads a query.
    has_pending = models.BooleanField(default=False, db_default=False)
    provisional = models.BooleanField(default=False, db_default=False)  # see `memories.provisional`
    reported_wrong = models.BooleanField(default=False, db_default=False)  # it has an open `WrongReport`
    author = models.JSONField()
    revised_by = models.JSONField(null=True)  # who last changed the title or the body
    vouched_by = ArrayField(models.TextField(), default=list)  # people, for the present title and body
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    imported_at = models.DateTimeField(null=True)  # if it was, `created_at` is what its file said
    # These two recognise a record that is sent again.
    recorded_digest = models.TextField()
    retry_key = models.TextField(blank=True)

    class Meta:
        constraints = [
            TeamIsolation(name="memory_isolation"),
            models.UniqueConstraint(fields=["team", "id"], name="memory_in_team"),
            models.UniqueConstraint(fields=["team", "slug", "owner"], name="memory_slug"),
            models.UniqueConstraint(
                fields=["team", "retry_key"], condition=~models.Q(retry_key=""), name="memory_retry_key"
            ),
        ]
        indexes = [
            models.Index(fields=["team", "recorded_digest"], name="memory_recorded_digest"),
            models.Index(fields=["team", "-updated_at"], name="memory_newest"),
            models.Index(fields=["team", "plan"], name="memory_by_plan"),
            models.Index(fields=["team", "owner"], condition=models.Q(owner__gt=0), name="memory_personal"),
            models.Index(fields=["team"], condition=~models.Q(applies_to=[]), name="memory_with_patterns"),
            models.Index(fields=["team"], condition=models.Q(reported_wrong=True), name="memory_reported"),
        ]

    @property
    def text_digest(self) -> str:
        """Tells one wording from another. A version cannot, since a branch may have a wording of its own."""
        text = f"{self.title}\n{self.body}"
        return f"{zlib.crc32(text.encode()):08x}"


class Link(Snapshot):
    pk = models.CompositePrimaryKey("team", "source", "relation", "target")
    source = team_foreign_key(Memory)
    relation = models.TextField()
    target = team_foreign_key(Memory)

    class Meta:
        constraints = [
            TeamIsolation(name="link_isolation"),
            SameTeam(field="source", name="link_source"),
            SameTeam(field="target", name="link_target"),
        ]
        indexes = [models.Index(fields=["team", "target"], name="link_by_target")]
