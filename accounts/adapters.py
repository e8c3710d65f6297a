"""Adapters for django-allauth."""

import time
import uuid
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from accounts import encryption
from accounts.actions.invitations import accept, open_invitations
from accounts.actions.people import get_or_create_person, set_password, verify_email
from accounts.models import CacheEntry, Person
from streams.refusals import Forbidden

_FRESH_SIGN_IN_SECONDS = 300
_SUPPRESSED_MESSAGES = ("account/messages/logged_in.txt", "account/messages/logged_out.txt")


def client_address(request: HttpRequest) -> str | None:
    """None if all that is known is a proxy's address, which is everyone's.

    uvicorn has put the forwarded address in REMOTE_ADDR already, if a trusted proxy gave one.
    """
    try:
        address = ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return None
    if _is_trusted_proxy(address) and str(address) not in request.headers.get("X-Forwarded-For", ""):
        return None
    return str(address)


def _is_trusted_proxy(address: IPv4Address | IPv6Address) -> bool:
    for entry in settings.TRUSTED_PROXIES.split(","):
        with suppress(ValueError):  # uvicorn takes any text
            if entry.strip() == "*" or address in ip_network(entry.strip()):
                return True
    return False


def require_fresh_sign_in(request: HttpRequest) -> None:
    earliest = time.time() - _FRESH_SIGN_IN_SECONDS
    if not any(record["at"] > earliest for record in get_authentication_records(request, request.user)):
        raise Forbidden("Sign out and in again, then do this within five minutes.")


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_client_ip(self, request: HttpRequest) -> str:
        # Unknown addresses get no shared counter, or one caller could lock all out. Account limits apply.
        return client_address(request) or uuid.uuid4().hex

    def login(self, request: HttpRequest, user: Person) -> None:
        super().login(request, user)
        # Django does not delete expired sessions or cache rows by itself.
        request.session.clear_expired()
        CacheEntry.objects.filter(expires__lt=timezone.now()).delete()

    def set_password(self, user: Person, password: str) -> None:
        set_password(user, password)
        self.forget_wrong_passwords(user)

    def forget_wrong_passwords(self, user: Person) -> None:
        """Lifts the account's limit, but neither a network address's nor the second factor's."""
        self._delete_login_attempts_cached_email(self.request, email=user.email)

    def is_reauthentication_required(self, *, app: str, **options: Any) -> bool:
        """Someone who signs in only through a provider has nothing to enter, so must have just signed in."""
        if self.get_reauthentication_methods(self.request.user):
            return True
        require_fresh_sign_in(self.request)
        return False

    def add_message(
        self,
        request: HttpRequest,
        level: int,
        message_template: str | None = None,
        *args: Any,
        **options: Any,
    ) -> None:
        if message_template not in _SUPPRESSED_MESSAGES:
            super().add_message(request, level, message_template, *args, **options)


class SecondFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    encrypt = staticmethod(encryption.encrypt)
    decrypt = staticmethod(encryption.decrypt)


def _verified_addresses(sociallogin: Any) -> list[str]:
    # allauth does not read GitLab's word on the one address that it gives.
    confirmed = sociallogin.provider.id == "gitlab" and sociallogin.account.extra_data.get("confirmed_at")
    return [address.email.lower() for address in sociallogin.email_addresses if address.verified or confirmed]


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        """A first sign-in finds its person by an address that the provider has verified.

        A newcomer joins the teams that invited them. Anyone else is offered their invitations.
        """
        if sociallogin.is_existing or sociallogin.state.get("process") == "connect":
            return
        addresses = _verified_addresses(sociallogin)
        claimed = Person.objects.filter(email__in=addresses, email_claimed=True).values_list(
            "email", flat=True
        )
        addresses = list(set(addresses) - set(claimed))  # those accounts may be anyone's
        known = Person.objects.filter(email__in=addresses).order_by("pk").values_list("email", flat=True)
        invited = (invitation.email for invitation in open_invitations(email__in=addresses))
        if email := known.first() or next(invited, None):
            person, created = get_or_create_person(email, verified=True)
            verify_email(person)
            sociallogin.user = person
            sociallogin.save(request, connect=True)
            if created:
                for invitation in open_invitations(email=email):
                    accept(invitation, person)
