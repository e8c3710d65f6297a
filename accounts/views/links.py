"""The pages behind sign-in links and invitations.

A link's secret is its fragment, which the page posts. That does not consume it, so mail scanners are safe.
"""

from allauth.account.utils import perform_login
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.actions import invitations
from accounts.actions.links import person_for_link, use_link
from accounts.actions.people import has_verified_email
from accounts.forms import NewPasswordForm
from accounts.models import Person
from accounts.token_format import digest_of
from accounts.views.access import public_page, team_home

_INVITATION = "invitation"  # in the session, so that it outlasts signing in


def _posted_secret(request: HttpRequest) -> str:
    """Without scripts, people paste the whole link."""
    return request.POST.get("secret", "").rpartition("#")[2].strip()


def _sign_in(request: HttpRequest, person: Person, next_page: str) -> HttpResponse:
    logout(request)
    response: HttpResponse = perform_login(request, person, redirect_url=next_page)  # with any second factor
    return response


@public_page
def sign_in_link(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "accounts/open_link.html", {"title": "Sign in"})
    secret = _posted_secret(request)
    person = person_for_link(secret)
    returning = person.has_usable_password() and has_verified_email(person)
    form = NewPasswordForm(
        request.POST if "password" in request.POST else None, person.email, optional=returning
    )
    if form.is_valid():
        return _sign_in(request, use_link(secret, form.cleaned_data["password"]), "/")
    context = {"form": form, "secret": secret, "email": person.email, "returning": returning}
    return render(request, "accounts/sign_in_link.html", context)


@public_page
def invitation_link(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "accounts/open_link.html", {"title": "Open your invitation"})
    request.session[_INVITATION] = invitations.find_invitation(digest_of(_posted_secret(request))).digest
    return redirect("invitation")


@public_page
def invitation(request: HttpRequest) -> HttpResponse:
    found = invitations.find_invitation(request.session.get(_INVITATION, ""))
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
        logout(request)
        request.session[_INVITATION] = found.digest
        return redirect_to_login(request.path)
    context = {"invitation": found, "form": form, "ready": invitee == request.user}
    return render(request, "accounts/invitation.html", context)
