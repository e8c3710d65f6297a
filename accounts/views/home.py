"""A person's own pages."""

from allauth.mfa.utils import is_mfa_enabled
from allauth.socialaccount.models import SocialAccount
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts import starter
from accounts.actions.invitations import invitations_to
from accounts.actions.teams import may_create_teams
from accounts.queries import memberships_of
from accounts.views.access import PersonRequest, person_page, team_home


@person_page
def home(request: PersonRequest) -> HttpResponse:
    if request.user.email == starter.OWNER:
        return redirect("welcome")
    memberships, invitations = memberships_of(request.user), invitations_to(request.user)
    if len(memberships) == 1 and not invitations:
        return redirect(team_home(memberships[0].team.slug))
    return render(request, "accounts/teams.html", {"memberships": memberships, "invitations": invitations})


@person_page
def account(request: PersonRequest) -> HttpResponse:
    context = {
        "memberships": memberships_of(request.user),
        "invitations": invitations_to(request.user),
        "may_create_teams": may_create_teams(request.user),
        "two_factor": is_mfa_enabled(request.user),
        "connections": SocialAccount.objects.filter(user=request.user).count(),
    }
    return render(request, "accounts/account.html", context)
