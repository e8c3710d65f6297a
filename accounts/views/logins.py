"""Both ends of `stoat login`: the two calls of the client, and the page that approves it."""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from allauth.core import ratelimit
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from pydantic import Field

from accounts import queries
from accounts.actions import logins
from accounts.adapters import client_address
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
from streams.operations.arguments import LINE, Arguments, json_object
from streams.operations.registry import database_or_refusal
from streams.refusals import NotFound, Refusal, TooManyRequests
from streams.tenancy.principal import Access, Principal


class StartArguments(Arguments):
    machine: Annotated[str, Field(max_length=100), LINE]


class PollArguments(Arguments):
    token: str


def _json_view(view: Callable[[HttpRequest], dict[str, Any]]) -> Callable[[HttpRequest], HttpResponse]:
    @csrf_exempt
    @require_POST
    @wraps(view)
    def call(request: HttpRequest) -> HttpResponse:
        try:
            with database_or_refusal():
                return JsonResponse(view(request))
        except Refusal as refusal:
            return JsonResponse(
                refusal.problem(), status=refusal.status, content_type="application/problem+json"
            )

    return call


@_json_view
def start(request: HttpRequest) -> dict[str, Any]:
    machine = StartArguments.parse(json_object(request.body)).machine
    if not ratelimit.consume(request, action="client_login"):
        raise TooManyRequests("Too many logins were started from this address. Wait a minute.")
    waiting, secret = logins.request_login(machine, client_address(request) or "")
    return {"token": secret, "code": waiting.code}


@_json_view
def poll(request: HttpRequest) -> dict[str, Any]:
    return {"approved": logins.is_approved(PollArguments.parse(json_object(request.body)).token)}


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
        return render(request, "accounts/login_answered.html")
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
