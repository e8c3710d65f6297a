"""Going back to the list and the page of Review that an action was started from."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from accounts.views.access import TeamRequest


def back_url(request: TeamRequest, slug: str) -> str:
    """The memory's own page, unless the address says `?review=LIST&page=N`."""
    if not request.GET.get("review"):
        return reverse("memory", args=[request.team, slug])
    page = {"page": request.GET["page"]} if "page" in request.GET else {}
    return reverse("review", args=[request.team], query={"show": request.GET["review"], **page})


def redirect_back(request: TeamRequest, slug: str, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(back_url(request, slug))
