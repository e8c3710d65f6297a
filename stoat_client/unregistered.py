"""A checkout whose repository the team does not have: it is new, or it has been renamed."""

import os
from typing import NamedTuple

from stoat_client import registrations
from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError, Unreachable
from stoat_client.git import Checkout
from stoat_client.logins import Login, known_team
from stoat_client.teams import named_team
from stoat_common.likeness import lookalikes


class Unregistered(NamedTuple):
    repository: str
    former_names: list[str]  # registered repositories that this clone is shown to be
    lookalikes: list[str]  # those that only have a name like its own
    former_teams: list[str]  # other teams that had it when last asked, unless this one was named

    def advice(self) -> str:
        lead = f"The team has not registered {self.repository}, or this token does not cover it."
        if self.former_names:
            return (
                f"{lead} This is a clone of what the team knows as {' or '.join(self.former_names)}. If it "
                f"was renamed, join the two names with `stoat alias {self.former_names[0]}`. "
                "If it is a repository of its own, run `stoat setup --new`."
            )
        if self.former_teams:
            return (
                f"{lead} This checkout has belonged to the team {' and '.join(self.former_teams)}. Log in to "
                "that team, or choose the present one with `git config stoat.team TEAM`."
            )
        if self.lookalikes:
            return (
                f"{lead} It is much like {' and '.join(self.lookalikes)}. If it was renamed, "
                f"join the two names with `stoat alias {self.lookalikes[0]}`."
            )
        return f"{lead} `stoat setup` registers it, and so does its first memory."

    def registered_notice(self) -> str:
        """Shown after registering a repository whose name resembles a known one."""
        return (
            f"{self.repository} is new to the team, and much like {' and '.join(self.lookalikes)}. If it is "
            "only a new name, an admin can fold the two together on the dashboard's Repositories page."
        )

    def refuse_fork(self) -> None:
        """Registering a known repository under another name, or in another team, would split its memories."""
        if self.former_names or self.former_teams:
            raise StoatError(f"{self.advice()} Nothing was saved.")


def find_unregistered(
    server: Server, checkout: Checkout, *, afresh: bool = False, offline_too: bool = False
) -> Unregistered | None:
    """None if it is registered or has no name. Unless `afresh`, a cached registration costs no request."""
    if not checkout.repository:
        return None
    if afresh or not registrations.was_registered(server.login, checkout.repository):
        try:
            repositories = registrations.fetch_repositories(server.login)
        except Unreachable:
            if not offline_too:
                raise
            repositories = [{"name": name, "aliases": []} for name in _names_offline(server.login, checkout)]
        if not registrations.is_among(checkout.repository, registrations.names_of(repositories)):
            return _compare_with_known(server.login, checkout, checkout.repository, repositories)
    registrations.note_seen(server.login, checkout)
    return None


def require_registered(server: Server, checkout: Checkout) -> None:
    if unregistered := find_unregistered(server, checkout):
        raise StoatError(unregistered.advice())


def _names_offline(login: Login, checkout: Checkout) -> list[str]:
    seen = registrations.last_seen(login, checkout)
    return [*(registrations.last_names(login) or []), *([seen.repository] if seen else [])]


def _compare_with_known(
    login: Login, checkout: Checkout, repository: str, repositories: list[Json]
) -> Unregistered:
    seen = registrations.last_seen(login, checkout)
    held = registrations.held_commits(checkout, [known.get("commit") or "" for known in repositories])
    former = [
        known["name"]
        for known in repositories
        if known.get("commit") in held
        or (seen and registrations.is_among(seen.repository, registrations.names_of([known])))
    ]
    alike = lookalikes(repository, (known["name"] for known in repositories))
    is_named = named_team(checkout) or os.environ.get("STOAT_TOKEN")
    teams = set() if is_named else registrations.teams_with(repository) - {known_team(login)}
    return Unregistered(repository, list(dict.fromkeys(former)), alike, sorted(teams))
