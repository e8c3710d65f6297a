"""Telling the caller where recall looked."""

from accounts.queries import parse_repository, repositories
from memories.events import Scope
from memories.search.schemas import RecallArguments, Searched
from stoat_common.likeness import lookalikes
from streams.tenancy.principal import Principal


def searched(principal: Principal, repository: str | None, plan: str | None, *, everywhere: bool) -> Searched:
    """Describes what `searched_places` covers for the same arguments."""
    covered: dict[Scope, object] = {
        "global": True,
        "repository": repository or everywhere,
        "plan": plan,
        "session": principal.session_key,
        "personal": principal.owner_id,
    }
    scopes = [scope for scope, is_covered in covered.items() if is_covered]
    return Searched(scopes=scopes, repository=repository, plan=plan, everywhere=everywhere)


def notice(principal: Principal, arguments: RecallArguments, repository: str | None) -> str | None:
    """`repository` is the registered one that the arguments name, if any."""
    if repository or (arguments.everywhere and not arguments.repository):
        return None
    if not arguments.repository:
        return "No repository's memories were searched. Give a repository, or everywhere."
    name = parse_repository(arguments.repository)
    text = f"{name} was not searched: the team has not registered it, or this token does not cover it."
    if alike := lookalikes(name, repositories(principal)):
        text += (
            f" It is much like {' and '.join(alike)}. If it was renamed, "
            f"run `stoat alias {alike[0]}` in its checkout to join the two names."
        )
    return text
