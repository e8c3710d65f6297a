"""Prints the ten memories nearest to each query by their vectors alone, which the API has no way to ask."""

from benchmarks.recall.django_setup import loaded_model  # isort: skip

import json
import sys
from pathlib import Path

from django.db.models import Q

from accounts.queries import find_team
from benchmarks.recall.suites import read_suites
from memories.models import Memory
from memories.search import vectors
from memories.search.places import Corpus
from streams.tenancy import in_team
from streams.tenancy.principal import Principal

if __name__ == "__main__":
    model, principal, ranked = loaded_model(), Principal.server(find_team("starter").pk), {}
    with in_team(principal.team_id):
        slugs = dict(Memory.objects.values_list("id", "slug"))
        for suite in read_suites(Path(sys.argv[1])):
            corpus = Corpus.of(principal, Q(repository=f"suite/{suite.name}"))
            for query in suite.queries:
                probe = vectors.QueryVector(model, model.query(query["text"]))
                measured = vectors.measure(probe, vectors.nearest(probe, corpus, None, 100))
                near = sorted(
                    (-nearness.closeness, slugs[key]) for _, key, nearness, _ in measured if nearness
                )
                ranked[query["id"]] = [slug for _, slug in near[:10]]
    print(json.dumps(ranked))
