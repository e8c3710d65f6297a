"""Dropping or applying a change that awaits its merge, from Review or from the memory's page."""

from collections.abc import Callable

from django.http import HttpResponse
from django.views.decorators.http import require_POST

from accounts.views.access import TeamRequest, team_page, validated_data
from memories.actions import landing, proposing
from memories.pending.models import PendingChange
from memories.queries import access_memory_to_change
from memories.views.forms import VersionForm
from memories.views.returning import redirect_back
from streams.tenancy.principal import Access, Principal


def _act(request: TeamRequest, slug: str, action: Callable[[int], object], message: str) -> HttpResponse:
    """The form's version is the change's own, so an old page cannot act on one that replaced it."""
    memory = access_memory_to_change(request.principal, slug)
    version = validated_data(VersionForm(request.POST))["version"]
    if not PendingChange.objects.filter(memory=memory, version=version).exists():
        return redirect_back(request, slug, "That change is no longer pending, so nothing was done.")
    action(version)
    return redirect_back(request, slug, message)


@require_POST
@team_page(Access.WRITE)
def drop(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    return _act(
        request,
        slug,
        lambda version: proposing.drop(principal, slug, version=version),
        "Dropped. The memory stays as it is, and its history keeps the change.",
    )


@require_POST
@team_page(Access.WRITE)
def apply(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    return _act(
        request,
        slug,
        lambda version: landing.land_now(principal, slug, version),
        "It now applies everywhere.",
    )
