"""Where a search looks."""

import math
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from memories.models import Memory
from memories.queries import id_array, live_memories
from memories.search.models import IndexBlock
from memories.supersession import superseded_ids
from streams.tenancy.principal import Principal
from streams.tenancy.viewer import Viewer

# Added to the corpus size for IDF, or among five memories a word that two have would look common.
_PRIOR_MEMORIES = 50


def searched_places(
    principal: Principal, repository: str | None, plan: str | None, *, everywhere: bool = False
) -> Q:
    """The places that recall covers, as a filter on memories. `repository` is a registered name."""
    places = Q(scope="global")
    if everywhere:
        places |= Q(scope="repository")
    elif repository:
        places |= Q(scope="repository", repository=repository)
    if plan:
        places |= Q(scope="plan", plan=plan)
    if principal.session_key:
        places |= Q(scope="session", session=principal.session_key)
    if principal.owner_id:
        places |= Q(scope="personal", owner=principal.owner_id)
    return places


def current_memories(principal: Principal, places: Q) -> QuerySet[Memory]:
    """The live memories in `places` that are not superseded there."""
    return live_memories(principal, places).exclude(id__in=id_array(superseded_ids(principal, places)))


@dataclass(frozen=True)
class Corpus:
    """The part of the index that one search reads."""

    blocks: list[int]
    places: list[int]
    size: int
    mean_length: float
    archived: bool = False

    @classmethod
    def of(cls, principal: Principal, places: Q, *, archived: bool = False) -> "Corpus":
        searched = IndexBlock.objects.filter(places, Viewer.of(principal).rows(), archived=archived)
        rows = list(searched.values_list("number", "place", "memories", "length"))
        if not rows:
            return cls([], [], 0, 1)
        blocks, keys, sizes, lengths = zip(*rows, strict=True)
        return cls(list(blocks), sorted(set(keys)), sum(sizes), max(sum(lengths) / sum(sizes), 1), archived)

    def idf(self, count: int) -> float:
        """The inverse document frequency of a term that this many memories have."""
        return math.log((self.size + _PRIOR_MEMORIES + 1) / (max(count, 1) + 0.5))
