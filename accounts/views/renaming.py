"""The pages that name things: a person's address, a team, and both of them at the first sign-in."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts import address_change, mail, starter
from accounts.actions import teams
from accounts.actions.addresses import starter_membership, take_ownership
from accounts.events import TeamRenamed
from accounts.forms import AddressForm, MailedCodeForm, TeamNameForm, WelcomeForm
from accounts.models import Team
from accounts.queries import memberships_of
from accounts.views.access import (
    PersonRequest,
    TeamRequest,
    account_refusals_as_form_errors,
    person_page,
    refusals_as_form_errors,
    team_home,
    team_page,
)
from accounts.views.old_pages import require_unchanged
from streams.tenancy.principal import Access, Principal


@person_page
def welcome(request: PersonRequest) -> HttpResponse:
    """For a first owner who is signed in already. One who comes by their first link has this form there."""
    person = request.user
    if person.email != starter.OWNER:
        return redirect("home")
    form = WelcomeForm(request.POST or None, person, names_team=bool(starter_membership(person)))
    if form.is_valid():
        with account_refusals_as_form_errors(form):
            if form.has_password:
                address_change.require_proof(request, person, form.cleaned_data.pop("password"))
            take_ownership(person, **form.cleaned_data)
            update_session_auth_hash(request, person)
            return redirect("home")
    return render(
        request, "accounts/welcome.html", {"form": form, "membership": memberships_of(person).first()}
    )


@person_page
def change_address(request: PersonRequest) -> HttpResponse:
    if request.user.email == starter.OWNER:
        return redirect("welcome")
    form = AddressForm(request.POST or None, request.user)
    if form.is_valid():
        with account_refusals_as_form_errors(form):
            address_change.start(request, request.user, **form.cleaned_data)
            return redirect("confirm_address") if mail.is_set_up() else _address_changed(request)
    return render(request, "accounts/change_address.html", {"form": form, "mail": mail.is_set_up()})


@person_page
def confirm_address(request: PersonRequest) -> HttpResponse:
    email = address_change.pending_address(request)
    if email is None:
        messages.info(request, "No change of address is waiting for a code.")
        return redirect("account")
    form = MailedCodeForm(request.POST or None)
    if form.is_valid():
        with account_refusals_as_form_errors(form):
            address_change.confirm(request, request.user, form.cleaned_data["code"])
            return _address_changed(request)
    return render(request, "accounts/confirm_address.html", {"form": form, "email": email})


def _address_changed(request: PersonRequest) -> HttpResponse:
    messages.success(request, f"Your address is now {request.user.email}.")
    return redirect("account")


@person_page
def new_team(request: PersonRequest) -> HttpResponse:
    teams.require_may_create_teams(request.user)
    form = TeamNameForm(request.POST or None)
    if form.is_valid():
        with account_refusals_as_form_errors(form):
            membership = teams.create_own_team(request.user, form.cleaned_data["slug"])
            return redirect(team_home(membership.team.slug))
    return render(request, "accounts/new_team.html", {"form": form})


@team_page(Access.OWNER, alone=True)
def team(request: TeamRequest, principal: Principal) -> HttpResponse:
    form = TeamNameForm(request.POST or None, initial={"slug": request.team})
    if form.is_valid():
        with refusals_as_form_errors(form):
            require_unchanged(request, TeamRenamed)
            renamed = teams.rename_team(principal, form.cleaned_data["slug"])
            messages.success(request, f"The team is now {renamed.slug}.")
            return redirect("team_settings", renamed.slug)
    context = {
        "form": form,
        "former": Team.objects.get(pk=principal.team_id).former_slugs,
        "may_create_teams": teams.may_create_teams(request.user),
    }
    return render(request, "accounts/team.html", context)
