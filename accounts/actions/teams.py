import re

from django.db import transaction

from accounts.actions.people import get_or_create_person, parse_email
from accounts.events import MemberAdded, MemberRemoved, MemberRoleChanged, TeamCreated, append_audit_event
from accounts.models import Invitation, Membership, Person, Role, Team
from accounts.queries import access_member
from streams.log import open_log
from streams.refusals import Conflict, Invalid
from streams.tenancy import lock, writing
from streams.tenancy.principal import Access, Principal

_TEAM_SLUG = re.compile(r"[a-z0-9](?:[a-z0-9-]{0,48}[a-z0-9])?")
MEMBERS_LOCK = "members"


@transaction.atomic
def create_team(slug: str, owner_email: str) -> Team:
    if not _TEAM_SLUG.fullmatch(slug):
        raise Invalid("must be 1 to 50 lower-case letters, digits and inner hyphens.", field="slug")
    team, created = Team.objects.get_or_create(slug=slug, defaults={"tenant": open_log})
    if not created:
        raise Conflict(f"there is already a team '{slug}'.", field="slug")
    operator = Principal.server(team.pk)
    with writing(team.pk):
        append_audit_event(operator, TeamCreated(slug=slug))
        add_member(operator, owner_email, Role.OWNER)
    return team


def add_member(operator: Principal, email: str, role: Role) -> Membership:
    """For the server's operator. A team's own admins invite."""
    operator.require(Access.OWNER)
    with writing(operator.team_id):
        person, _ = get_or_create_person(parse_email(email), verified=True)
        return create_membership(operator, person, role, invited=False)


def create_membership(principal: Principal, person: Person, role: Role, *, invited: bool) -> Membership:
    lock(MEMBERS_LOCK)
    membership, created = Membership.objects.get_or_create(
        team_id=principal.team_id, person=person, defaults={"role": role, "invited": invited}
    )
    if not created:
        raise Conflict(f"{person.email} is already in this team, as {membership.role}.", field="email")
    Invitation.objects.filter(team_id=principal.team_id, email=person.email).delete()
    append_audit_event(principal, MemberAdded(email=person.email, role=role.value))
    return membership


def change_role(principal: Principal, email: str, role: Role) -> Membership:
    with writing(principal.team_id):
        lock(MEMBERS_LOCK)
        membership = access_member(principal, email)
        principal.require(max(Access.ADMIN, role.access, Role(membership.role).access))
        if membership.role != role:
            _require_another_owner(membership)
            membership.role = role
            membership.save(update_fields=["role"])
            append_audit_event(principal, MemberRoleChanged(email=membership.person.email, role=role.value))
    return membership


def remove_member(principal: Principal, email: str) -> None:
    """Anyone may leave. A member's tokens go with them."""
    with writing(principal.team_id):
        lock(MEMBERS_LOCK)
        membership = access_member(principal, email)
        if membership.person_id != principal.person_id:
            principal.require(max(Access.ADMIN, Role(membership.role).access))
        _require_another_owner(membership)
        membership.delete()
        append_audit_event(principal, MemberRemoved(email=membership.person.email))


def _require_another_owner(leaving: Membership) -> None:
    others = Membership.objects.filter(team_id=leaving.team_id, role=Role.OWNER).exclude(pk=leaving.pk)
    if not others.exists():
        raise Conflict("A team needs an owner. Make someone else an owner first.")
