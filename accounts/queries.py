"""Reads of teams, members and repositories."""

from datetime import datetime
from uuid import UUID

from allauth.account.models import EmailAddress
from django.db.models import Exists, Q, QuerySet

from accounts.events import MemberAddressChanged
from accounts.models import Invitation, Membership, Person, RepositoryName, Team, Token
from stoat_common import remotes
from streams import sql
from streams.log.feed import EventFilter
from streams.models import Event
from streams.refusals import Invalid, NotFound
from streams.tenancy.principal import Access, Principal

# Nearly every call runs this, and building it with the ORM costs several times what running it does.
_NAMES = """
SELECT name, repository FROM accounts_repositoryname
WHERE team_id = %(team)s AND (path IN (%(path)s, %(name)s) OR name = %(name)s)
"""


def teams_named(slug: str) -> QuerySet[Team]:
    """The team that has this slug, or had it."""
    return Team.objects.filter(Q(slug=slug) | Q(former_slugs__contains=[slug]))


def find_team(slug: str) -> Team:
    """For operator commands only: the error lists other teams."""
    if team := teams_named(slug.lower()).first():
        return team
    teams = ", ".join(Team.objects.order_by("slug").values_list("slug", flat=True)[:20]) or "none yet"
    raise NotFound(f"There is no team '{slug}'. The teams are: {teams}.")


def find_person(email: str) -> Person:
    """For operator commands only: the error reveals who has an account."""
    if person := Person.objects.filter(email=email.strip().lower()).first():
        return person
    raise NotFound(f"No one has the address {email}. Add them to a team with `stoat-server adduser`.")


def memberships_of(person: Person) -> QuerySet[Membership]:
    """The teams that the person can access. See `accounts.actions.people` on unverified addresses."""
    verified = Exists(EmailAddress.objects.filter(user=person, verified=True))
    memberships = person.memberships.filter(Q(invited=True) | verified, person__is_active=True)
    return memberships.select_related("team").order_by("team__slug")


def access_team(person: Person, slug: str) -> Membership:
    """The person's membership of the team that has this slug, or had it."""
    named = Q(team__slug=slug) | Q(team__former_slugs__contains=[slug])
    if membership := memberships_of(person).filter(named).first():
        return membership
    raise NotFound("There is no such team.")


def own_membership(principal: Principal) -> Membership:
    return access_member(principal, principal.actor.person or "")


class AddressHistory:
    """The changes of address in the current team's log."""

    def __init__(self) -> None:
        changes = Event.objects.filter(administrative=True, type=MemberAddressChanged.stored_type)
        self._changes = list(changes.order_by("position").values_list("at", "data"))

    def addresses_of(self, email: str) -> list[str]:
        """This address, and those by which the log named its holder before."""
        addresses = [email]
        for _, change in reversed(self._changes):
            if change["email"] == addresses[-1]:
                addresses.append(change["previous"]["email"])
        return addresses

    def present_address(self, email: str, held_at: datetime) -> str:
        """Of whoever had `email` at that time."""
        for at, change in self._changes:
            if at > held_at and change["previous"]["email"] == email:
                email = change["email"]
        return email


def addresses_of(email: str) -> list[str]:
    return AddressHistory().addresses_of(email)


def members(principal: Principal) -> QuerySet[Membership]:
    return (
        Membership.objects.filter(team_id=principal.team_id)
        .select_related("person")
        .order_by("person__email")
    )


def invitations(principal: Principal) -> QuerySet[Invitation]:
    principal.require(Access.ADMIN)
    return (
        Invitation.objects.filter(team_id=principal.team_id)
        .select_related("sender__person")
        .order_by("email")
    )


def live_tokens(principal: Principal) -> QuerySet[Token]:
    """One's own or, for an admin, everyone's."""
    tokens = Token.objects.filter(team_id=principal.team_id, revoked_at=None)
    if principal.access < Access.ADMIN:
        tokens = tokens.filter(membership__person__email=principal.actor.person)
    return tokens.select_related("membership__person").order_by("name")


def access_token(principal: Principal, token_id: UUID) -> Token:
    if token := live_tokens(principal).filter(id=token_id).first():
        return token
    raise NotFound("There is no such token. It may have been revoked.")


def access_member(principal: Principal, email: str) -> Membership:
    if membership := members(principal).filter(person__email=email.strip().lower()).first():
        return membership
    raise NotFound(f"{email} is not a member of this team.", field="email")


def parse_repository(spelling: str, field: str = "repository") -> str:
    # The spelling is never repeated: a remote URL may hold a password.
    if name := remotes.repository_name(spelling):
        return name
    raise Invalid(
        f"must be a remote URL, host/org/name or org/name, of at most {remotes.MAX_LENGTH} characters. "
        "A local path names no repository.",
        field=field,
    )


def find_repository(principal: Principal, spelling: str) -> str | None:
    """The registered repository that `spelling` means. None if there is none that the caller may know of."""
    name = parse_repository(spelling)
    path = remotes.without_host(name)
    names: dict[str, str] = dict(sql.run(_NAMES, name=name, path=path))
    if name in names:
        return names[name] if principal.covers(names[name]) else None
    # With nested groups, group/subgroup/name reads like host/org/name.
    has_no_host = "." not in name.partition("/")[0]
    under_a_host = [names[known] for known in names if has_no_host and remotes.without_host(known) == name]
    if name != path and not under_a_host:
        # A repository first named without its host takes the first host that it is seen with.
        hostless = names.get(path)
        unclaimed = hostless is not None and list(names.values()).count(hostless) == 1
        return hostless if hostless and unclaimed and principal.covers(hostless) else None
    candidates = sorted(
        {repository for repository in under_a_host or names.values() if principal.covers(repository)}
    )
    if len(candidates) > 1:
        raise Invalid(f"'{name}' could be {' or '.join(candidates)}. Give the host too.", field="repository")
    return candidates[0] if candidates else None


def access_repository(principal: Principal, spelling: str, field: str = "repository") -> str:
    if repository := find_repository(principal, parse_repository(spelling, field)):
        return repository
    raise NotFound("the team has no such repository.", field=field)


def repositories(principal: Principal) -> dict[str, list[str]]:
    """Each repository that the caller may know of, with its aliases."""
    aliases: dict[str, list[str]] = {}
    names = RepositoryName.objects.order_by("repository", "name").values_list("name", "repository")
    for name, repository in names:
        if principal.covers(repository):
            aliases.setdefault(repository, []).extend([name] if name != repository else [])
    return aliases


def event_filter_for(
    principal: Principal, repository: str | None, plan: str | None, types: frozenset[str] | None
) -> EventFilter:
    """A subscriber may name a repository or a plan before it exists."""
    name = (find_repository(principal, repository) or parse_repository(repository)) if repository else None
    return EventFilter(name, plan or None, types)
