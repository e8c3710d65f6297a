"""A new secret is shown in the answer to the form itself, and no page can show it later."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts import queries
from accounts.actions import tokens as actions
from accounts.events import TokenRotated
from accounts.forms import GrantForm, agent_access
from accounts.models import Token, TokenAccess
from accounts.views.access import (
    TeamRequest,
    paginate,
    refusals_as_form_errors,
    refusals_as_messages,
    team_page,
)
from accounts.views.old_pages import require_unchanged
from accounts.views.token_merging import merged_form
from streams.tenancy import lock
from streams.tenancy.principal import Access, Principal


@team_page(Access.READ)
def tokens(request: TeamRequest, principal: Principal) -> HttpResponse:
    offered = agent_access(principal) + ([TokenAccess.ADMIN] if principal.access >= Access.ADMIN else [])
    form = GrantForm(request.POST or None, offered, queries.repositories(principal))
    if form.is_valid():
        with refusals_as_form_errors(form):
            holder, name = queries.own_membership(principal), form.cleaned_data["name"]
            return _show_secret(request, *actions.create_token(principal, holder, name, *form.grant()))
    page = paginate(request, queries.live_tokens(principal))
    context = {"form": form, "page": page, "server": settings.PUBLIC_URL}
    return render(request, "accounts/tokens.html", context)


@team_page(Access.READ)
def token(request: TeamRequest, principal: Principal, token_id: UUID) -> HttpResponse:
    def form_for(data: Any, limited: Token) -> GrantForm:
        if limited.is_admin:
            return GrantForm(data, [TokenAccess.ADMIN], {}, limited)
        return GrantForm(
            data, [TokenAccess.WRITE, TokenAccess.READ], queries.repositories(principal), limited
        )

    if request.POST:
        lock(actions.TOKENS_LOCK)
    found = queries.access_token(principal, token_id)
    form = merged_form(request, found, form_for) if request.POST else form_for(None, found)
    if form.is_valid():
        with refusals_as_form_errors(form):
            _report_saved(request, actions.limit_token(principal, found.name, form.grant()))
            return redirect(reverse("tokens", args=[request.team], query=request.GET))
    rotatable = found.membership.person_id == principal.person_id or principal.access >= Access.OWNER
    return render(request, "accounts/token.html", {"form": form, "token": found, "rotatable": rotatable})


@team_page(Access.READ)
@require_POST
def rotate(request: TeamRequest, principal: Principal, token_id: UUID) -> HttpResponse:
    lock(actions.TOKENS_LOCK)
    name = queries.access_token(principal, token_id).name
    with refusals_as_messages(request):
        require_unchanged(request, TokenRotated, token=str(token_id))
        return _show_secret(request, *actions.rotate_token(principal, name))
    return redirect("token", request.team, token_id)


@team_page(Access.READ)
@require_POST
def revoke(request: TeamRequest, principal: Principal, token_id: UUID) -> HttpResponse:
    name = queries.access_token(principal, token_id).name
    actions.revoke_token(principal, name)
    messages.success(request, f"Revoked {name}.")
    return redirect("tokens", request.team)


def _report_saved(request: TeamRequest, token: Token) -> None:
    saved, holder = f"Saved the limits of {token.name}.", token.membership
    if token.expired:
        messages.warning(request, f"{saved} It has expired, so it does not work.")
    elif token.exceeds_role:
        lacks = "administer" if token.is_admin else "write"
        messages.warning(
            request, f"{saved} It cannot {lacks} while {holder.person.email} is a {holder.role}."
        )
    else:
        messages.success(request, saved)


def _show_secret(request: TeamRequest, token: Token, secret: str) -> HttpResponse:
    context = {"token": token, "secret": secret, "server": settings.PUBLIC_URL}
    return render(request, "accounts/token_secret.html", context)
