"""Each rendered form carries a signed, random stamp, which says whom it was shown to."""

import secrets
from typing import NamedTuple

from django.core import signing
from django.http import HttpRequest

STAMP_FIELD = "form_stamp"
PAGE_FIELD = "form_page"  # in a form that is shown a second time: where it was first filled in


class Stamp(NamedTuple):
    nonce: str
    person_id: int | None
    team_id: int | None


def new_stamp(request: HttpRequest) -> str:
    team_id = request.principal.team_id if hasattr(request, "principal") else None
    return signing.Signer(salt=STAMP_FIELD).sign_object(
        Stamp(secrets.token_hex(16), request.user.pk, team_id)
    )


def posted_stamp(request: HttpRequest) -> Stamp | None:
    """None unless a browser is submitting one of our forms. htmx only previews them."""
    is_form = request.method == "POST" and request.content_type == "application/x-www-form-urlencoded"
    if not is_form or request.path.startswith("/api/") or "HX-Request" in request.headers:
        return None
    try:
        return Stamp(*signing.Signer(salt=STAMP_FIELD).unsign_object(request.POST.get(STAMP_FIELD, "")))
    except signing.BadSignature:
        return None


def posted_fields(request: HttpRequest) -> dict[str, list[str]]:
    """What the form says, without what `{% csrf_token %}` added."""
    added = ("csrfmiddlewaretoken", STAMP_FIELD, PAGE_FIELD)
    return {name: values for name, values in request.POST.lists() if name not in added}


def passed_csrf_check(request: HttpRequest) -> bool:
    return hasattr(request, "csrf_processing_done")  # set by CsrfViewMiddleware
