"""Hybrid search: BM25 and vectors each propose candidates, and every candidate is then scored on both."""

import logging
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from memories.models import Memory
from memories.queries import live_memories
from memories.search import bm25, excerpts, passages, vectors
from memories.search.bm25 import EntryNumbers, WordMatches
from memories.search.embedder import Embedder, embedder
from memories.search.filters import SearchFilters
from memories.search.models import place_key
from memories.search.places import Corpus
from memories.search.query import Query, interpretations, is_plain
from memories.search.relevance import MATCH, STRONG, default_threshold, lead_threshold, relevances
from memories.search.spelling import respelled
from memories.search.terms import Term
from memories.search.vectors import QueryVector, Similarity
from memories.supersession import EVERY_PLACE, find_supersessions
from streams import sql
from streams.log.replay import hold_snapshots
from streams.tenancy.principal import Principal

logger = logging.getLogger(__name__)

_SPARE_CANDIDATES = 10
# A large corpus has more near ties. At this size, twice as many candidates are gathered.
_DOUBLE_EFFORT = 35_000
_ABOUT_AS_RELEVANT = 0.75
_RANKED_BY_MEANING = 100  # of a wide search
_NO_FILTERS = SearchFilters()
_embedding_pool = ThreadPoolExecutor(thread_name_prefix="query")

Embeddings = Callable[[str], Future[QueryVector | None]]  # by the text, each made once

_MEMORY_IDS = """
SELECT number, memory_id FROM memories_entry WHERE team_id = %(team)s AND number = ANY(%(numbers)b::integer[])
"""


class Hit(NamedTuple):
    memory_id: UUID
    relevance: float
    similarity: Similarity | None = None
    is_imported_text: bool = False


@dataclass(frozen=True)
class SearchResults:
    hits: list[Hit]  # the most relevant first
    semantic: bool  # False: on words alone
    places: Collection[int]
    idf: Mapping[Term, float] = field(default_factory=dict)
    near_misses: list[Hit] = field(default_factory=list)  # just under the threshold
    words: WordMatches | None = None

    @property
    def best(self) -> float:
        return self.hits[0].relevance if self.hits else 0

    def memories(self, start: int = 0, stop: int | None = None) -> list[tuple[Hit, Memory]]:
        """Loads that slice of the hits, without any that was archived or moved away a moment ago."""
        hits = self.hits[start:stop]
        rows = Memory.objects.filter(id__in=[hit.memory_id for hit in hits], archived=False)
        found = {memory.id: memory for memory in rows if place_key(memory) in self.places}
        return [(hit, found[hit.memory_id]) for hit in hits if hit.memory_id in found]

    def excerpt(self, hit: Hit, memory: Memory, length: int) -> str:
        near = (
            passages.start(memory.body, hit.similarity.section, hit.similarity.passage)
            if hit.similarity
            else 0
        )
        return excerpts.excerpt(memory.body, self.idf, near, length)


def start_embedding(text: str) -> Embeddings:
    """For `search`. The sooner it is called, the more of the database's work it overlaps."""
    text = text.strip()
    model = embedder(wait=bool(text))
    embeddings = cache(lambda gist: _embedding_pool.submit(_embed_query, model, gist))
    if text and is_plain(text):
        embeddings(text)
    return embeddings


def search(
    principal: Principal,
    text: str,
    places: Q = EVERY_PLACE,
    filters: SearchFilters = _NO_FILTERS,
    *,
    limit: int,
    min_relevance: float | None = None,
    with_superseded: bool = False,
    embeddings: Embeddings | None = None,
) -> SearchResults:
    """The live memories in `places` that fit `text`, which is neither stored nor logged.

    With no text, the newest ones. `places` is a filter on scope, repository, plan and session alone.
    """
    text, count, threshold = text.strip(), limit + _SPARE_CANDIDATES, 0.0
    if text:
        results = _rank(principal, places, text, embeddings or start_embedding(text), filters, count)
        threshold = default_threshold(results.best) if min_relevance is None else min_relevance
        ranked = _recorded_first(results.hits, max(threshold, MATCH))
        hits = [hit for hit in ranked[:count] if hit.relevance >= lead_threshold(threshold)]
    else:
        # A busy file's commits must not crowd out what was recorded about it.
        order = ["-updated_at"] if filters.among is None else ["provisional", "-updated_at"]
        newest = filters.apply(live_memories(principal, places)).order_by(*order)
        hits = [Hit(memory_id, 1.0) for memory_id in newest.values_list("id", flat=True)[:count]]
        results = SearchResults(hits, embedder(wait=False) is not None, Corpus.of(principal, places).places)
    if not with_superseded:
        hits = _replace_superseded(principal, hits, places, filters)
    matches = [hit for hit in hits if hit.relevance >= threshold]
    near_misses = [hit for hit in hits if hit.relevance < threshold]
    return replace(results, hits=matches[:limit], near_misses=near_misses)


