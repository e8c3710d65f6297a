"""Prints the share of an exhaustive search's top five that the real one finds.

python -m benchmarks.recall.exactness SUITES TEAM REPOSITORY
"""

from benchmarks.recall.django_setup import loaded_model  # isort: skip

import sys
from pathlib import Path
from unittest.mock import patch

from accounts.queries import find_team
from benchmarks.recall.suites import read_suites
from memories.search import hnsw, places, postings, ranking
from memories.search.recall import EXTRA_HITS
from streams.tenancy import in_team
from streams.tenancy.principal import Principal


def top_fives(principal: Principal, repository: str, queries: list[str]) -> list[set[object]]:
    with in_team(principal.team_id):
        where = places.searched_places(principal, repository, None)
        found = (
            ranking.search(principal, text, where, limit=5 + EXTRA_HITS, min_relevance=0) for text in queries
        )
        return [{hit.memory_id for hit in findings.hits[:5]} for findings in found]


if __name__ == "__main__":
    loaded_model()
    texts = [
        query["text"]
        for suite in read_suites(Path(sys.argv[1]))
        for query in suite.queries
        if query["relevant"]
    ]
    asked = Principal.server(find_team(sys.argv[2]).pk), sys.argv[3], texts
    real = top_fives(*asked)
    # No graph, every prefix, and the best 1,000 by words and 2,000 by vectors judged in full.
    with (
        patch.object(hnsw, "SCAN_LIMIT", sys.maxsize),
        patch.object(postings, "_PREFIX_POSTINGS", 2**31),
        patch.object(ranking, "_SPARE_CANDIDATES", 1000),
    ):
        exact = top_fives(*asked)
    print(sum(len(one & other) for one, other in zip(real, exact, strict=True)) / sum(map(len, exact)))
