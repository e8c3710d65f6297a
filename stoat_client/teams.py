"""Chooses which of this machine's logins a call uses. If that is ambiguous, nothing is sent."""

import os
from collections import Counter
from contextlib import suppress
from typing import Literal
from urllib.parse import urlsplit

from stoat_client import registrations
from stoat_client.errors import StoatError
from stoat_client.git import Checkout
from stoat_client.logins import Login, known_names, known_team, remember_team, usable_logins

# When to ask the servers which repositories their teams have, rather than go by their last answers.
Ask = Literal["never", "if_unsure", "always"]

_STATUS_SECONDS = 5


class NoTeamChosen(StoatError):
    pass


def choose_login(checkout: Checkout | None, repository: str | None = None, ask: Ask = "if_unsure") -> Login:
    """The team that the user named, the only one, or the one that registered the repository.

    `repository` defaults to the checkout's.
    """
    logins = usable_logins()
    if named := named_team(checkout):
        logins = _require_matching(logins, named, ask)
    if len(logins) == 1:
        return logins[0]
    repository = repository or (checkout.repository if checkout else None)
    owners = _owners(logins, repository, ask) if repository else []
    if not owners and checkout and repository == checkout.repository:
        # Its remote has been renamed since.
        owners = [login for login in logins if registrations.last_seen(login, checkout)]
    if len(owners) == 1:
        return owners[0]
    teams = ", ".join(labels(owners or logins))
    if owners:
        reason = f"Several of your teams have registered {repository}: {teams}."
    elif repository:
        reason = f"None of your teams is known to have registered {repository}. They are: {teams}."
    else:
        reason = f"You are logged in to several teams, and no repository here tells which is meant: {teams}."
    raise NoTeamChosen(
        f"{reason} Choose with `git config stoat.team TEAM` in the checkout, or set STOAT_TEAM."
    )


def named_team(checkout: Checkout | None) -> str | None:
    return os.environ.get("STOAT_TEAM") or (checkout.team if checkout else None)


def team_of(login: Login) -> str:
    """The login's team. Asks the server the first time."""
    return known_team(login) or _fetch_team(login)


def _fetch_team(login: Login) -> str:
    from stoat_client import api  # slow to import, and most hooks have no need of it

    status = api.call(login, "status", {}, _STATUS_SECONDS)
    remember_team(login, status)
    return str(status["team"])


def labels(logins: list[Login]) -> list[str]:
    """The name by which each login can be chosen: its team, or `team@host` if two servers have that team."""
    names = {login: _names(login) for login in {*logins, *usable_logins()}}
    uses = Counter(team for team, _ in names.values())
    pairs = (names[login] for login in logins)
    return [team if team and uses[team] == 1 else with_host for team, with_host in pairs]


def matching(logins: list[Login], name: str, ask: Ask = "if_unsure") -> list[Login]:
    """The logins whose team has this name, or else had it. If none, a team may have been renamed."""
    name = name.strip().lower()

    def named() -> list[Login]:
        present = [login for login in logins if name in _names(login)]
        team, _, host = name.partition("@")
        on_host = [login for login in logins if host in ("", urlsplit(login.url).netloc)]
        return present or [login for login in on_host if team in known_names(login)]

    if ask != "never" and not named():
        for login in logins:
            with suppress(StoatError):
                _fetch_team(login)
    return named()


def _names(login: Login) -> tuple[str, str]:
    team = ""
    with suppress(StoatError):
        team = team_of(login)
    return team, f"{team}@{urlsplit(login.url).netloc}"


def _require_matching(logins: list[Login], name: str, ask: Ask) -> list[Login]:
    if found := matching(logins, name, ask):
        return found
    for login in logins:
        team_of(login)  # if it cannot be told whose login this is, that is the error to show
    raise StoatError(
        f"STOAT_TEAM or `git config stoat.team` names the team {name}, but you are logged in to "
        f"{', '.join(labels(logins))}. Log in to it, or change the setting."
    )


def _owners(logins: list[Login], repository: str, ask: Ask) -> list[Login]:
    def registered() -> list[Login]:
        return [login for login in logins if registrations.was_registered(login, repository)]

    owners = registered()
    if ask == "never":
        return owners
    for login in logins:
        # Once a team is known to have it, another server that is out of reach must not delay every call.
        on_its_server = ask == "always" and any(login.url == owner.url for owner in owners)
        if len(owners) != 1 or on_its_server:
            with suppress(StoatError):
                registrations.fetch_names(login)
    return registered()
