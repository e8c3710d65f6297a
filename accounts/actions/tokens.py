from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.forms import model_to_dict
from django.utils import timezone

from accounts.actions.repositories import register_repository
from accounts.events import TokenCreated, TokenLimited, TokenRevoked, TokenRotated, append_audit_event
from accounts.models import Membership, Role, Token, TokenAccess
from accounts.queries import find_repository, live_tokens
from accounts.token_format import digest_of, new_secret
from stoat_common.secrets import describe_secret
from stoat_common.text import one_line
from streams.refusals import Conflict, Forbidden, Invalid, NotFound
from streams.tenancy import lock, writing
from streams.tenancy.principal import Access, Principal

MAX_NAME_LENGTH = 60
TOKENS_LOCK = "tokens"


class Grant(NamedTuple):
    """What a token may do, where and until when. No repositories means all."""

    access: TokenAccess = TokenAccess.WRITE
    repositories: Sequence[str] = ()
    expires_at: datetime | None = None


def create_token(
    principal: Principal,
    holder: Membership,
    name: str,
    access: TokenAccess = TokenAccess.WRITE,
    repositories: Sequence[str] = (),
    expires_at: datetime | None = None,
) -> tuple[Token, str]:
    """Returns the token and its secret, which is not stored and cannot be shown again."""
    secret = new_secret()
    grant = Grant(access, repositories, expires_at)
    return issue_token(principal, holder, name, grant, digest_of(secret)), secret


def issue_token(principal: Principal, holder: Membership, name: str, grant: Grant, digest: str) -> Token:
    _require_control(principal, holder, grant.access)
    if grant.access == TokenAccess.ADMIN and Role(holder.role).access < Access.ADMIN:
        raise Forbidden("Only an admin or an owner can hold an admin token.", field="access")
    name = one_line(name)
    if not 0 < len(name) <= MAX_NAME_LENGTH or describe_secret(name):
        raise Invalid(f"must be 1 to {MAX_NAME_LENGTH} characters, and no secret.", field="name")
    _require_future(grant.expires_at)
    with writing(principal.team_id):
        lock(TOKENS_LOCK)
        if Token.objects.filter(team_id=principal.team_id, name=name, revoked_at=None).exists():
            raise Conflict(
                f"the team already has a token '{name}'. Revoke it or pick another name.", field="name"
            )
        token = Token.objects.create(
            team_id=principal.team_id,
            membership=holder,
            name=name,
            digest=digest,
            borrowed=_is_borrowed(principal, holder),
            access=grant.access.value,
            repositories=_repository_limit(principal, grant),
            expires_at=grant.expires_at,
        )
        append_audit_event(principal, TokenCreated(email=holder.person.email, **_event_fields(token)))
    return token


def limit_token(principal: Principal, name: str, grant: Grant) -> Token:
    """Replaces what a token may do. Its secret stays."""
    with writing(principal.team_id):
        token = _token_to_change(principal, name)
        if token.is_admin != (grant.access == TokenAccess.ADMIN):
            raise Invalid("an agent's token and an admin token cannot become each other.", field="access")
        if token.is_admin:
            _require_control(principal, token.membership, grant.access)
        if grant.expires_at != token.expires_at:
            _require_future(grant.expires_at)
        before = _event_fields(token)
        token.access, token.expires_at = grant.access.value, grant.expires_at
        token.repositories = _repository_limit(principal, grant)
        if _event_fields(token) != before:
            token.save(update_fields=["access", "repositories", "expires_at"])
            append_audit_event(principal, TokenLimited(**_event_fields(token), previous=before))
    return token


def rotate_token(principal: Principal, name: str) -> tuple[Token, str]:
    """Gives a token a new secret, and ends the old one at once."""
    secret = new_secret()
    with writing(principal.team_id):
        token = _token_to_change(principal, name)
        if token.id != principal.actor.token:
            _require_control(principal, token.membership, TokenAccess(token.access))
        if token.expired:
            raise Conflict(f"{name} has expired, and so would a new secret. Give it a later expiry first.")
        token.digest, token.borrowed = digest_of(secret), _is_borrowed(principal, token.membership)
        token.save(update_fields=["digest", "borrowed"])
        append_audit_event(principal, TokenRotated(token=token.id, name=name))
    return token, secret


def revoke_token(principal: Principal, name: str) -> None:
    with writing(principal.team_id):
        token = _token_to_change(principal, name)
        token.revoked_at = timezone.now()
        token.save(update_fields=["revoked_at"])
        append_audit_event(principal, TokenRevoked(token=token.id, name=name))


def _token_to_change(principal: Principal, name: str) -> Token:
    lock(TOKENS_LOCK)
    if token := live_tokens(principal).filter(name=name).first():
        return token
    raise NotFound(f"there is no live token '{name}'.", field="name")


def _require_control(principal: Principal, holder: Membership, access: TokenAccess) -> None:
    """Only an owner may obtain another member's secret. A leaked admin token must not outlive revocation."""
    if holder.person_id != principal.person_id:
        principal.require(Access.OWNER)
    if access == TokenAccess.ADMIN and principal.actor.token:
        raise Forbidden("An admin token cannot make or extend an admin token. Sign in to do that.")


def _is_borrowed(principal: Principal, holder: Membership) -> bool:
    """Whether a secret that goes to `principal` is another's. The operator can read the database anyway."""
    return principal.person_id is not None and principal.owner_id != holder.person_id


def _require_future(expires_at: datetime | None) -> None:
    if expires_at and expires_at <= timezone.now():
        raise Invalid("must be in the future.", field="expires_at")


def _repository_limit(principal: Principal, grant: Grant) -> list[str] | None:
    if grant.repositories and grant.access == TokenAccess.ADMIN:
        raise Invalid("an admin token is for the whole team. Leave them out.", field="repositories")
    try:
        found = {
            find_repository(principal, spelling) or register_repository(principal, spelling)
            for spelling in grant.repositories
        }
    except Invalid as refusal:
        raise Invalid(refusal.reason, field="repositories") from None
    return sorted(found) or None


def _event_fields(token: Token) -> dict[str, Any]:
    return {"token": token.id, **model_to_dict(token, ["name", "access", "repositories", "expires_at"])}
