"""The background job that gives memories their vectors."""

import time
from collections.abc import Sequence

import numpy as np
from django.db.models import Q, QuerySet
from pgvector import HalfVector

from memories.models import Memory
from memories.pending.queries import pending_texts
from memories.search import hnsw, passages
from memories.search.embedder import Embedder, Vectors, embedder, is_configured
from memories.search.models import IndexedMemory, SectionEmbedding
from memories.search.places import Corpus
from streams import sql
from streams.tenancy import in_team
from streams.tenancy.principal import Principal

# How long one team keeps the worker. Another team's new memory waits for about this long.
_TURN_SECONDS = 0.5
_TURN_MEMORIES = 100
_COPIED_FIELDS = ("team_id", "memory_id", "place", "archived", "wording")

# One worker to a team. Its transaction is idle while the model runs, which can be long for a large model.
_TRY_LOCK = """
SELECT pg_try_advisory_xact_lock(hashtextextended('embedding', %(team)s)),
    set_config('idle_in_transaction_session_timeout', '10min', true)
"""


def _unembedded(model: Embedder | None) -> QuerySet[IndexedMemory]:
    # Two ranges, because an index cannot answer "is not".
    return IndexedMemory.objects.filter(
        Q(model__lt=model.key) | Q(model__gt=model.key) if model else Q(model=0)
    )


def pending_embeddings(principal: Principal) -> int:
    """How many of the memories that the caller sees still wait for the model."""
    if not is_configured():
        return 0
    return _unembedded(embedder()).filter(block__in=Corpus.of(principal, Q()).blocks).count()


def is_pending() -> bool:
    model = embedder(wait=False)
    return model is not None and (_unembedded(model).exists() or hnsw.is_due(model))


def embed_pending(team_id: int) -> bool:
    model = embedder()
    if not model:
        return False
    with in_team(team_id):
        [(is_locked, _)] = sql.run(_TRY_LOCK)
        if not is_locked:
            return False
        more, is_graph_due = _embed_newest(model), hnsw.is_due(model)
    if is_graph_due:
        hnsw.ensure_index(team_id, model)
    return more


def _embed_newest(model: Embedder) -> bool:
    ends = time.monotonic() + _TURN_SECONDS
    newest = _unembedded(model).order_by("-changed_at")
    wordings = dict(newest.values_list("memory_id", "wording")[:_TURN_MEMORIES])
    embedded = {}
    for memory in Memory.objects.filter(id__in=wordings).order_by("-updated_at"):
        embedded[memory.id] = section_vectors(model, memory.title, memory.tags, memory.body)
        for text in pending_texts(memory):
            embedded[memory.id] += section_vectors(model, *text)
        if time.monotonic() > ends:
            break
    # Locked only now, so that no write waits for the model. What changed meanwhile gets another turn.
    locked = IndexedMemory.objects.filter(memory_id__in=embedded).select_for_update(skip_locked=True)
    unchanged = [entry for entry in locked if entry.wording == wordings[entry.memory_id]]
    store(model, [(entry, embedded[entry.memory_id]) for entry in unchanged])
    return bool(unchanged and newest.first())


def section_vectors(model: Embedder, title: str, tags: Sequence[str], body: str) -> list[Vectors]:
    """For each section, its vector followed by those of its passages. Every one is read under the title."""
    heading = f"{title}\n{' '.join(tags)}\n"
    found = []
    for spans in passages.sections(body):
        whole = (spans[0][0], spans[-1][1])
        pieces = [whole, *spans] if len(spans) > 1 else [whole]
        found.append(model.texts([heading + body[start:end] for start, end in pieces]))
    return found


def store(model: Embedder, embedded: Sequence[tuple[IndexedMemory, list[Vectors]]]) -> None:
    ids = [entry.memory_id for entry, _ in embedded]
    SectionEmbedding.objects.filter(memory_id__in=ids).delete()
    IndexedMemory.objects.filter(memory_id__in=ids).update(model=model.key)
    rows = []
    for entry, sections in embedded:
        shared = {name: getattr(entry, name) for name in _COPIED_FIELDS}
        for ordinal, vectors in enumerate(sections):
            detail = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
            rows.append(
                SectionEmbedding(
                    **shared,
                    ordinal=ordinal,
                    model=model.key,
                    vector=HalfVector(vectors[0]),
                    detail=detail.tobytes(),
                )
            )
    SectionEmbedding.objects.bulk_create(rows)
