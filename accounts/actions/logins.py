"""`stoat login`, approved in the browser."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.actions.tokens import Grant, issue_token
from accounts.models import LoginRequest, Token
from accounts.queries import own_membership
from accounts.token_format import code_from, digest_of, new_code, new_secret
from streams.refusals import NotFound
from streams.tenancy.principal import Principal

LIFETIME = timedelta(minutes=10)


def request_login(machine: str, address: str) -> tuple[LoginRequest, str]:
    """Returns the request and the secret, which becomes a token on approval."""
    secret, now = new_secret(), timezone.now()
    LoginRequest.objects.filter(expires_at__lte=now).delete()
    request = LoginRequest.objects.create(
        code=new_code(),
        digest=digest_of(secret),
        machine=machine,
        address=address,
        expires_at=now + LIFETIME,
    )
    return request, secret


def find_login_request(typed: str) -> LoginRequest:
    waiting = LoginRequest.objects.filter(code=code_from(typed), expires_at__gt=timezone.now())
    if request := waiting.first():
        return request
    raise NotFound("No login is waiting with this code. Run `stoat login` again.", field="code")


def approve_login(principal: Principal, request: LoginRequest, name: str, grant: Grant) -> Token:
    with transaction.atomic():
        close_login_request(request)
        return issue_token(principal, own_membership(principal), name, grant, request.digest)


def close_login_request(request: LoginRequest) -> None:
    deleted, _ = LoginRequest.objects.filter(code=request.code).delete()
    if not deleted:
        raise NotFound("This login has been answered already.")


def is_approved(secret: str) -> bool:
    """False while the request is pending. Raises if it was refused or has expired."""
    digest = digest_of(secret)
    if LoginRequest.objects.filter(digest=digest, expires_at__gt=timezone.now()).exists():
        return False
    if Token.objects.filter(digest=digest).exists():
        return True
    raise NotFound("The login was refused, or was not approved in time.")
