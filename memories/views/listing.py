"""The list of memories: the agents' own search, narrowed by the facets in the URL."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import render

from accounts.views.access import TeamRequest, team_page
from memories import facets
from memories.models import Memory
from memories.presentation import cards
from memories.queries import visible_memories
from memories.search.filters import SearchFilters
from memories.search.ranking import search
from streams.tenancy.principal import Access, Principal

BEST_MATCHES = 100
PAGE_SIZE = 30
_OPTIONS = 12
_MAX_TAGS = 20
_EXCERPT_LENGTH = 220
_NEWEST_FIRST = ("-updated_at", "id")
_FACET_ORDER = ("trust", "kind", "repository", "scope", "tag", "author")


class FacetOption(NamedTuple):
    value: str
    number: int
    chosen: bool
    query: str  # the query string that toggles it


@dataclass(frozen=True)
class Selection:
    text: str
    chosen: dict[str, str]
    tags: list[str]
    archived: bool

    @classmethod
    def of(cls, query: QueryDict) -> "Selection":
        chosen = {facet: query.get(facet, "") for facet in facets.COLUMNS if query.get(facet)}
        tags = list(filter(None, query.getlist("tag")))[:_MAX_TAGS]
        return cls(query.get("q", "").strip(), chosen, tags, "archived" in query)

    def values(self, facet: str) -> list[str]:
        if facet == "tag":
            return self.tags
        return [self.chosen[facet]] if facet in self.chosen else []

    def among(self, memories: QuerySet[Memory]) -> QuerySet[Memory]:
        memories = SearchFilters(tags=self.tags).apply(memories.filter(archived=self.archived))
        if self.archived and self.text:  # the search index holds only live memories
            memories = memories.filter(Q(title__icontains=self.text) | Q(slug=self.text))
        return facets.narrowed(memories, self.chosen)

    def for_search(self, memories: QuerySet[Memory]) -> tuple[Q, SearchFilters]:
        """Each filter where search applies it most cheaply."""
        places = {facet: value for facet, value in self.chosen.items() if facet in ("scope", "repository")}
        others = {facet: value for facet, value in self.chosen.items() if facet in ("trust", "author")}
        among = facets.narrowed(memories, others) if others else None
        return Q(**places), SearchFilters(self.values("kind"), self.tags, among)


@team_page(Access.READ)
def memories(request: TeamRequest, principal: Principal) -> HttpResponse:
    selection, visible = Selection.of(request.GET), visible_memories(principal)
    number, results = request.GET.get("page"), None
    if selection.text and not selection.archived:
        results = search(
            principal,
            selection.text,
            *selection.for_search(visible),
            limit=BEST_MATCHES,
            with_superseded=True,
        )
        matching = visible.filter(id__in=[hit.memory_id for hit in results.hits])
    else:
        matching = selection.among(visible)
    counts = {**facets.count(matching), "tag": facets.count_tags(matching, _OPTIONS)}
    page = Paginator(range(counts["kind"].total()), PAGE_SIZE).get_page(number)
    start, stop = (page.number - 1) * PAGE_SIZE, page.number * PAGE_SIZE
    if results:
        found = results.memories(start, stop)
        shown = [memory for _, memory in found]
        excerpts = [results.excerpt(hit, memory, _EXCERPT_LENGTH) for hit, memory in found]
    else:
        # By id first, so that Postgres does not sort the bodies of all the pages before this one.
        ids = matching.order_by(*_NEWEST_FIRST).values("id")[start:stop]
        shown = list(visible.filter(id__in=ids).order_by(*_NEWEST_FIRST))
        excerpts = [memory.body[:_EXCERPT_LENGTH] for memory in shown]
    context = {
        "selection": selection,
        "kept": [
            (name, value) for name in (*_FACET_ORDER, "archived") for value in request.GET.getlist(name)
        ],
        "facets": {facet: _options(request.GET, facet, counts[facet], selection) for facet in _FACET_ORDER},
        "page": page,
        "rows": list(zip(cards(principal, shown), excerpts, strict=True)),
        "results": results,
        "best_matches": BEST_MATCHES,
    }
    return render(request, "memories/list.html", context)


def _options(query: QueryDict, facet: str, counts: Counter[str], selection: Selection) -> list[FacetOption]:
    chosen = selection.values(facet)
    commonest = sorted(counts, key=lambda value: (-counts[value], value))[:_OPTIONS]
    options = []
    for value in dict.fromkeys([*chosen, *commonest]):
        changed = query.copy()
        changed.pop("page", None)
        changed.setlist(facet, sorted({*chosen} ^ {value}))
        options.append(FacetOption(value, counts[value], value in chosen, changed.urlencode()))
    return options
