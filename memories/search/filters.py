"""Filters on what a search may return. They apply before any limit."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce

import numpy as np
from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import QuerySet

from memories.models import Memory
from memories.search import postings
from memories.search.bm25 import EntryNumbers
from memories.search.models import IndexedMemory
from memories.search.places import Corpus
from memories.search.terms import label


@dataclass(frozen=True)
class SearchFilters:
    """Any of `kinds`, all of `tags`, and in `among`. The first two are much the quicker in a large team."""

    kinds: Collection[str] = ()
    tags: Collection[str] = ()
    among: QuerySet[Memory] | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.kinds or self.tags) and self.among is None

    def apply(self, memories: QuerySet[Memory]) -> QuerySet[Memory]:
        if self.kinds:
            memories = memories.filter(kind__in=self.kinds)
        if self.tags:
            memories = memories.filter(tags__contains=list(self.tags))
        return memories if self.among is None else memories.filter(id__in=self.among.values("id"))

    def numbers(self, corpus: Corpus) -> EntryNumbers | None:
        """The corpus's entries that pass. None if nothing is filtered."""
        conditions = [[label("tag", tag)] for tag in self.tags]
        if self.kinds:
            conditions.append([label("kind", kind) for kind in self.kinds])
        passing = []
        if conditions:
            found, _ = postings.read(corpus, [term for terms in conditions for term in terms])
            for terms in conditions:
                passing.append(np.concatenate([found.get(term, postings.NONE)["number"] for term in terms]))
        if self.among is not None:
            entries = IndexedMemory.objects.filter(
                block__in=corpus.blocks, memory_id__in=self.among.values("id")
            )
            passing.append(np.array(entries.aggregate(all=ArrayAgg("number", default=[]))["all"]))
        return (
            reduce(lambda kept, more: kept[np.isin(kept, more)], passing).astype(np.intp) if passing else None
        )
