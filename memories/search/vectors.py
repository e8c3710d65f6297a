"""Which memories are near a query in meaning, and how near."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress, islice
from typing import NamedTuple
from uuid import UUID

import numpy as np
from pgvector import HalfVector

from memories.imported_text import IS_IMPORTED_TEXT
from memories.search import hnsw
from memories.search.bm25 import EntryNumbers
from memories.search.embedder import Embedder, Vectors
from memories.search.places import Corpus
from streams import sql
from streams.tenancy import current

# A graph walks past what a filter rejects. Below this share of the team, a scan of the rest is quicker.
_GRAPH_SHARE = 1 / 10
_MAX_BREADTH = 1000  # pgvector's limit
_MIN_GRAPH_RESULTS = 10

_NEAREST = """
SELECT (SELECT number FROM memories_entry WHERE memory_id = near.memory_id), distance FROM (
    SELECT memory_id, {vector} <#> %(query)t::halfvec AS distance FROM memories_section
    WHERE team_id = {team} AND model = {model} AND {rows}
    ORDER BY distance LIMIT %(count)s
) AS near
"""
_IN_PLACES = "place = ANY(%(places)b::bigint[])"
_NUMBERED = """memory_id = ANY(ARRAY(
    SELECT memory_id FROM memories_entry WHERE team_id = %(team)s AND number = ANY(%(numbers)b::integer[])
))"""
# The planner underestimates rows under row-level security, and would sort them all.
_PREFER_GRAPH = """
SELECT set_config('enable_sort', 'off', true), set_config('hnsw.iterative_scan', 'relaxed_order', true),
    set_config('hnsw.ef_search', %(breadth)s, true)
WHERE %(size)s > %(share)s * (
    SELECT coalesce(sum(memories), 0) FROM memories_block WHERE team_id = %(team)s AND NOT archived
)
"""
# `+ 0` and `OFFSET 0` leave the planner only the primary key, whatever its statistics say.
_DETAILS = f"""
SELECT entry.number, entry.memory_id, section.ordinal, section.detail,
    (SELECT {IS_IMPORTED_TEXT} FROM memories_memory WHERE id = entry.memory_id)
FROM memories_entry AS entry LEFT JOIN LATERAL (
    SELECT ordinal, detail FROM memories_section
    WHERE team_id = %(team)s AND memory_id = entry.memory_id AND model + 0 = %(model)s OFFSET 0
) AS section ON true
WHERE entry.team_id = %(team)s AND entry.number = ANY(%(numbers)b::integer[])
"""


@dataclass(frozen=True)
class QueryVector:
    """A query's vector, with the model that made it."""

    model: Embedder
    vector: Vectors


class Similarity(NamedTuple):
    closeness: float
    section: int
    passage: int


class Measured(NamedTuple):
    number: int
    memory_id: UUID
    similarity: Similarity | None  # of its nearest section, if this model has embedded it
    is_imported_text: bool


def nearest(
    query_vector: QueryVector, corpus: Corpus, allowed: EntryNumbers | None, count: int
) -> dict[int, float]:
    """The entries that the nearest sections belong to, each with a first estimate of its closeness."""
    size = corpus.size if allowed is None else len(allowed)
    wanted = count * corpus.size // max(size, 1)
    if size > hnsw.SCAN_LIMIT and not corpus.archived and _prefer_graph(size, wanted):
        found = _nearest(query_vector, _graph_statement(query_vector.model), wanted, places=corpus.places)
        sql.run("SET LOCAL enable_sort = DEFAULT")
        if allowed is not None:
            found = dict(compress(found.items(), np.isin(list(found), allowed)))
        # With fewer, the query's neighbourhood is full of what the filters reject.
        if len(found) >= _MIN_GRAPH_RESULTS:
            return found
    if allowed is None:
        return _nearest(query_vector, _scan_statement(_IN_PLACES), count, places=corpus.places)
    return _nearest(query_vector, _scan_statement(_NUMBERED), count, numbers=allowed.tolist())


def _prefer_graph(size: int, breadth: int) -> bool:
    """Steers the planner to the HNSW index, unless `size` memories are too small a share of the team's."""
    return bool(
        sql.run(_PREFER_GRAPH, size=size, share=_GRAPH_SHARE, breadth=str(min(breadth, _MAX_BREADTH)))
    )


def _graph_statement(model: Embedder) -> str:
    """The team and the model are literals because the graphs are partial indexes."""
    cast = f"vector::halfvec({model.dimensions})"
    rows = f"NOT archived AND {_IN_PLACES}"
    return _NEAREST.format(team=current().team_id, model=model.key, rows=rows, vector=cast)


def _scan_statement(rows: str) -> str:
    return _NEAREST.format(team="%(team)s", model="%(model)s", rows=rows, vector="vector")


def _nearest(
    query_vector: QueryVector, statement: str, count: int, **parameters: list[int]
) -> dict[int, float]:
    found = sql.run(
        statement,
        query=HalfVector(query_vector.vector).to_text(),
        model=query_vector.model.key,
        count=count,
        **parameters,
    )
    return {number: query_vector.model.closeness(-distance) for number, distance in reversed(found) if number}


def measure(query_vector: QueryVector | None, numbers: Collection[int]) -> list[Measured]:
    rows = sql.run(_DETAILS, numbers=list(numbers), model=query_vector.model.key if query_vector else 0)
    similarity: dict[int, Similarity] = {}
    if query_vector:
        width = query_vector.model.dimensions
        embedded = [(number, ordinal, detail) for number, _, ordinal, detail, _ in rows if detail]
        packed = np.frombuffer(b"".join(detail for _, _, detail in embedded), np.int8)
        stacked = packed.reshape(-1, width).astype(np.float32)
        # Not `@`, for which the linear algebra library would wake a thread on every core.
        lengths = np.sqrt(np.einsum("ij,ij->i", stacked, stacked))
        cosines = iter((np.einsum("ij,j->i", stacked, query_vector.vector) / lengths).tolist())
        for number, ordinal, detail in embedded:
            whole, *passages = islice(cosines, len(detail) // width)
            best = max(passages, default=whole)
            # The topic and the sentence must both fit.
            near = Similarity(
                query_vector.model.closeness((whole + best) / 2),
                ordinal,
                passages.index(best) if passages else 0,
            )
            similarity[number] = max(near, similarity.get(number, near))
    entries = {
        number: Measured(number, memory_id, similarity.get(number), bool(is_imported))
        for number, memory_id, _, _, is_imported in rows
    }
    return list(entries.values())
