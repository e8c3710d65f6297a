"""View decorators that check access, and helpers that show a refusal on a page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from http import HTTPStatus
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.forms.utils import pretty_name
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers

from accounts.authentication import member_principal
from accounts.models import Person
from accounts.queries import access_team
from streams import log
from streams.operations.registry import database_or_refusal
from streams.refusals import (
    Conflict,
    Forbidden,
    Invalid,
    NotFound,
    Refusal,
    TooLarge,
    TooManyRequests,
    Unauthenticated,
)
from streams.tenancy import current, in_team, writing
from streams.tenancy.principal import Access, Principal

View = Callable[..., HttpResponseBase]

_PAGE_SIZE = 100


class PersonRequest(HttpRequest):
    user: Person


class TeamRequest(PersonRequest):
    team: str  # the slug
    principal: Principal
    position: int  # of the log, before the page read anything; a live page follows from there
    took_effect: bool  # so the same form, sent again, is given the same answer


def public_page(view: View) -> View:
    """Turns a refusal into an error page, and keeps the page out of caches."""

    @wraps(view)
    def page(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            with database_or_refusal():
                if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
                    raise NotFound("There is no such page.")  # Postgres cannot even look for a NUL
                response = view(request, **arguments)
        except Refusal as refusal:
            response = error_page(refusal.status, error_message(refusal))
        add_never_cache_headers(response)
        return response

    return page


def person_page(view: View) -> View:
    """A page for anyone who is signed in."""

    @public_page
    @wraps(view)
    def page(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if request.user.is_authenticated:
            return view(request, **arguments)
        if "HX-Request" in request.headers:  # htmx would follow a redirect and swap the sign-in page in
            return HttpResponse(status=Unauthenticated.status)
        return redirect_to_login(request.get_full_path())

    return page


def team_page(access: Access, *, alone: bool = False) -> Callable[[View], View]:
    """For `view(request, principal, ...)` under /t/<team>/. It runs in one transaction of that team.

    A POST may write; with `alone`, it keeps the team's other writers out.
    """

    def decorate(view: View) -> View:
        @person_page
        @wraps(view)
        def page(request: PersonRequest, team: str, **arguments: Any) -> HttpResponseBase:
            membership = access_team(request.user, team)
            slug, principal = membership.team.slug, member_principal(membership)
            # A form from before the team was renamed is answered as if it had been sent to the new name.
            request.path = request.path.replace(team_home(team), team_home(slug), 1)
            if slug != team and request.method != "POST":
                return redirect(request.get_full_path())
            request = cast(TeamRequest, request)
            request.team, request.principal = slug, principal
            principal.require(access)
            request.position = log.head(principal.team_id)
            posting = request.method == "POST"
            with writing(principal.team_id, alone=alone) if posting else in_team(principal.team_id):
                response = view(request, principal, **arguments)
                request.took_effect = bool(current().unsaved_events)
                return response

        return page

    return decorate


def paginate(request: HttpRequest, rows: Any, parameter: str = "page") -> "Page[Any]":
    return Paginator(rows, _PAGE_SIZE).get_page(request.GET.get(parameter))


def team_home(slug: str) -> str:
    return f"/t/{slug}/"


def error_page(status: HTTPStatus, reason: str) -> HttpResponse:
    """Rendered without the request, so that it needs no database."""
    context = {"title": status.phrase.capitalize(), "status": status.value, "reason": reason}
    return HttpResponse(render_to_string("accounts/refused.html", context), status=status)


def error_message(refusal: Refusal) -> str:
    """The refusal as a sentence, led by its field unless the reason already names the subject."""
    if refusal.field and refusal.field != "node" and not isinstance(refusal, NotFound):
        return f"{pretty_name(refusal.field)}: {refusal.reason}"
    return _capitalised(refusal.reason)


def _capitalised(reason: str) -> str:
    is_word = reason.partition(" ")[0].isalpha()  # not an address or a name, whose case matters
    return reason[:1].upper() + reason[1:] if is_word else reason


@contextmanager
def refusals_as_form_errors(form: BaseForm) -> Iterator[None]:
    """Rolls the block back and adds its refusal to the form's errors, if other input could succeed."""
    try:
        with writing(current().team_id):
            yield
    except (Invalid, Conflict, TooLarge, NotFound) as refusal:
        add_form_error(form, refusal)


@contextmanager
def account_refusals_as_form_errors(form: BaseForm) -> Iterator[None]:
    """Outside a team. It rolls nothing back, so that a wrong password still counts against the limit."""
    try:
        yield
    except (Invalid, Conflict, Forbidden, TooManyRequests) as refusal:
        add_form_error(form, refusal)


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    """`refusals_as_form_errors` for a lone button: the refusal is a message on the next page."""
    try:
        with writing(current().team_id):
            yield
    except (Invalid, Conflict, NotFound) as refusal:
        messages.error(request, error_message(refusal))


def validated_data(form: BaseForm) -> dict[str, Any]:
    """For hidden fields and query strings, whose errors have no form to appear on: raises Invalid."""
    if not form.is_valid():
        field, errors = next(iter(form.errors.items()))
        raise Invalid(str(errors[0]), field=field)
    return form.cleaned_data


def add_form_error(form: BaseForm, refusal: Refusal) -> None:
    field = (refusal.field or "").partition(".")[0].partition("[")[0]
    if field in form.fields and not form[field].is_hidden:
        form.add_error(field, _capitalised(refusal.reason))
    else:
        form.add_error(None, error_message(refusal))
