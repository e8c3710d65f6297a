"""From a token or a login to a principal."""

import re
from datetime import timedelta

from django.contrib.auth import get_user
from django.http import HttpRequest
from django.utils import timezone

from accounts.models import Membership, Person, Role, TokenAccess
from accounts.queries import access_team
from accounts.sessions import SessionStore
from accounts.token_format import digest_of, is_well_formed
from stoat_common.secrets import describe_secret
from streams import sql
from streams.operations.registry import database_or_refusal
from streams.refusals import Invalid, Unauthenticated
from streams.tenancy.principal import Access, Actor, Principal

SESSION_HEADER = "Stoat-Session"
_SESSION = re.compile(r"[ -~]{1,200}")
_LAST_USED_PRECISION = timedelta(minutes=1)
_MAX_ACCESS = {
    TokenAccess.READ: Access.READ,
    TokenAccess.WRITE: Access.WRITE,
    TokenAccess.ADMIN: Access.OWNER,
}
_NOT_AN_ADMIN_TOKEN = "An agent's token cannot administer a team. Use an admin token, or sign in."
_NOT_AN_AGENT_TOKEN = "An admin token works only under /api/admin/. Use an agent's token here."

# Every request runs this, and building it with the ORM costs several times what running it does.
_FIND_TOKEN = """
SELECT token.id, token.team_id, token.name, token.access, token.repositories, token.expires_at,
       token.last_used_at, token.borrowed, membership.role, person.id, person.email,
       (SELECT position FROM streams_loghead WHERE team_id = token.team_id)
FROM accounts_token AS token
JOIN accounts_membership AS membership ON membership.id = token.membership_id
JOIN accounts_person AS person ON person.id = membership.person_id
WHERE token.digest = %(digest)s AND token.revoked_at IS NULL AND person.is_active
"""
_UPDATE_LAST_USED = "UPDATE accounts_token SET last_used_at = %(now)s WHERE id = %(id)s"


def bearer_secret(authorization: str | None) -> str:
    scheme, _, secret = (authorization or "").strip().partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthenticated("Send a token in the header `Authorization: Bearer TOKEN`.")
    return secret.strip()


def token_principal(secret: str, session: str | None = None, *, admin: bool = False) -> Principal:
    """Authenticates an agent's token or, with `admin`, an admin token."""
    if not is_well_formed(secret):
        raise Unauthenticated("That is not a Stoat token. Check that it was copied whole.")
    with database_or_refusal():
        row = next(iter(sql.run(_FIND_TOKEN, digest=digest_of(secret))), None)
        if row is None:
            raise Unauthenticated(
                "This token is unknown or was revoked. Get a new one and run `stoat login`."
            )
        token_id, team_id, name, access, limit, expires_at, last_used_at, *rest = row
        borrowed, role, person_id, email, head = rest
        if admin != (access == TokenAccess.ADMIN):
            raise Unauthenticated(_NOT_AN_ADMIN_TOKEN if admin else _NOT_AN_AGENT_TOKEN)
        now = timezone.now()
        if expires_at and expires_at <= now:
            raise Unauthenticated("This token has expired. Get a new one and run `stoat login`.")
        if last_used_at is None or now - last_used_at > _LAST_USED_PRECISION:
            sql.run(_UPDATE_LAST_USED, id=token_id, now=now)
    return Principal(
        team_id=team_id,
        access=min(Role(role).access, _MAX_ACCESS[access]),
        actor=Actor(person=email, agent=name, session=_checked_session(session), token=token_id),
        person_id=person_id,
        repositories=None if limit is None else frozenset(limit),
        expires_at=expires_at,
        as_of=head,
        borrowed=borrowed,
    )


def person_principal(person: Person, team_slug: str) -> Principal:
    """A signed-in person in one of their teams."""
    return member_principal(access_team(person, team_slug))


def member_principal(membership: Membership) -> Principal:
    person = membership.person
    return Principal(membership.team_id, Role(membership.role).access, Actor(person=person.email), person.pk)


def session_principal(session_key: str | None, team_slug: str) -> Principal:
    """The person behind a login cookie, for callers outside Django's middleware, such as a websocket."""
    request = HttpRequest()
    request.session = SessionStore(session_key)
    with database_or_refusal():
        person = get_user(request)
        if not isinstance(person, Person):
            raise Unauthenticated("Sign in again.")
        return person_principal(person, team_slug)


def _checked_session(session: str | None) -> str | None:
    if session and (not _SESSION.fullmatch(session) or describe_secret(session)):
        raise Invalid("must be at most 200 printable ASCII characters, and no secret.", field=SESSION_HEADER)
    return session or None
