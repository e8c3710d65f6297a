"""Changing the address that a person signs in with, and that their teams know them by."""

from django.db import IntegrityError, transaction

from accounts import mail, starter
from accounts.actions.invitations import open_invitations
from accounts.actions.people import parse_email, set_password, store_email
from accounts.actions.teams import rename_team
from accounts.authentication import member_principal
from accounts.events import MemberAddressChanged, append_audit_event
from accounts.models import Membership, Person, Role
from accounts.queries import addresses_of, memberships_of
from streams.models import Event
from streams.refusals import Conflict, Forbidden, Invalid
from streams.tenancy import in_team, writing
from streams.tenancy.principal import Principal

# The same words whatever the cause, which may lie in a team that the person knows nothing of.
_TAKEN = "is someone's, or has been invited. If it is yours, ask whoever runs the server."


def checked_address(person: Person, email: str, *, proved: bool) -> str:
    """`email`, if the person may change to it themselves."""
    email = parse_email(email)
    if email == person.email and person.email_claimed and proved:
        return email
    if email in (person.email, starter.OWNER):
        raise Invalid(f"must be another address than {email}.", field="email")
    if memberships_of(person).count() < person.memberships.count():
        raise Forbidden("A team has added your present address. Prove it first, with its sign-in link.")
    is_promised = not proved and (open_invitations(email=email) or _was_a_teammates(person, email))
    if is_promised or Person.objects.filter(email=email).exists():
        raise Conflict(_TAKEN, field="email")
    return email


def _was_a_teammates(person: Person, email: str) -> bool:
    """History still names them by it."""
    for team_id in person.memberships.values_list("team_id", flat=True):
        with in_team(team_id):
            left = Event.objects.filter(administrative=True, data__previous__email=email)
            if left.exists() and email not in addresses_of(person.email):
                return True
    return False


@transaction.atomic
def change_address(person: Person, email: str, *, proved: bool, by_operator: bool = False) -> None:
    """In all the person's teams, or in none."""
    person.refresh_from_db(from_queryset=Person.objects.select_for_update(no_key=True))
    old, email = (
        person.email,
        parse_email(email) if by_operator else checked_address(person, email, proved=proved),
    )
    try:
        store_email(person, email, proved=proved)
    except IntegrityError:
        raise Conflict(f"{email} has an account already.", field="email") from None
    if email == old:
        return
    person.sign_in_links.all().delete()  # some went to the old mailbox
    for membership in person.memberships.order_by("team_id"):
        principal = Principal.server(membership.team_id) if by_operator else member_principal(membership)
        with writing(membership.team_id, alone=True):
            membership.team.invitations.filter(email=email).delete()
            append_audit_event(principal, MemberAddressChanged(email=email, previous={"email": old}))
    if old != starter.OWNER:
        notice = (
            f"Your Stoat account's address is now {email}.\n\nIf that is wrong, tell the server's operator.\n"
        )
        transaction.on_commit(lambda: mail.send("Your Stoat address has changed", notice, old))


def starter_membership(person: Person) -> Membership | None:
    return person.memberships.filter(team__slug=starter.SLUG, role=Role.OWNER).first()


@transaction.atomic
def take_ownership(person: Person, email: str, slug: str = "", password: str = "") -> None:
    """Names the starter's owner and team. The address needs no proof: their link came from the operator."""
    if person.email != starter.OWNER:
        raise Forbidden("This is only for the first owner of a new server.")
    change_address(person, email, proved=True)
    if password:
        set_password(person, password)
    membership = starter_membership(person)
    if membership and slug:
        rename_team(member_principal(membership), slug)