def search_widely(principal: Principal, text: str, *, limit: int, archived: bool) -> SearchResults:
    """For a person's list: `search`'s best in every place, and then the rest that match on words alone."""
    embeddings = start_embedding(text)
    results = _rank(
        principal, EVERY_PLACE, text, embeddings, _NO_FILTERS, _RANKED_BY_MEANING, archived=archived
    )
    threshold = default_threshold(results.best)
    ranked = _recorded_first(results.hits, MATCH)
    hits = {hit.memory_id: hit for hit in ranked if hit.relevance >= threshold}
    numbers = results.words.certain(limit) if results.words else []
    memory_ids = dict(sql.run(_MEMORY_IDS, numbers=numbers))
    for memory_id in filter(None, map(memory_ids.get, numbers)):
        hits.setdefault(memory_id, Hit(memory_id, MATCH))
    return replace(results, hits=list(hits.values())[:limit])


def _rank(
    principal: Principal,
    places: Q,
    text: str,
    embeddings: Embeddings,
    filters: SearchFilters,
    count: int,
    *,
    archived: bool = False,
) -> SearchResults:
    hold_snapshots()  # a rebuild numbers the index anew
    corpus = Corpus.of(principal, places, archived=archived)
    allowed, attempts = filters.numbers(corpus), []

    def attempt(query: Query) -> WordMatches:
        embedding = embeddings(query.gist)
        matches = bm25.match(corpus, query)
        query_vector = embedding.result()
        candidates = _candidates(corpus, matches, query_vector, allowed, count)
        hits = _scored_hits(corpus, matches, query_vector, candidates, query.confidence)
        attempts.append(
            SearchResults(hits, query_vector is not None, corpus.places, matches.idf, words=matches)
        )
        return matches

    for query in interpretations(text, corpus):
        unknown = attempt(query).unknown
        if attempts[-1].best >= STRONG:
            break
        guess = respelled(query, unknown, corpus)
        if guess:
            attempt(guess)
    return max(attempts, key=lambda results: results.best)


def _candidates(
    corpus: Corpus,
    matches: WordMatches,
    query_vector: QueryVector | None,
    allowed: EntryNumbers | None,
    count: int,
) -> set[int]:
    """The best by words, and those of the nearest that look best before their passages are read."""
    effort = 1 + min(corpus.size / _DOUBLE_EFFORT, 3)
    near = vectors.nearest(query_vector, corpus, allowed, int(3 * count * effort)) if query_vector else {}
    estimates = relevances(matches, list(near), list(near.values()), corpus.size)
    ranked = [number for _, number in sorted(zip(estimates, near, strict=True), reverse=True)]
    return {*matches.ranked(allowed, int(count * effort)), *ranked[: int(count * effort**0.5)]}


def _scored_hits(
    corpus: Corpus,
    matches: WordMatches,
    query_vector: QueryVector | None,
    candidates: set[int],
    confidence: float,
) -> list[Hit]:
    """The most relevant first, and of two that are equal, the later."""
    measured = sorted(vectors.measure(query_vector, candidates), reverse=True)
    numbers = [entry.number for entry in measured]
    closeness = [entry.similarity.closeness if entry.similarity else None for entry in measured]
    values = relevances(matches, numbers, closeness, corpus.size)
    hits = [
        Hit(entry.memory_id, confidence * value, entry.similarity, entry.is_imported_text)
        for entry, value in zip(measured, values, strict=True)
    ]
    return sorted(hits, key=lambda hit: -hit.relevance)


def _recorded_first(hits: list[Hit], bar: float) -> list[Hit]:
    """Imported text follows each recorded match that is about as relevant, and takes its relevance."""
    recorded = [hit.relevance for hit in hits if not hit.is_imported_text and hit.relevance >= bar]

    def giving_way(hit: Hit) -> Hit:
        rivals = [relevance for relevance in recorded if relevance >= _ABOUT_AS_RELEVANT * hit.relevance]
        return hit._replace(relevance=min([hit.relevance, *rivals]))

    lowered = [giving_way(hit) if hit.is_imported_text else hit for hit in hits]
    return sorted(lowered, key=lambda hit: (-hit.relevance, hit.is_imported_text))


def _embed_query(model: Embedder | None, text: str) -> QueryVector | None:
    try:
        return QueryVector(model, model.query(text)) if model else None
    except Exception as error:  # whatever the runtime raises; its message could quote the query
        logger.warning("A recall is on words alone: the model failed with %s.", type(error).__name__)
        return None


def _replace_superseded(
    principal: Principal, hits: list[Hit], places: Q, filters: SearchFilters
) -> list[Hit]:
    """A successor that passes the filters takes the rank and relevance of the best hit that it replaces."""
    ids = [hit.memory_id for hit in hits]
    successors = find_supersessions(principal, ids, places).latest(ids)
    if successors and not filters.is_empty:
        candidates = Memory.objects.filter(id__in=set().union(*successors.values()))
        passing = set(filters.apply(candidates).values_list("id", flat=True))
        successors = {memory_id: found & passing for memory_id, found in successors.items()}
    placed: dict[UUID, Hit] = {}
    for hit in hits:
        for memory_id in sorted(successors.get(hit.memory_id, {hit.memory_id})):
            placed.setdefault(memory_id, hit if memory_id == hit.memory_id else Hit(memory_id, hit.relevance))
    return list(placed.values())
