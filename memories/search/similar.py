"""The memories that a new one may repeat or contradict. On words alone, so as not to wait for the model."""

import numpy as np

from memories.models import Memory
from memories.schemas import Similar
from memories.search import bm25, places, postings
from memories.search.models import OCCURRENCE
from memories.search.places import Corpus
from memories.search.terms import PART, WHOLE, weighted_terms
from stoat_common.text import shortened
from streams import sql
from streams.tenancy.principal import Principal

_MAX_RESULTS = 3
_TERMS = 16
_MIN_LIKENESS = 0.4
_EXCERPT = 200

_SUMMARIES = f"""
SELECT entry.number, slug, title, left(body, {_EXCERPT + 1})
FROM memories_entry AS entry JOIN memories_memory AS memory ON memory.id = entry.memory_id
WHERE entry.team_id = %(team)s AND entry.number = ANY(%(numbers)b::integer[])
    AND entry.place = ANY(%(places)b::bigint[]) AND memory.id <> %(own)s
ORDER BY array_position(%(numbers)b::integer[], entry.number)
"""


def similar(principal: Principal, memory: Memory) -> list[Similar]:
    """Each with its likeness: the share of the new memory's weightiest terms that it has as strongly."""
    nearby = places.searched_places(
        principal, memory.repository, memory.plan, everywhere=memory.scope == "global"
    )
    corpus = Corpus.of(principal, nearby)
    weights = weighted_terms(memory.title, memory.tags, memory.body)
    words = [(term, weight) for term, weight in weights.most_common() if term[0] not in (PART, WHOLE)]
    chosen = words[:_TERMS]
    found, _ = postings.read(corpus, [term for term, _ in chosen])
    if not found:
        return []
    own = np.array([(0, min(weight, 999), min(weights.total(), 9999)) for _, weight in chosen], OCCURRENCE)
    shared = np.zeros(1 + max(int(occurrences["number"].max()) for occurrences in found.values()))
    attainable = 0.0
    for (term, _), worth in zip(chosen, bm25.saturation(corpus, own), strict=True):
        occurrences = found.get(term, postings.NONE)
        idf = corpus.idf(len(occurrences))
        shared[occurrences["number"]] += idf * np.minimum(bm25.saturation(corpus, occurrences), worth)
        attainable += idf * worth
    alike = np.flatnonzero(shared >= _MIN_LIKENESS * attainable)
    best = alike[np.argsort(-shared[alike], kind="stable")[: _MAX_RESULTS + 1]].tolist()  # one may be itself
    return [
        Similar(
            slug=slug,
            title=title,
            excerpt=shortened(start, _EXCERPT),
            likeness=round(shared[number] / attainable, 2),
        )
        for number, slug, title, start in sql.run(
            _SUMMARIES, numbers=best, own=memory.id, places=corpus.places
        )
    ][:_MAX_RESULTS]
