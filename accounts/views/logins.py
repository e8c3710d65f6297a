"""The pages on which a person approves a `stoat login`."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify

from accounts import queries
from accounts.actions import logins
from accounts.forms import CodeForm, GrantForm, agent_access
from accounts.models import LoginRequest, Token
from accounts.views.access import (
    PersonRequest,
    TeamRequest,
    add_form_error,
    person_page,
    refusals_as_form_errors,
    team_page,
)
from streams.refusals import NotFound
from streams.tenancy.principal import Access, Principal


@person_page
def choose_team(request: PersonRequest) -> HttpResponse:
    form = CodeForm(request.GET or None)
    context: dict[str, Any] = {"form": form, "memberships": queries.memberships_of(request.user)}
    if form.is_valid():
        try:
            context["waiting"] = logins.find_login_request(form.cleaned_data["code"])
        except NotFound as refusal:
            add_form_error(form, refusal)
    if "waiting" in context and len(context["memberships"]) == 1:
        return redirect("approve_login", context["memberships"][0].team.slug, context["waiting"].code)
    return render(request, "accounts/client_login.html", context)


@team_page(Access.READ)
def approve(request: TeamRequest, principal: Principal, code: str) -> HttpResponse:
    waiting = logins.find_login_request(code)
    if "refuse" in request.POST:
        logins.close_login_request(waiting)
        messages.success(request, "Refused the login. No token was made.")
        return redirect("tokens", request.team)
    form = GrantForm(request.POST or None, agent_access(principal), queries.repositories(principal))
    form.initial["name"] = _unused_token_name(principal, waiting)
    if form.is_valid():
        with refusals_as_form_errors(form):
            token = logins.approve_login(principal, waiting, form.cleaned_data["name"], form.grant())
            return render(request, "accounts/login_answered.html", {"token": token})
    return render(request, "accounts/approve_login.html", {"form": form, "waiting": waiting})


def _unused_token_name(principal: Principal, waiting: LoginRequest) -> str:
    name = slugify(waiting.machine.partition(".")[0])[:40] or "agent"
    taken = Token.objects.filter(team_id=principal.team_id, name=name, revoked_at=None).exists()
    return f"{name}-{waiting.code[:4].lower()}" if taken else name
