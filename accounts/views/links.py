"""The pages behind sign-in links and invitations.

A link's secret is its fragment, which the page posts. That does not consume it, so mail scanners are safe.
"""

from allauth.account.utils import perform_login
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts import starter
from accounts.actions import invitations
from accounts.actions.addresses import starter_membership, take_ownership
from accounts.actions.links import person_for_link, use_link
from accounts.actions.people import has_verified_email
from accounts.adapters import AccountAdapter
from accounts.forms import NewPasswordForm, WelcomeForm
from accounts.models import Invitation, Person
from accounts.queries import memberships_of
from accounts.token_format import digest_of
from accounts.views.access import account_refusals_as_form_errors, public_page, team_home
from streams.refusals import Conflict, NotFound

# In the session, so that they outlast signing in: by id, the digest and the team of each that was opened.
_INVITATIONS = "invitations"


def _posted_secret(request: HttpRequest) -> str:
    """Without scripts, people paste the whole link."""
    return request.POST.get("secret", "").rpartition("#")[2].strip()


def _sign_out(request: HttpRequest) -> None:
    """Other tabs may have invitations open."""
    opened = request.session.get(_INVITATIONS, {})
    logout(request)
    request.session[_INVITATIONS] = opened


def _sign_in(request: HttpRequest, person: Person, next_page: str) -> HttpResponse:
    _sign_out(request)
    response: HttpResponse = perform_login(request, person, redirect_url=next_page)  # with any second factor
    return response


@public_page
def sign_in_link(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "accounts/open_link.html", {"title": "Sign in"})
    secret = _posted_secret(request)
    person = person_for_link(secret)
    if person.email == starter.OWNER and not person.has_usable_password():
        return _welcome(request, person, secret)
    returning = person.has_usable_password() and has_verified_email(person)
    form = NewPasswordForm(
        request.POST if "password" in request.POST else None, person.email, optional=returning
    )
    if form.is_valid():
        person = use_link(secret, form.cleaned_data["password"])
        AccountAdapter().forget_wrong_passwords(person)
        return _sign_in(request, person, "/")
    context = {"form": form, "secret": secret, "email": person.email, "returning": returning}
    return render(request, "accounts/sign_in_link.html", context)


def _welcome(request: HttpRequest, owner: Person, secret: str) -> HttpResponse:
    data = request.POST if "password" in request.POST else None
    form = WelcomeForm(data, owner, names_team=bool(starter_membership(owner)))
    if form.is_valid():
        with account_refusals_as_form_errors(form), transaction.atomic():
            owner = use_link(secret, None)
            take_ownership(owner, **form.cleaned_data)
        if not form.errors:
            return _sign_in(request, owner, "/")
    return render(request, "accounts/welcome.html", {"form": form, "secret": secret})


@public_page
def invitation_link(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "accounts/open_link.html", {"title": "Open your invitation"})
    found = invitations.find_invitation(digest_of(_posted_secret(request)))
    _remember(request, found)
    return redirect(reverse("invitation", query={"id": found.pk}))


@public_page
def invitation(request: HttpRequest) -> HttpResponse:
    """The address names the invitation, since a browser may have several open."""
    wanted = request.GET.get("id", "")
    person = request.user if isinstance(request.user, Person) else None
    for offered in invitations.invitations_to(person) if person else ():
        if str(offered.pk) == wanted:
            _remember(request, offered)
    digest, team_id = request.session.get(_INVITATIONS, {}).get(wanted, ("", None))
    try:
        return _answer_invitation(request, invitations.find_invitation(digest))
    except (NotFound, Conflict):
        joined = memberships_of(person).filter(team_id=team_id).first() if person else None
        if joined is None:
            raise
        messages.success(request, f"You are in {joined.team.slug}, as {joined.role}.")
        return redirect(team_home(joined.team.slug))


def _remember(request: HttpRequest, opened: Invitation) -> None:
    earlier = request.session.get(_INVITATIONS, {})
    request.session[_INVITATIONS] = {**earlier, str(opened.pk): [opened.digest, opened.team_id]}


def _answer_invitation(request: HttpRequest, found: Invitation) -> HttpResponse:
    invitee = Person.objects.filter(email=found.email).first()
    posting = request.method == "POST"
    form = None if invitee else NewPasswordForm(request.POST if posting else None, found.email)
    if form and form.is_valid():
        newcomer = invitations.accept_as_newcomer(found, form.cleaned_data["password"])
        return _sign_in(request, newcomer, team_home(found.team.slug))
    if posting and invitee and invitee == request.user:
        invitations.accept(found, invitee)
        messages.success(request, f"You joined {found.team.slug}.")
        return redirect(team_home(found.team.slug))
    if posting and invitee:
        _sign_out(request)
        return redirect_to_login(request.get_full_path())
    context = {"invitation": found, "form": form, "ready": invitee == request.user}
    return render(request, "accounts/invitation.html", context)
