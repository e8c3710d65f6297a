"""The tokens with which the server reads code hosts for a team. They are never shown again."""

import re
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from accounts.encryption import encrypt
from accounts.events import append_audit_event
from plans.models import Credential
from plans.observers.protocol import CodeHost
from plans.watches import reset_polling
from streams.refusals import Invalid
from streams.tenancy import in_team, writing
from streams.tenancy.principal import Access, Actor, Principal


class HostSettings(NamedTuple):
    api_url: str  # the operator's setting
    has_token: bool = False
    set_by: Actor | None = None
    set_at: datetime | None = None


def host_settings(principal: Principal, host: CodeHost) -> HostSettings:
    principal.require(Access.ADMIN)
    with in_team(principal.team_id):
        token = Credential.objects.filter(service=host.name).first()
    if token is None:
        return HostSettings(host.address)
    return HostSettings(host.address, True, Actor.model_validate(token.set_by), token.set_at)


def set_host_token(principal: Principal, host: CodeHost, token: str) -> None:
    principal.require(Access.ADMIN)
    token = token.strip()
    if not re.fullmatch(r"[A-Za-z0-9_.-]{8,1000}", token):
        raise Invalid(f"is not a {host.label} token. Paste the token alone, on one line.", field="token")
    if token.startswith("stoat_"):
        raise Invalid(f"is a Stoat token. Make one in {host.label}'s settings.", field="token")
    with writing(principal.team_id):
        append_audit_event(principal, host.token_set_event())
        Credential.objects.update_or_create(
            team_id=principal.team_id,
            service=host.name,
            defaults={
                "encrypted": encrypt(token),
                "set_by": principal.actor.model_dump(mode="json"),
                "set_at": timezone.now(),
            },
        )
        reset_polling(host.name)


def remove_host_token(principal: Principal, host: CodeHost) -> None:
    principal.require(Access.ADMIN)
    with writing(principal.team_id):
        if Credential.objects.filter(service=host.name).delete()[0]:
            append_audit_event(principal, host.token_removed_event())
            reset_polling(host.name)
