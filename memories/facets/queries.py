"""The memories that a choice of facets gives, and their counts. For callers who see every repository."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from uuid import UUID

from django.db import connection
from django.db.models import Q, QuerySet, Sum

from memories.facets.models import FacetTotal, MemoryFacets
from memories.queries import id_array
from streams.tenancy.principal import Principal
from streams.tenancy.viewer import Viewer

# A memory has one value of each of these, and any number of tags.
SINGLE_FACETS = ("kind", "trust", "scope", "repository", "author")
FACETS = (*SINGLE_FACETS, "tag")

Counts = dict[str, Counter[str]]

# A column for each of FACETS, of which one is filled, and then the count.
_COUNT = """
WITH counted AS ({rows})
SELECT {columns}, NULL, count(*) FROM counted GROUP BY GROUPING SETS ({columns})
UNION ALL
SELECT {nulls}, tag, count(*) FROM (SELECT unnest(tags) AS tag FROM counted) AS tags GROUP BY tag
"""


def totals(principal: Principal, *, archived: bool = False) -> Counts:
    counts: Counts = {facet: Counter() for facet in FACETS}
    stored = FacetTotal.objects.filter(Viewer.of(principal).rows(), archived=archived)
    for facet, value, number in stored.values_list("facet", "value").annotate(Sum("memories")):
        counts[facet][value] = number
    return counts


@dataclass(frozen=True)
class Selection:
    """The memories, in use or archived, that have all the `chosen` values. `among` is what a search found."""

    principal: Principal
    chosen: Mapping[str, Sequence[str]] = field(default_factory=dict)
    archived: bool = False
    among: Collection[UUID] | None = None

    def rows(self) -> QuerySet[MemoryFacets]:
        return self._candidates().filter(self._condition())

    def counts(self) -> Counts:
        """Counts at most about half the team's rows: a wide choice is the totals less what it leaves out."""
        if self.among is not None:
            return _count(self.rows())
        whole = totals(self.principal, archived=self.archived)
        size = whole["kind"].total()
        if not (self.chosen and size):
            return whole
        share = prod(whole[facet][value] / size for facet, values in self.chosen.items() for value in values)
        if share < 1 / 2:
            return _count(self.rows())
        left_out = _count(self._candidates().exclude(self._condition()))
        return {facet: whole[facet] - left_out[facet] for facet in FACETS}

    def _candidates(self) -> QuerySet[MemoryFacets]:
        rows = MemoryFacets.objects.filter(Viewer.of(self.principal).rows(), archived=self.archived)
        return rows if self.among is None else rows.filter(memory_id__in=id_array(self.among))

    def _condition(self) -> Q:
        return Q(
            *(
                ("tags__contains", [value]) if facet == "tag" else (facet, value)
                for facet, values in self.chosen.items()
                for value in values
            )
        )


def _count(rows: QuerySet[MemoryFacets]) -> Counts:
    select, parameters = rows.values(*SINGLE_FACETS, "tags").query.sql_with_params()
    nulls = ", ".join("NULL" for _ in SINGLE_FACETS)
    counts: Counts = {facet: Counter() for facet in FACETS}
    with connection.cursor() as cursor:
        cursor.execute(_COUNT.format(rows=select, columns=", ".join(SINGLE_FACETS), nulls=nulls), parameters)
        for *values, number in cursor.fetchall():
            for facet, value in zip(FACETS, values, strict=True):
                if value:
                    counts[facet][value] = number
    return counts
