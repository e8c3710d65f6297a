"""Adapters for django-allauth."""

import uuid
from ipaddress import ip_address
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.http import HttpRequest
from django.utils import timezone

from accounts import encryption
from accounts.actions.invitations import open_invitations
from accounts.actions.people import get_or_create_person, set_password, verify_email
from accounts.models import CacheEntry, Person

_SUPPRESSED_MESSAGES = ("account/messages/logged_in.txt", "account/messages/logged_out.txt")


def client_address(request: HttpRequest) -> str | None:
    """None if all that is known is a private address, which may be a proxy's and so everyone's."""
    peer = request.META.get("REMOTE_ADDR", "")
    hops = [hop.strip() for hop in request.headers.get("X-Forwarded-For", "").split(",") if hop.strip()]
    try:
        # Behind a trusted proxy, the peer is one of the hops already. A public one may have made them up.
        if peer in hops or ip_address(peer).is_global:
            return str(ip_address(peer))
        return str(ip_address(hops[-1])) if hops else None
    except ValueError:
        return None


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

    def is_reauthentication_required(self, *, app: str, **options: Any) -> bool:
        """Someone who signs in only through a provider has no password or code to enter."""
        return bool(self.get_reauthentication_methods(self.request.user))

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


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        """A first sign-in finds its person by an address that the provider has verified."""
        if sociallogin.is_existing or sociallogin.state.get("process") == "connect":
            return
        addresses = [address.email.lower() for address in sociallogin.email_addresses if address.verified]
        invited = open_invitations().filter(email__in=addresses).values_list("email", flat=True)
        known = Person.objects.filter(email__in=addresses).order_by("pk").values_list("email", flat=True)
        if email := known.first() or invited.first():
            person, _ = get_or_create_person(email, verified=True)
            verify_email(person)
            sociallogin.user = person
            sociallogin.save(request, connect=True)
