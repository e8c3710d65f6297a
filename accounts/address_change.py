"""A signed-in person's change of address, for pages and the API. What is pending is kept in their login."""

import time
from datetime import timedelta

from allauth.account.adapter import get_adapter
from allauth.core import ratelimit
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare

from accounts import mail
from accounts.actions.addresses import change_address, checked_address
from accounts.adapters import require_fresh_sign_in
from accounts.models import Person
from accounts.token_format import code_from, digest_of, new_code
from streams.refusals import Invalid, TooManyRequests, Unavailable

_CODE_LIFETIME = timedelta(hours=1)
_PENDING = "new_address"


def require_proof(request: HttpRequest, person: Person, password: str) -> None:
    """Their password or, if they sign in only through a provider, having just done so."""
    if person.has_usable_password():
        try:
            if get_adapter().authenticate(request, email=person.email, password=password) != person:
                raise Invalid("is not your password.", field="password")
        except ValidationError as error:
            raise TooManyRequests(error.messages[0]) from None
        return
    require_fresh_sign_in(request)


def start(request: HttpRequest, person: Person, email: str, password: str = "") -> None:
    """Mails a code to the new address or, on a server with no mail, changes to it at once."""
    _count_attempt(request)
    require_proof(request, person, password)
    if not mail.is_set_up():
        change_address(person, email, proved=False)
        return
    # Not a link: one that the mailbox's holder opened would prove the address for someone else's account.
    email, code = checked_address(person, email, proved=True), new_code()
    body = (
        f"To change your Stoat address to this one, enter this code within an hour:\n\n{code}\n\n"
        "If you did not ask for it, give it to nobody. Nothing has changed.\n"
    )
    if not mail.send("Confirm your new Stoat address", body, email):
        raise Unavailable("The code could not be mailed, so nothing has changed. The server's log says why.")
    expires = time.time() + _CODE_LIFETIME.total_seconds()
    request.session[_PENDING] = {"email": email, "digest": digest_of(code), "expires": expires}


def pending_address(request: HttpRequest) -> str | None:
    pending = request.session.get(_PENDING)
    return pending["email"] if pending and pending["expires"] > time.time() else None


def confirm(request: HttpRequest, person: Person, code: str) -> None:
    _count_attempt(request)
    email = pending_address(request)
    if not (email and constant_time_compare(request.session[_PENDING]["digest"], digest_of(code_from(code)))):
        raise Invalid("is not the code that was mailed last, or has expired.", field="code")
    change_address(person, email, proved=True)
    del request.session[_PENDING]


def _count_attempt(request: HttpRequest) -> None:
    if not ratelimit.consume(request, action="manage_email"):
        raise TooManyRequests("There have been too many attempts. Wait a minute.")
