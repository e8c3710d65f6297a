import re

from accounts import events
from accounts.events import append_audit_event
from accounts.models import RepositoryName, Token
from accounts.queries import access_repository, find_repository, parse_repository
from stoat_common.remotes import without_host
from streams.refusals import Conflict, Forbidden, Invalid, NotFound
from streams.tenancy import in_team, lock, writing
from streams.tenancy.principal import Access, Principal

MAX_NAMES = 5000  # of repositories and aliases in a team, since clients fetch the whole list
_NAMES_LOCK = "repository names"
_NOT_A_REMOTE = "must be a remote URL, host/org/name or org/name."


def register_repository(principal: Principal, spelling: str) -> str:
    """The repository that a write is meant for, registered if it is new."""
    principal.require(Access.WRITE)
    name = parse_repository(spelling)
    with in_team(principal.team_id):
        repository = find_repository(principal, name)
        if repository and not _adds_host(name, repository):
            return repository
    with writing(principal.team_id):
        lock(_NAMES_LOCK)
        repository = find_repository(principal, name)
        if repository is None and principal.repositories is not None:
            allowed = ", ".join(sorted(principal.repositories))
            raise Forbidden(f"this token is limited to {allowed}.", field="repository")
        if repository is None:
            if " " in name.partition("/")[0]:  # words, which no remote begins with
                raise Invalid(_NOT_A_REMOTE, field="repository")
            _require_room_for_name("repository")
            append_audit_event(principal, events.RepositoryRegistered(repository=name))
        elif _adds_host(name, repository):
            append_audit_event(principal, events.AliasAdded(repository=repository, alias=name))
        return repository or name


def _require_room_for_name(field: str) -> None:
    if RepositoryName.objects.count() >= MAX_NAMES:
        raise Conflict(
            f"a team has at most {MAX_NAMES:,} repositories and aliases. "
            "An admin can fold unused repositories and remove their aliases.",
            field=field,
        )


def _adds_host(name: str, repository: str) -> bool:
    """Whether `name` gives the host of a repository that was registered without one."""
    adds_nothing = name in (repository, without_host(name), without_host(repository))
    return not adds_nothing and not RepositoryName.objects.filter(name=name).exists()


def add_alias(principal: Principal, repository: str, alias: str) -> None:
    """Makes another remote, such as a new name or an SSH host alias, mean `repository`."""
    principal.require(Access.ADMIN)
    name = parse_repository(alias, field="alias")
    with writing(principal.team_id):
        lock(_NAMES_LOCK)
        _add_alias_if_free(principal, register_repository(principal, repository), name)


def add_new_name(principal: Principal, repository: str, alias: str) -> str:
    """Adds an alias after a rename. Any writer may, since they could register the name anyway."""
    principal.require(Access.WRITE)
    if principal.repositories is not None:
        raise Forbidden("A token that is limited to some repositories cannot give one a new name.")
    name = parse_repository(alias, field="alias")
    with writing(principal.team_id):
        lock(_NAMES_LOCK)
        target = access_repository(principal, repository)
        _add_alias_if_free(principal, target, name)
    return target


def _add_alias_if_free(principal: Principal, repository: str, name: str, field: str = "alias") -> None:
    taken = RepositoryName.objects.filter(name=name).first()
    if taken is None:
        _require_remote(name, field)
        _require_room_for_name(field)
        append_audit_event(principal, events.AliasAdded(repository=repository, alias=name))
    elif taken.repository != repository:
        raise Conflict(
            f"{name} already names the repository {taken.repository}. "
            "If the two are one, an admin can fold it on the Repositories page.",
            field=field,
        )


def _require_remote(name: str, field: str) -> None:
    """Only the path behind a host, such as an Azure project's, can have spaces or punctuation."""
    host_or_all = name if name == without_host(name) else name.partition("/")[0]
    if not re.fullmatch(r"[\w./+~-]+", host_or_all):
        raise Invalid(_NOT_A_REMOTE, field=field)


def remove_alias(principal: Principal, alias: str) -> None:
    principal.require(Access.ADMIN)
    name = parse_repository(alias, field="alias")
    with writing(principal.team_id):
        lock(_NAMES_LOCK)
        row = RepositoryName.objects.filter(name=name).exclude(repository=name).first()
        if row is None:
            raise NotFound(f"{name} is not an alias.", field="alias")
        append_audit_event(principal, events.AliasRemoved(repository=row.repository, alias=name))


def fold_names(principal: Principal, repository: str, into: str) -> tuple[str, str]:
    """Returns the two repositories' own names. The caller moves the memories, with other writers kept out."""
    principal.require(Access.ADMIN)
    folded, kept = access_repository(principal, repository), access_repository(principal, into, field="into")
    if folded == kept:
        raise Invalid("is this repository already.", field="into")
    _move_token_limits(principal, folded, kept)
    append_audit_event(principal, events.RepositoryFolded(repository=kept, folded=folded))
    return folded, kept


def reserve_name(principal: Principal, repository: str, name: str) -> tuple[str, str]:
    """Makes `name` an alias, if it is not one yet. Returns the repository's own name, and that one."""
    principal.require(Access.ADMIN)
    old, new = access_repository(principal, repository), parse_repository(name, field="name")
    _add_alias_if_free(principal, old, new, field="name")
    return old, new


def swap_names(principal: Principal, old: str, new: str) -> None:
    """Makes the alias `new` the repository's own name. The caller keeps other writers out."""
    _move_token_limits(principal, old, new)
    renamed = events.RepositoryRenamed(repository=new, folded=old, previous={"repository": old})
    append_audit_event(principal, renamed)


def _move_token_limits(principal: Principal, old: str, new: str) -> None:
    for token in Token.objects.filter(team_id=principal.team_id, repositories__contains=[old]):
        token.repositories = sorted({*(token.repositories or ()), new} - {old})
        token.save(update_fields=["repositories"])
