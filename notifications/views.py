from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.queries import repositories
from accounts.views.access import TeamRequest, refusals_as_form_errors, refusals_as_messages, team_page
from accounts.views.old_pages import require_unchanged
from notifications import actions, queries
from notifications.events import DestinationChanged
from notifications.forms import DestinationForm
from notifications.models import Topic
from notifications.services import SERVICES
from streams.tasks import worker_is_running
from streams.tenancy.principal import Access, Principal


@team_page(Access.ADMIN)
def destinations(request: TeamRequest, principal: Principal) -> HttpResponse:
    form = DestinationForm(request.POST or None, repositories(principal))
    if form.is_valid():
        with refusals_as_form_errors(form):
            added = actions.add_destination(principal, **form.cleaned_data)
            messages.success(request, f"Added {added.name}. Send it a test.")
            return redirect(request.path)
    found = queries.destinations(principal)
    context = {
        "form": form,
        "now": timezone.now(),
        "hosts": settings.WEBHOOK_HOSTS,
        "rows": [(one, SERVICES[one.service], [Topic(name).label for name in one.topics]) for one in found],
        "testing": any(one.testing for one in found),
        "no_worker": bool(found) and not worker_is_running(),
    }
    return render(request, "notifications/destinations.html", context)


@team_page(Access.ADMIN, alone=True)
def destination(request: TeamRequest, principal: Principal, destination_id: UUID) -> HttpResponse:
    found = queries.access_destination(principal, destination_id)
    form = DestinationForm(request.POST or None, repositories(principal), found)
    if form.is_valid():
        with refusals_as_form_errors(form):
            require_unchanged(request, DestinationChanged, destination=str(destination_id))
            changed = actions.change_destination(principal, destination_id, **form.cleaned_data)
            messages.success(request, f"Saved {changed.name}.")
            return redirect("destinations", request.team)
    context = {"form": form, "destination": found, "service": SERVICES[found.service]}
    return render(request, "notifications/destination.html", context)


@team_page(Access.ADMIN)
@require_POST
def test(request: TeamRequest, principal: Principal, destination_id: UUID) -> HttpResponse:
    with refusals_as_messages(request):
        actions.request_test(principal, destination_id)
    return redirect("destinations", request.team)


@team_page(Access.ADMIN)
@require_POST
def remove(request: TeamRequest, principal: Principal, destination_id: UUID) -> HttpResponse:
    with refusals_as_messages(request):
        messages.success(request, f"Removed {actions.remove_destination(principal, destination_id).name}.")
    return redirect("destinations", request.team)
