"""Counting and filtering memories by facet. For callers who see the whole team."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import Count, F, Func, QuerySet, TextField
from django.db.models.fields.json import KT

from memories.anchors.queries import with_team_trust
from memories.models import Memory

# Each facet that has one value to a memory, and the column that holds it.
COLUMNS = {
    "kind": "kind",
    "trust": "team_trust",
    "scope": "scope",
    "repository": "repository",
    "author": "person",
}


def _with_columns(memories: QuerySet[Memory], facets: Collection[str]) -> QuerySet[Any]:
    """Trust takes a join, so it is added only where it is needed."""
    memories = memories.annotate(person=KT("author__person"))
    joins = "trust" in facets and COLUMNS["trust"] not in memories.query.annotations
    return with_team_trust(memories) if joins else memories


def narrowed(memories: QuerySet[Memory], chosen: Mapping[str, str]) -> QuerySet[Memory]:
    return _with_columns(memories, chosen).filter(
        **{COLUMNS[facet]: value for facet, value in chosen.items()}
    )


def count(memories: QuerySet[Memory], facets: Collection[str] = COLUMNS.keys()) -> dict[str, Counter[str]]:
    """In one pass: Postgres counts each combination of values, and there are far fewer of those."""
    counts: dict[str, Counter[str]] = {facet: Counter() for facet in facets}
    combinations = _with_columns(memories, facets).values_list(*(COLUMNS[facet] for facet in facets))
    for *values, number in combinations.annotate(number=Count("*")):
        for facet, value in zip(facets, values, strict=True):
            if value:
                counts[facet][value] += number
    return counts


def count_tags(memories: QuerySet[Memory], limit: int) -> Counter[str]:
    tags = memories.annotate(tag=Func(F("tags"), function="unnest", output_field=TextField()))
    return Counter(
        dict(tags.values_list("tag").annotate(number=Count("*")).order_by("-number", "tag")[:limit])
    )
