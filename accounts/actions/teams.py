import re

from django.conf import settings
from django.db import transaction

from accounts.actions.people import get_or_create_person, parse_email
from accounts.events import (
    MemberAdded,
    MemberRemoved,
    MemberRoleChanged,
    TeamCreated,
    TeamRenamed,
    append_audit_event,
)
from accounts.models import Invitation, Membership, Person, Role, Team
from accounts.queries import access_member, memberships_of, teams_named
from streams.log import open_log
from streams.postgres.connection import execute
from streams.refusals import Conflict, Forbidden, Invalid
from streams.tenancy import lock, writing
from streams.tenancy.principal import Access, Actor, Principal

_TEAM_SLUG = re.compile(r"[a-z0-9](?:[a-z0-9-]{0,48}[a-z0-9])?")
MEMBERS_LOCK = "members"
MAX_OWNED_TEAMS = 20
MAX_FORMER_SLUGS = 20


@transaction.atomic
def create_team(slug: str, owner_email: str) -> Team:
    """For the server's operator."""
    team = _new_team(slug)
    operator = Principal.server(team.pk)
    with writing(team.pk):
        append_audit_event(operator, TeamCreated(slug=slug))
        add_member(operator, owner_email, Role.OWNER)
    return team


def may_create_teams(person: Person) -> bool:
    return bool(settings.OWNERS_CREATE_TEAMS) and memberships_of(person).filter(role=Role.OWNER).exists()


def require_may_create_teams(person: Person) -> None:
    if not may_create_teams(person):
        raise Forbidden("Only an owner can make a team, and only if STOAT_OWNERS_CREATE_TEAMS is set.")


@transaction.atomic
def create_own_team(person: Person, slug: str) -> Membership:
    require_may_create_teams(person)
    if person.memberships.filter(role=Role.OWNER).count() >= MAX_OWNED_TEAMS:
        raise Conflict(f"You own {MAX_OWNED_TEAMS} teams already. The server's operator can make more.")
    team = _new_team(slug)
    founder = Principal(team.pk, Access.OWNER, Actor(person=person.email), person.pk)
    with writing(team.pk):
        append_audit_event(founder, TeamCreated(slug=slug))
        return create_membership(founder, person, Role.OWNER, invited=True)


def _new_team(slug: str) -> Team:
    _require_free(slug)
    return Team.objects.create(slug=slug, tenant=open_log())


def rename_team(principal: Principal, slug: str) -> Team:
    principal.require(Access.OWNER)
    with writing(principal.team_id):
        _require_free(slug, principal.team_id)
        team = Team.objects.get(pk=principal.team_id)
        if team.slug != slug:
            append_audit_event(principal, TeamRenamed(slug=slug, previous={"slug": team.slug}))
            former = [name for name in (*team.former_slugs, team.slug) if name != slug]
            team.slug, team.former_slugs = slug, former[-MAX_FORMER_SLUGS:]
            team.save()
    return team


def _require_free(slug: str, team_id: int | None = None) -> None:
    """Holds a lock until the transaction ends, since no constraint covers former slugs."""
    if not _TEAM_SLUG.fullmatch(slug):
        raise Invalid("must be 1 to 50 lower-case letters, digits and inner hyphens.", field="slug")
    execute("SELECT pg_advisory_xact_lock(hashtext('team slugs'))", {})
    if other := teams_named(slug).exclude(pk=team_id).first():
        reason = "there is already a team" if other.slug == slug else "another team's old links still use"
        raise Conflict(f"{reason} '{slug}'.", field="slug")


def add_member(operator: Principal, email: str, role: Role) -> Membership:
    """For the server's operator. A team's own admins invite."""
    operator.require(Access.OWNER)
    with writing(operator.team_id):
        person, _ = get_or_create_person(parse_email(email), verified=True)
        if person.email_claimed:
            raise Conflict(
                f"an account gave {person.email} as its address, and never proved it. If that is right, run "
                "`stoat-server setemail` with it as both addresses. If not, give that account another.",
                field="email",
            )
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
            previous = {"role": membership.role}
            membership.role = role
            membership.save(update_fields=["role"])
            changed = MemberRoleChanged(email=membership.person.email, role=role.value, previous=previous)
            append_audit_event(principal, changed)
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
