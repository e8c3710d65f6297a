from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.views.access import TeamRequest, team_page
from memories.presentation import cards
from memories.review import duplicates
from memories.review.drift import drifts
from memories.review.queries import review_lists
from memories.views.reading import changes
from memories.views.returning import redirect_back
from memories.views.version_checks import check_versions, versioned_page
from streams.tenancy.principal import Access, Principal

_PAGE_SIZE = 20
_MEMORIES_OF_ROW = {
    "pending": ("memory",),
    "contradictions": ("source", "target"),
    "duplicates": ("newer", "older"),
}


@team_page(Access.READ)
def review(request: TeamRequest, principal: Principal) -> HttpResponse:
    lists = {name: Paginator(found, _PAGE_SIZE) for name, found in review_lists(principal).items()}
    counts = {name: pages.count for name, pages in lists.items()}
    shown = request.GET.get("show", "")
    if shown not in lists:
        shown = next((name for name, count in counts.items() if count), "drifted")
    page = lists[shown].get_page(request.GET.get("page"))
    ends = _MEMORIES_OF_ROW.get(shown)
    groups = [[getattr(row, end) for end in ends] if ends else [row] for row in page]
    memories = list({memory for group in groups for memory in group})
    card_of = dict(zip(memories, cards(principal, memories), strict=True))
    rows = [
        (row, [(memory, card_of[memory]) for memory in group])
        for row, group in zip(page, groups, strict=True)
    ]
    if shown == "drifted":
        drift_of = drifts({memory.id: card for memory, card in card_of.items()})
        for row in page:
            row.drift = drift_of.get(row.id)
    if shown == "pending":
        for row in page:
            row.changes = changes(vars(row.memory), row.edits)
    query = f"?review={shown}&page={page.number}"  # brings each action back here
    context = {"counts": counts, "shown": shown, "page": page, "rows": rows, "query": query}
    return render(request, "memories/review.html", context)


@require_POST
@versioned_page
def dismiss(request: TeamRequest, principal: Principal, slug: str, older: str) -> HttpResponse:
    check_versions(request, slug, older)
    duplicates.dismiss(principal, slug, older)
    return redirect_back(request, slug, "Both are kept. They return here only if one is reworded.")
