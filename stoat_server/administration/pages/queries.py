"""The choice to keep unanswered queries."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.views.access import TeamRequest, team_page
from memories import unanswered
from memories.usage.queries import keeps_unanswered
from stoat_common.limits import UNANSWERED_DAYS
from streams.tenancy.principal import Access, Principal


@team_page(Access.ADMIN)
def queries(request: TeamRequest, principal: Principal) -> HttpResponse:
    if (choice := request.POST.get("choice")) in ("keep", "erase"):
        unanswered.choose(principal, keep=choice == "keep")
        messages.success(request, "They are kept from now on." if choice == "keep" else "They are erased.")
        return redirect(request.path)
    return render(
        request, "administration/queries.html", {"kept": keeps_unanswered(), "days": UNANSWERED_DAYS}
    )
