from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from accounts.views.access import TeamRequest, team_page
from plans import journal
from streams.tenancy.principal import Access, Principal

_MAX_LISTED = 100


@team_page(Access.READ)
def sessions(request: TeamRequest, principal: Principal) -> HttpResponse:
    cards = journal.sessions(principal, limit=_MAX_LISTED)
    return render(request, "dashboard/sessions.html", {"sessions": cards, "cut": len(cards) == _MAX_LISTED})


@team_page(Access.READ)
def session(request: TeamRequest, principal: Principal, token: UUID) -> HttpResponse:
    # In the query, since a session's name may hold anything that a path would not keep.
    found = journal.access_journal(principal, request.GET.get("session", ""), str(token))
    context = {"journal": found, "cut": found.truncated}
    return render(request, "dashboard/session.html", context)
