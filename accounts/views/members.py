from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts import mail, queries
from accounts.actions import invitations, teams
from accounts.events import MemberRoleChanged
from accounts.forms import InvitationForm, MemberForm, RoleForm, assignable_roles
from accounts.models import Role
from accounts.views.access import (
    TeamRequest,
    paginate,
    refusals_as_form_errors,
    refusals_as_messages,
    team_page,
    validated_data,
)
from accounts.views.old_pages import require_unchanged
from streams.tenancy.principal import Access, Principal


@team_page(Access.READ)
def settings(request: TeamRequest, principal: Principal) -> HttpResponse:
    return redirect("members", request.team)


@team_page(Access.READ)
def members(request: TeamRequest, principal: Principal) -> HttpResponse:
    context: dict[str, Any] = {}
    form = InvitationForm(request.POST or None, principal)
    if form.is_valid():
        with refusals_as_form_errors(form):
            email, role = form.cleaned_data["email"], Role(form.cleaned_data["role"])
            by_mail = "copy" not in request.POST
            invitation, link = invitations.invite(principal, email, role, by_mail=by_mail)
            if link is None:
                messages.success(request, f"Sent an invitation to {invitation.email}.")
                return redirect("members", request.team)
            context = {"invited": invitation, "link": link, "mail_failed": by_mail and mail.is_set_up()}
            form = InvitationForm(None, principal)
    if principal.access >= Access.ADMIN:
        context |= {
            "form": form,
            "invitations": paginate(request, queries.invitations(principal), "invited"),
            "roles": assignable_roles(principal),
        }
    page = paginate(request, queries.members(principal))
    rows = [(member, principal.access >= max(Access.ADMIN, Role(member.role).access)) for member in page]
    context |= {"page": page, "members": rows, "mail": mail.is_set_up()}
    return render(request, "accounts/members.html", context)


@team_page(Access.ADMIN, alone=True)
@require_POST
def change_role(request: TeamRequest, principal: Principal) -> HttpResponse:
    given = validated_data(RoleForm(request.POST))
    with refusals_as_messages(request):
        require_unchanged(request, MemberRoleChanged, email=given["email"])
        member = teams.change_role(principal, given["email"], Role(given["role"]))
        messages.success(request, f"{member.person.email} is now {member.role}.")
    return redirect("members", request.team)


@team_page(Access.READ)
@require_POST
def remove_member(request: TeamRequest, principal: Principal) -> HttpResponse:
    email = validated_data(MemberForm(request.POST))["email"].lower()
    with refusals_as_messages(request):
        teams.remove_member(principal, email)
        if email == principal.actor.person:
            messages.success(request, f"You left {request.team}.")
            return redirect("home")
        messages.success(request, f"Removed {email}, and ended their tokens.")
    return redirect("members", request.team)


@team_page(Access.ADMIN)
@require_POST
def withdraw_invitation(request: TeamRequest, principal: Principal) -> HttpResponse:
    email = validated_data(MemberForm(request.POST))["email"]
    with refusals_as_messages(request):
        invitations.withdraw_invitation(principal, email)
        messages.success(request, f"Withdrew the invitation to {email}.")
    return redirect("members", request.team)
