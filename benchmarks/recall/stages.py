"""Prints the mean milliseconds that each stage of a recall takes, without HTTP.

python -m benchmarks.recall.stages SUITES REPOSITORY TOKEN_FILE
"""

from benchmarks.recall.django_setup import loaded_model  # isort: skip

import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from accounts.authentication import token_principal
from benchmarks.recall.prepared import CHECKOUT
from benchmarks.recall.suites import read_suites
from memories.operations import memories as operations
from memories.search import bm25, ranking, vectors
from streams.operations.registry import OPERATIONS

STAGES = {
    "words": (bm25, "match"),
    "nearest": (vectors, "nearest"),
    "passages": (vectors, "measure"),
    "spelling": (ranking, "respelled"),
    "trust and excerpts": (operations, "answer"),
}
spent: Counter[str] = Counter()


def timed(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        started = time.perf_counter_ns()
        result = function(*arguments)
        spent[stage] += time.perf_counter_ns() - started
        return result

    return call


if __name__ == "__main__":
    suites, repository, token_file = sys.argv[1:]
    loaded_model()
    for name, (module, attribute) in STAGES.items():
        setattr(module, attribute, timed(name, getattr(module, attribute)))
    principal, recall = token_principal(Path(token_file).read_text()), timed("all", OPERATIONS["recall"].call)
    place = {"repository": repository, "checkout": {"repository": repository, "id": CHECKOUT}}
    queries = [query["text"] for suite in read_suites(Path(suites)) for query in suite.queries]
    for half in (queries[::2], queries[1::2]):  # the first warms up
        spent.clear()
        for query in half:
            recall(principal, {"query": query, **place})
    print(json.dumps({stage: round(total / 1e6 / len(half), 1) for stage, total in spent.items()}))
