"""The search index. It holds all but redacted memories, and `indexing` alone writes its snapshots."""

import hashlib
from collections.abc import Iterable

import numpy as np
from django.contrib.postgres.fields import ArrayField
from django.db import models
from pgvector.django import HalfVectorField

from streams.models import Snapshot, TeamRow
from streams.tenancy.constraints import TeamIsolation

# What a posting holds for each memory: its entry's number, the term's weight in it, and its length.
OCCURRENCE = np.dtype([("number", "<u4"), ("weight", "<u2"), ("length", "<u2")])
# Small enough that the posting of a term that every memory has still fits in a page.
BLOCK_SIZE = 512
PLACE_FIELDS = ("scope", "repository", "plan", "session", "owner", "archived")


def fingerprint(parts: Iterable[str]) -> int:
    return int.from_bytes(hashlib.sha256("\0".join(parts).encode()).digest()[:8], signed=True)


def place_key(row: models.Model) -> int:
    """What is archived counts as a place of its own, so that no recall reads it."""
    *names, owner, archived = (getattr(row, field) for field in PLACE_FIELDS)
    return fingerprint([*names, *(str(part) for part in (owner, archived) if part)])


class IndexBlock(Snapshot):
    """Up to BLOCK_SIZE memories of one place. It has a memory's place columns, so one filter fits both.

    A search adds up the statistics of the blocks that it reads, so other places never affect a result.
    """

    pk = models.CompositePrimaryKey("team", "number")
    number = models.IntegerField()
    scope = models.TextField()
    repository = models.TextField(blank=True)
    plan = models.TextField(blank=True)
    session = models.TextField(blank=True)
    owner = models.IntegerField(default=0, db_default=0)
    archived = models.BooleanField(default=False, db_default=False)
    place = models.BigIntegerField()  # the fingerprint of those six
    memories = models.IntegerField(default=0)
    length = models.IntegerField(default=0)

    class Meta:
        db_table = "memories_block"
        constraints = [TeamIsolation(name="block_isolation")]


class Posting(Snapshot):
    """A term's occurrences in one block, packed: a row for each would be too slow to read without pruning."""

    pk = models.CompositePrimaryKey("team", "term", "block")
    term = models.TextField(db_collation="C")
    block = models.IntegerField()
    occurrences = models.BinaryField()

    class Meta:
        constraints = [TeamIsolation(name="posting_isolation")]


class IndexedMemory(Snapshot):
    """A memory's entry in the index. Postings refer to it by `number`."""

    memory_id = models.UUIDField(primary_key=True)
    number = models.IntegerField()
    block = models.IntegerField()
    place = models.BigIntegerField()
    archived = models.BooleanField(default=False, db_default=False)
    wording = models.BigIntegerField()  # the fingerprint of the title, tags and body
    # The fingerprint of the slug and the anchors. A migration sets 0 to have the memory indexed again.
    names = models.BigIntegerField(db_default=0)
    kind = models.TextField()
    length = models.IntegerField()
    terms = ArrayField(models.TextField())
    model = models.BigIntegerField()  # the key of the model that embedded it; 0 if none has
    changed_at = models.DateTimeField()

    class Meta:
        db_table = "memories_entry"
        constraints = [
            TeamIsolation(name="entry_isolation"),
            models.UniqueConstraint(fields=["team", "number"], name="entry_number"),
        ]
        indexes = [
            models.Index(fields=["team", "model", "-changed_at"], name="entry_to_embed"),
            models.Index(fields=["team"], condition=models.Q(names=0), name="entry_outdated"),
        ]


class SectionEmbedding(TeamRow):
    """The vectors of about a thousand characters of a memory. No snapshot, so they outlive a rebuild."""

    pk = models.CompositePrimaryKey("team", "memory_id", "ordinal")
    memory_id = models.UUIDField()
    ordinal = models.SmallIntegerField()
    place = models.BigIntegerField()
    archived = models.BooleanField(default=False, db_default=False)  # keeps it out of the team's graph
    wording = models.BigIntegerField()
    model = models.BigIntegerField()
    vector = HalfVectorField()
    detail = models.BinaryField()  # that vector again and then each passage's, a byte to a dimension

    class Meta:
        db_table = "memories_section"
        constraints = [TeamIsolation(name="section_isolation")]
        indexes = [models.Index(fields=["team", "model", "place"], name="section_by_place")]
