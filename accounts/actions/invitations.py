"""An invitation adds a member. It can open a new account, but never signs anyone in to one that exists."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from accounts import mail
from accounts.actions.links import url_with_secret
from accounts.actions.people import get_or_create_person, has_verified_email, parse_email, set_password
from accounts.actions.teams import MEMBERS_LOCK, create_membership
from accounts.events import InvitationSent, InvitationWithdrawn, append_audit_event
from accounts.models import Invitation, Membership, Person, Role
from accounts.queries import own_membership
from accounts.token_format import digest_of, new_secret
from streams.refusals import Conflict, Forbidden, NotFound
from streams.tenancy import lock, writing
from streams.tenancy.principal import Access, Actor, Principal

LIFETIME = timedelta(days=7)


def invite(
    principal: Principal, email: str, role: Role, *, by_mail: bool = True
) -> tuple[Invitation, str | None]:
    """Replaces any earlier invitation to this address. Returns the link too, unless it went by mail."""
    principal.require(max(Access.ADMIN, role.access))
    email = parse_email(email)
    if member := Membership.objects.filter(team_id=principal.team_id, person__email=email).first():
        raise Conflict(f"{email} is already in this team, as {member.role}.", field="email")
    sender, secret = own_membership(principal), new_secret()
    link = url_with_secret("invitation_link", secret)
    mailed = by_mail and mail.send(
        f"Join the team {sender.team.slug} on Stoat",
        f"{sender.person.email} invites you to the team {sender.team.slug} on Stoat, as {role}.\n\n"
        f"{link}\n\nThe link works once, for {LIFETIME.days} days.\n",
        email,
    )
    with writing(principal.team_id):
        invitation, _ = Invitation.objects.update_or_create(
            team_id=principal.team_id,
            email=email,
            defaults={
                "sender": sender,
                "role": role,
                "digest": digest_of(secret),
                "mailed": mailed,
                "expires_at": timezone.now() + LIFETIME,
            },
        )
        append_audit_event(principal, InvitationSent(email=email, role=role.value))
    return invitation, None if mailed else link


def withdraw_invitation(principal: Principal, email: str) -> None:
    principal.require(Access.ADMIN)
    email = parse_email(email)
    with writing(principal.team_id):
        deleted, _ = Invitation.objects.filter(team_id=principal.team_id, email=email).delete()
        if not deleted:
            raise NotFound(f"{email} has no invitation.", field="email")
        append_audit_event(principal, InvitationWithdrawn(email=email))


def open_invitations(**matching: Any) -> list[Invitation]:
    found = Invitation.objects.filter(**matching).select_related("team", "sender__person").order_by("pk")
    return [invitation for invitation in found if invitation.usable]


def invitations_to(person: Person) -> list[Invitation]:
    """Those that need no link, because the person has proved the address."""
    return open_invitations(email=person.email) if has_verified_email(person) else []


def find_invitation(digest: str) -> Invitation:
    if found := open_invitations(digest=digest):
        return found[0]
    raise NotFound(
        "This invitation has been used or withdrawn, has expired or was not copied whole. Ask for a new one."
    )


def accept(invitation: Invitation, person: Person) -> None:
    """For someone who is signed in."""
    if person.email != invitation.email:
        raise Forbidden(f"This invitation is for {invitation.email}.")
    joiner = Principal(
        invitation.team_id, Role(invitation.role).access, Actor(person=person.email), person.pk
    )
    with writing(invitation.team_id):
        lock(MEMBERS_LOCK)
        find_invitation(invitation.digest)
        create_membership(joiner, person, Role(invitation.role), invited=True)


def accept_as_newcomer(invitation: Invitation, password: str) -> Person:
    with writing(invitation.team_id):
        person, created = get_or_create_person(invitation.email, verified=invitation.mailed)
        if not created:
            raise Conflict(f"{invitation.email} has an account. Sign in to accept the invitation.")
        set_password(person, password)
        accept(invitation, person)
    return person
