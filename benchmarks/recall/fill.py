"""Fills a team's repository in bulk. It writes the snapshots and skips the log, which recall never reads.

python -m benchmarks.recall.fill SUITES EMBEDDED_NOTES TEAM REPOSITORY COUNT
"""

from benchmarks.recall.django_setup import loaded_model  # isort: skip

import pickle
import sys
import uuid
from itertools import islice
from pathlib import Path
from typing import get_args

from django.db import connection
from django.utils import timezone
from tqdm import tqdm

from accounts.actions.repositories import register_repository
from accounts.actions.teams import create_team
from accounts.models import Team
from benchmarks.recall.corpus import Made, made_memories
from benchmarks.recall.suites import read_suites
from memories.anchors.models import Anchor
from memories.events import Kind
from memories.models import Memory
from memories.search import embedding, hnsw
from memories.search.indexing import reindex
from memories.search.models import IndexedMemory
from stoat_client.fingerprints import Source, parse_target, take_baseline
from streams.tenancy import in_team, writing
from streams.tenancy.principal import Principal

BATCH = 500
ANCHORED_ONE_IN = 3


def embed_notes(suites: Path, file: Path) -> None:
    notes = [note for suite in read_suites(suites) for note in suite.notes]
    model = loaded_model()
    embedded = [
        (note, embedding.section_vectors(model, note["title"], note["tags"], note["body"]))
        for note in tqdm(notes, "Embedding the notes")
    ]
    file.write_bytes(pickle.dumps(embedded))


def memory_of(team_id: int, repository: str, made: Made) -> Memory:
    identity, now = uuid.uuid4(), timezone.now()
    return Memory(
        team_id=team_id,
        id=identity,
        slug=identity.hex,
        version=1,
        title=made.title,
        body=made.body,
        tags=made.tags,
        kind=get_args(Kind)[len(made.body) % len(get_args(Kind))],
        scope="repository",
        repository=repository,
        immutable=False,
        anchored=identity.int % ANCHORED_ONE_IN == 0,
        author={"person": "owner@example.com"},
        created_at=now,
        updated_at=now,
        recorded_digest=identity.hex,
    )


def anchor_of(memory: Memory, file: str) -> Anchor:
    return Anchor(
        team_id=memory.team_id,
        id=uuid.uuid4(),
        memory=memory,
        baseline=1,
        position=0,
        active=True,
        repository=memory.repository,
        target=file,
        fingerprints=take_baseline(parse_target(file), Source(file, file.encode()), []).to_json(),
        version=1,
        wording=1,
        taken_at=memory.created_at,
    )


def fill(embedded_notes: Path, slug: str, repository: str, count: int) -> None:
    team = Team.objects.filter(slug=slug).first() or create_team(slug, f"owner@{slug}.example.com")
    remaining = iter(tqdm(made_memories(embedded_notes, count, seed=count), slug, count))
    while batch := {memory_of(team.pk, repository, made): made for made in islice(remaining, BATCH)}:
        with writing(team.pk):
            register_repository(Principal.server(team.pk), repository)
            Memory.objects.bulk_create(batch)
            Anchor.objects.bulk_create(
                anchor_of(memory, made.file) for memory, made in batch.items() if memory.anchored
            )
            for memory in batch:
                reindex(memory.id)
        with in_team(team.pk):
            entries = IndexedMemory.objects.defer("terms").in_bulk([memory.id for memory in batch])
            embedding.store(
                loaded_model(), [(entries[memory.id], made.sections) for memory, made in batch.items()]
            )
    hnsw.ensure_index(team.pk, loaded_model())
    with connection.cursor() as cursor:
        cursor.execute("VACUUM (ANALYZE)")  # as autovacuum would within a minute or two


if __name__ == "__main__":
    suites, notes_file, team_slug, repository_name, total = sys.argv[1:]
    if not Path(notes_file).exists():
        embed_notes(Path(suites), Path(notes_file))
    fill(Path(notes_file), team_slug, repository_name, int(total))
    print("null")
