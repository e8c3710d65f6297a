"""Search: words and meaning each name candidates, and every candidate is then judged on both."""

import logging
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from memories.models import Memory
from memories.queries import live_memories
from memories.search import bm25, excerpts, passages, vectors
from memories.search.bm25 import Numbers, WordMatches
from memories.search.embedder import Embedder, embedder
from memories.search.filters import SearchFilters
from memories.search.models import place_key
from memories.search.places import Corpus
from memories.search.query import Query, interpretations, is_plain
from memories.search.relevance import STRONG, default_bar, relevances
from memories.search.spelling import respelled
from memories.search.terms import Term
from memories.search.vectors import QueryVector, Similarity
from memories.supersession import EVERY_PLACE, find_supersessions
from streams.tenancy.principal import Principal

logger = logging.getLogger(__name__)

_SPARE_CANDIDATES = 10
# A large corpus has more near ties. At this size, twice as many candidates are gathered.
_DOUBLE_EFFORT = 35_000
_NO_FILTERS = SearchFilters()
# A query is embedded while the database reads its postings.
_embedding = ThreadPoolExecutor(thread_name_prefix="query")


class Hit(NamedTuple):
    memory_id: UUID
    relevance: float
    nearness: Similarity | None = None


@dataclass(frozen=True)
class SearchResults:
    hits: list[Hit]  # the most relevant first
    semantic: bool  # False: on words alone
    places: Collection[int]
    rarity: Mapping[Term, float] = field(default_factory=dict)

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
        near = passages.start(memory.body, hit.nearness.section, hit.nearness.passage) if hit.nearness else 0
        return excerpts.excerpt(memory.body, self.rarity, near, length)


def search(
    principal: Principal,
    text: str,
    places: Q = EVERY_PLACE,
    narrowing: SearchFilters = _NO_FILTERS,
    *,
    limit: int,
    min_relevance: float | None = None,
    with_superseded: bool = False,
) -> SearchResults:
    """The live memories in `places` that fit `text`, which is neither stored nor logged.

    With no text, the newest ones. `places` is a filter on scope, repository, plan and session alone.
    """
    text, count = text.strip(), limit + _SPARE_CANDIDATES
    if text:
        findings = _rank(principal, places, text, narrowing, count)
        bar = default_bar(findings.best) if min_relevance is None else min_relevance
        hits = [hit for hit in findings.hits[:count] if hit.relevance >= bar]
    else:
        newest = narrowing.apply(live_memories(principal, places)).order_by("-updated_at")
        hits = [Hit(memory_id, 1.0) for memory_id in newest.values_list("id", flat=True)[:count]]
        findings = SearchResults(hits, embedder(wait=False) is not None, Corpus.of(principal, places).places)
    if not with_superseded:
        hits = _replace_superseded(principal, hits, places, narrowing)
    return replace(findings, hits=hits[:limit])


def _rank(principal: Principal, places: Q, text: str, narrowing: SearchFilters, count: int) -> SearchResults:
    model = embedder()
    start_probing = cache(lambda gist: _embedding.submit(_probe, model, gist))
    if is_plain(text):
        start_probing(text)
    corpus = Corpus.of(principal, places)
    allowed, attempts = narrowing.numbers(corpus), []

    def attempt(query: Query) -> WordMatches:
        probing = start_probing(query.gist)
        matches = bm25.match(corpus, query)
        probe = probing.result()
        candidates = _candidates(corpus, matches, probe, allowed, count)
        hits = _judged(corpus, matches, probe, candidates, query.confidence)
        attempts.append(SearchResults(hits, probe is not None, corpus.places, matches.rarity))
        return matches

    for query in interpretations(text, corpus):
        unknown = attempt(query).unknown
        if attempts[-1].best >= STRONG:
            break
        if guess := respelled(query, unknown, corpus):
            attempt(guess)
    return max(attempts, key=lambda findings: findings.best)


def _candidates(
    corpus: Corpus, matches: WordMatches, probe: QueryVector | None, allowed: Numbers | None, count: int
) -> set[int]:
    """The best by words, and those of the nearest that look best before their passages are read."""
    effort = 1 + min(corpus.size / _DOUBLE_EFFORT, 3)
    near = vectors.nearest(probe, corpus, allowed, int(3 * count * effort)) if probe else {}
    estimates = relevances(matches, list(near), list(near.values()), corpus.size)
    ranked = [number for _, number in sorted(zip(estimates, near, strict=True), reverse=True)]
    return {*matches.ranked(allowed, int(count * effort)), *ranked[: int(count * effort**0.5)]}


def _judged(
    corpus: Corpus, matches: WordMatches, probe: QueryVector | None, candidates: set[int], confidence: float
) -> list[Hit]:
    """The most relevant first, and of two that are equal, the later."""
    measured = sorted(vectors.measure(probe, candidates), reverse=True)
    numbers = [number for number, _, _ in measured]
    closeness = [nearness.closeness if nearness else None for _, _, nearness in measured]
    values = relevances(matches, numbers, closeness, corpus.size)
    hits = [
        Hit(memory_id, confidence * value, nearness)
        for (_, memory_id, nearness), value in zip(measured, values, strict=True)
    ]
    return sorted(hits, key=lambda hit: -hit.relevance)


def _probe(model: Embedder | None, text: str) -> QueryVector | None:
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
