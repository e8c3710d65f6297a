"""The token with which the server reads GitHub for a team. It is never shown again."""

import re
from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from accounts.encryption import encrypt
from accounts.events import append_audit_event
from plans.events import GitHubTokenRemoved, GitHubTokenSet
from plans.models import GitHubToken
from plans.observers.watches import start_afresh
from streams.refusals import Invalid
from streams.tenancy import in_team, writing
from streams.tenancy.principal import Access, Actor, Principal


class GitHubSettings(NamedTuple):
    api_url: str  # the operator's setting
    has_token: bool
    set_by: Actor | None
    set_at: datetime | None


def github_settings(principal: Principal) -> GitHubSettings:
    principal.require(Access.ADMIN)
    with in_team(principal.team_id):
        token = GitHubToken.objects.first()
    if token is None:
        return GitHubSettings(settings.GITHUB_API_URL, False, None, None)
    return GitHubSettings(settings.GITHUB_API_URL, True, Actor.model_validate(token.set_by), token.set_at)


def set_github_token(principal: Principal, token: str) -> None:
    principal.require(Access.ADMIN)
    if not re.fullmatch(r"[A-Za-z0-9_.-]{8,1000}", token := token.strip()):
        raise Invalid("is not a GitHub token. Paste the token alone, on one line.", field="token")
    if token.startswith("stoat_"):
        raise Invalid("is a Stoat token. Make one in GitHub's developer settings.", field="token")
    with writing(principal.team_id):
        append_audit_event(principal, GitHubTokenSet())
        GitHubToken.objects.update_or_create(
            team_id=principal.team_id,
            defaults={
                "encrypted": encrypt(token),
                "set_by": principal.actor.model_dump(mode="json"),
                "set_at": timezone.now(),
            },
        )
        start_afresh("github")


def remove_github_token(principal: Principal) -> None:
    principal.require(Access.ADMIN)
    with writing(principal.team_id):
        if GitHubToken.objects.all().delete()[0]:
            append_audit_event(principal, GitHubTokenRemoved())
            start_afresh("github")
