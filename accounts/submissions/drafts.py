"""A form that is sent after its sign-in ended is kept, and shown to the same person once they are back.

It returns at the form's own address with `?draft=ID`: in that page's form if one has all its fields, and
otherwise on a page that offers to send it.
"""

import re
import secrets
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from datetime import timedelta
from http import HTTPStatus
from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import ResolverMatch
from django.utils.cache import add_never_cache_headers
from django.utils.datastructures import MultiValueDict

from accounts.queries import memberships_of, teams_named
from accounts.submissions.returning import form_page
from accounts.submissions.stamps import Stamp, passed_csrf_check, posted_fields, posted_stamp
from accounts.submissions.storage import Slot
from accounts.views.access import PersonRequest, error_page
from stoat_common.secrets import scrubbed

SECRET_FIELD = re.compile(r".*(password|secret).*|token|code|url")  # the names of fields that no draft keeps

_COOKIE = "stoat_drafts"
_LIFETIME = timedelta(days=1)
_LATEST = "latest"  # the slot with the address of the draft that has not been shown yet
_MACHINE_FIELD = re.compile(r"version(-.*)?|seen|position|receipt|discard")  # sent, but not shown


@dataclass
class Draft:
    path: str
    team_id: int | None
    fields: dict[str, list[str]]
    form_page: str
    restored: bool = False

    def restore_into(self, candidates: Iterable[object]) -> None:
        """Binds the first unbound form among `candidates` that has a place for every field."""
        for form in candidates:
            if self.restored or not isinstance(form, BaseForm) or form.is_bound:
                continue
            if self.fields.keys() <= form.fields.keys():
                form.data, form.is_bound, self.restored = MultiValueDict(self.fields), True, True


class DraftMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if stamp := posted_stamp(request):
            return self._submit(request, stamp)
        if request.method != "GET" or _COOKIE not in request.COOKIES or "HX-Request" in request.headers:
            return self.get_response(request)
        if request.path == "/" and (address := _take_latest(request)):  # where a sign-in link leads
            return HttpResponseRedirect(address)
        if "draft" in request.GET and (stored := _slot(request, request.GET["draft"]).get()):
            return self._show(request, Draft(**stored))
        return self.get_response(request)

    def _submit(self, request: HttpRequest, stamp: Stamp) -> HttpResponse:
        if stamp.person_id and request.user.pk not in (None, stamp.person_id):
            return error_page(HTTPStatus.FORBIDDEN, "Someone else was signed in when this form was opened.")
        response = self.get_response(request)
        is_stale = response.status_code == HTTPStatus.FORBIDDEN and not passed_csrf_check(request)
        needs_sign_in = response.get("Location") == redirect_to_login(request.get_full_path()).url
        if stamp.person_id and (is_stale or needs_sign_in):
            return _keep(request, stamp)
        if is_stale and request.user.is_authenticated:  # they have signed in since, in another tab
            return HttpResponseRedirect(form_page(request))
        if "draft" in request.GET and _COOKIE in request.COOKIES:
            _slot(request, request.GET["draft"]).delete()
        return response

    def _show(self, request: HttpRequest, draft: Draft) -> HttpResponse:
        if draft.path != request.path or not _is_same_team(cast(PersonRequest, request), draft):
            return self.get_response(request)
        _take_latest(request)
        request.draft = draft  # type: ignore[attr-defined]
        response = self.get_response(request)
        return response if draft.restored else _offer_to_send(request, draft)


def _slot(request: HttpRequest, name: str) -> Slot:
    return Slot(_LIFETIME, request.COOKIES[_COOKIE], request.user.pk, name)


def _take_latest(request: HttpRequest) -> str | None:
    slot = _slot(request, _LATEST)
    address: str | None = slot.get()
    slot.delete()
    return address


def _is_same_team(request: PersonRequest, draft: Draft) -> bool:
    """A team's name passes to another team if the first is removed."""
    if draft.team_id is None:
        return True
    named = teams_named(draft.path.split("/")[2])  # /t/TEAM/...
    return memberships_of(request.user).filter(team_id=draft.team_id, team__in=named).exists()


def _keep(request: HttpRequest, stamp: Stamp) -> HttpResponse:
    fields = {
        name: [scrubbed(value) for value in values]
        for name, values in posted_fields(request).items()
        if not SECRET_FIELD.fullmatch(name)
    }
    draft = Draft(request.path, stamp.team_id, fields, form_page(request))
    browser_key = request.COOKIES.get(_COOKIE) or secrets.token_hex(16)
    query = request.GET.copy()
    query["draft"] = name = secrets.token_hex(8)
    address = f"{request.path}?{query.urlencode()}"
    Slot(_LIFETIME, browser_key, stamp.person_id, name).add(asdict(draft))
    Slot(_LIFETIME, browser_key, stamp.person_id, _LATEST).set(address)
    if request.user.is_authenticated:
        response = HttpResponseRedirect(address)
    else:
        messages.info(request, "Your sign-in has ended. Sign in again, and what you entered will be back.")
        response = redirect_to_login(address)
    response.set_cookie(
        _COOKIE, browser_key, _LIFETIME, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Lax"
    )
    return response


def _offer_to_send(request: HttpRequest, draft: Draft) -> HttpResponse:
    context = {
        "route": cast(ResolverMatch, request.resolver_match),
        "shown": {
            name: values for name, values in draft.fields.items() if not _MACHINE_FIELD.fullmatch(name)
        },
    }
    response = render(request, "accounts/draft.html", context)
    add_never_cache_headers(response)
    return response
