"""A form that is sent again, by a double click or a reload, gets its first answer and changes nothing."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse

from accounts.sessions import SessionStore
from accounts.submissions.returning import form_page
from accounts.submissions.stamps import passed_csrf_check, posted_fields, posted_stamp
from accounts.submissions.storage import Slot
from accounts.views.access import public_page
from streams.refusals import Conflict

_LIFETIME = timedelta(seconds=settings.SESSION_COOKIE_AGE)  # of a sign-in, and so of its forms
_REPLAY_SECONDS = 600  # how long the answer itself, with any secret that it shows, is given again
_WAIT_SECONDS, _POLL_SECONDS = 30, 0.05
_RUNNING = "running"
_MESSAGES_MARK = "<!-- messages -->"  # in parts/messages.html
_NOTICE = "That form was sent more than once, and counted once."


class Receipt(NamedTuple):
    at: float
    location: str  # of a redirect
    page: str
    person_id: int | None  # who was signed in afterwards
    csrf_cookie: str | None  # the one that the request came with
    new_session: str | None


class RepeatMiddleware:
    """Goes before SessionMiddleware, so that a receipt appears only once the session has been saved."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        stamp = posted_stamp(request)
        if stamp is None:
            return self.get_response(request)
        slot = Slot(_LIFETIME, stamp, request.get_full_path(), posted_fields(request))
        return public_page(self._respond_once)(request, slot=slot)

    def _respond_once(self, request: HttpRequest, slot: Slot) -> HttpResponse:
        if receipt := _claim_or_wait(slot):
            request.receipt = receipt  # type: ignore[attr-defined]
            return self.get_response(request)
        response = self.get_response(request)
        if _took_effect(request, response):
            slot.set(_receipt_for(request, response))
        else:
            slot.delete()
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        """Answers a repeat. This precedes the CSRF check, since a form that signs in changes the token."""
        return _answer_again(request, request.receipt) if hasattr(request, "receipt") else None


def _claim_or_wait(slot: Slot) -> Receipt | None:
    """None if this request is the one to act. It polls: a lock would need a transaction around the view."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while not slot.add(_RUNNING):
        stored = slot.get()
        if stored not in (None, _RUNNING):
            return Receipt(*stored)
        if time.monotonic() > deadline:
            raise Conflict("This form was sent before, and has had no answer. See whether it took effect.")
        time.sleep(_POLL_SECONDS)
    return None


def _took_effect(request: HttpRequest, response: HttpResponse) -> bool:
    """A view that acts redirects to another of our pages, or else says so. The rest may be tried again."""
    if not passed_csrf_check(request) or response.status_code >= 400:
        return False
    location = response.get("Location", "")
    moved_on = location.startswith("/") and not location.startswith(reverse(settings.LOGIN_URL))
    return moved_on or getattr(request, "took_effect", False)


def _receipt_for(request: HttpRequest, response: HttpResponse) -> Receipt:
    session = request.session.session_key
    return Receipt(
        at=time.time(),
        location=response.get("Location", ""),
        page=response.text,
        person_id=request.user.pk,
        csrf_cookie=request.COOKIES.get(settings.CSRF_COOKIE_NAME),
        new_session=None if session == request.COOKIES.get(settings.SESSION_COOKIE_NAME) else session,
    )


def _answer_again(request: HttpRequest, receipt: Receipt) -> HttpResponse:
    is_recent = time.time() - receipt.at < _REPLAY_SECONDS
    if (
        is_recent
        and receipt.new_session
        and receipt.csrf_cookie == request.COOKIES.get(settings.CSRF_COOKIE_NAME)
    ):
        # The second click made the browser drop the answer to the first, and the cookie in it.
        request.session = SessionStore(receipt.new_session)
        request.session.modified = True
    elif receipt.person_id != request.user.pk:
        return HttpResponseRedirect(form_page(request))
    if receipt.location or not is_recent:
        messages.info(request, _NOTICE)
        return HttpResponseRedirect(receipt.location or form_page(request))
    notice = render_to_string("parts/notice.html", {"message": _NOTICE})
    return HttpResponse(receipt.page.replace(_MESSAGES_MARK, notice, 1))
