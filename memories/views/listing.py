"""The list of memories: the agents' own search, narrowed by the facets in the URL."""

from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.http import HttpResponse, QueryDict
from django.shortcuts import render

from accounts.queries import find_repository
from accounts.views.access import TeamRequest, team_page
from memories.facets.queries import Selection
from memories.presentation import cards
from memories.queries import visible_memories
from memories.search.ranking import search_widely
from memories.views.bulk import BulkForm
from streams.refusals import Invalid
from streams.tenancy.principal import Access, Principal

MAX_MATCHES = 1000
PAGE_SIZE = 30
_OPTIONS = 12
_MAX_TAGS = 20
_EXCERPT_LENGTH = 220
_FACET_ORDER = ("trust", "kind", "repository", "scope", "tag", "author")


class FacetOption(NamedTuple):
    value: str
    number: int
    chosen: bool
    query: str  # the query string that toggles it


@team_page(Access.READ)
def memories(request: TeamRequest, principal: Principal) -> HttpResponse:
    text, archived = request.GET.get("q", "").strip(), "archived" in request.GET
    # Facets narrow what the search found and never steer it, or a click would not give its count.
    results = search_widely(principal, text, limit=MAX_MATCHES, archived=archived) if text else None
    hits = {hit.memory_id: hit for hit in results.hits} if results else {}
    selection = Selection(principal, _chosen(principal, request.GET), archived, hits if results else None)
    counts = selection.counts()
    page = Paginator(range(counts["kind"].total()), PAGE_SIZE).get_page(request.GET.get("page"))
    ids = _best_first(selection, page) if results else _newest_first(selection, page)
    found = visible_memories(principal).in_bulk(ids)
    shown = [found[memory_id] for memory_id in ids if memory_id in found]
    excerpts = [
        results.excerpt(hits[memory.id], memory, _EXCERPT_LENGTH)
        if results
        else memory.body[:_EXCERPT_LENGTH]
        for memory in shown
    ]
    context = {
        "text": text,
        "selection": selection,
        "kept": [
            (name, value) for name in (*_FACET_ORDER, "archived") for value in request.GET.getlist(name)
        ],
        "facets": {facet: _options(request.GET, facet, counts[facet], selection) for facet in _FACET_ORDER},
        "page": page,
        "rows": list(zip(cards(principal, shown), excerpts, strict=True)),
        "results": results,
        "bulk": BulkForm(principal),
        "is_cut": len(hits) == MAX_MATCHES,
    }
    return render(request, "memories/list.html", context)


def _chosen(principal: Principal, query: QueryDict) -> dict[str, list[str]]:
    given = {facet: list(filter(None, query.getlist(facet))) for facet in _FACET_ORDER}
    with suppress(Invalid):  # a link may be older than the repository's name
        given["repository"] = [find_repository(principal, name) or name for name in given["repository"][-1:]]
    return {
        facet: values[-_MAX_TAGS if facet == "tag" else -1 :] for facet, values in given.items() if values
    }


def _best_first(selection: Selection, page: "Page[Any]") -> list[UUID]:
    passing = set(selection.rows().values_list("memory_id", flat=True))
    ranked = [memory_id for memory_id in selection.among or () if memory_id in passing]
    return ranked[page.start_index() - 1 : page.end_index()]


def _newest_first(selection: Selection, page: "Page[Any]") -> list[UUID]:
    """Postgres walks past all that it skips, so a late page is read from the other end."""
    ids = selection.rows().order_by("-updated_at", "memory_id").values_list("memory_id", flat=True)
    count, start, stop = page.paginator.count, max(page.start_index() - 1, 0), page.end_index()
    if start > count / 2:
        return list(ids.reverse()[count - stop : count - start])[::-1]
    return list(ids[start:stop])


def _options(query: QueryDict, facet: str, counts: Counter[str], selection: Selection) -> list[FacetOption]:
    chosen = selection.chosen.get(facet, [])
    commonest = sorted(counts, key=lambda value: (-counts[value], value))[:_OPTIONS]
    options = []
    for value in dict.fromkeys([*chosen, *commonest]):
        changed = query.copy()
        changed.pop("page", None)
        changed.setlist(facet, sorted({*chosen} ^ {value}))
        options.append(FacetOption(value, counts[value], value in chosen, changed.urlencode()))
    return options
