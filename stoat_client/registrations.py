"""Which repositories a team has registered. Matched locally, so that other names never reach the server."""

import hashlib
import json
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from stoat_client.git import Checkout, git, git_text
from stoat_client.home import home, write_cache
from stoat_client.logins import Login
from stoat_common.remotes import without_host

_FILE = "repositories.json"
_TIMEOUT_SECONDS = 10


class LastSeen(NamedTuple):
    """What a checkout was called when the team last knew it, and a commit that it had."""

    repository: str
    commit: str


def fetch_repositories(login: Login) -> list[dict[str, Any]]:
    """Lists the repositories, and caches their names for `last_names`."""
    from stoat_client import api  # slow to import, and most hooks have no need of it

    repositories: list[dict[str, Any]] = api.call(login, "list_repositories", {}, _TIMEOUT_SECONDS)[
        "repositories"
    ]
    write_cache(login.folder / _FILE, json.dumps(names_of(repositories)))
    return repositories


def names_of(repositories: list[dict[str, Any]]) -> list[str]:
    return [name for repository in repositories for name in (repository["name"], *repository["aliases"])]


def fetch_names(login: Login) -> list[str]:
    """Every name and alias."""
    return names_of(fetch_repositories(login))


def last_names(login: Login) -> list[str] | None:
    """None if this login has never asked."""
    return _read_strings(login.folder / _FILE)


def was_registered(login: Login, repository: str) -> bool:
    return is_among(repository, last_names(login) or [])


def is_among(repository: str, names: Collection[str]) -> bool:
    """Either side may lack the host. Two hosts with one path are two repositories."""
    path = without_host(repository)
    hosted = [name for name in names if name != path and without_host(name) == path]
    return repository in names or (len(hosted) == 1 if repository == path else path in names and not hosted)


def last_seen(login: Login, checkout: Checkout) -> LastSeen | None:
    """Also None if the folder now holds a clone of something else."""
    seen = _read_last_seen(login, checkout)
    return seen if seen and (not seen.commit or held_commits(checkout, [seen.commit])) else None


def teams_with(repository: str) -> set[str]:
    """The teams whose cached lists include the repository, under past or present logins."""
    teams = set()
    for path in (home() / "cache").glob(f"*/{_FILE}"):
        if is_among(repository, _read_strings(path) or []):
            with suppress(OSError, ValueError):
                teams.add(path.with_name("team").read_text(encoding="utf-8"))
    return teams


def note_seen(login: Login, checkout: Checkout) -> None:
    """Records a registered checkout's name, so that a later rename is noticed."""
    seen = _read_last_seen(login, checkout)
    if not seen or seen.repository != checkout.repository:
        commit = git_text(checkout.root, "rev-parse", "--verify", "HEAD") or ""
        write_cache(_last_seen_file(login, checkout), json.dumps([checkout.repository, commit]))


def held_commits(checkout: Checkout, commits: Collection[str]) -> set[str]:
    """The commits that the clone has. A partial clone does not fetch the others."""
    ids = "".join(f"{commit}\n" for commit in commits if commit.isascii() and commit.isalnum())
    options = ("--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
    held = git(checkout.root, "rev-list", *options, stdin=ids.encode()) if ids else None
    return set((held or b"").decode().split())


def _read_last_seen(login: Login, checkout: Checkout) -> LastSeen | None:
    stored = _read_strings(_last_seen_file(login, checkout))
    return LastSeen(*stored) if stored and len(stored) == len(LastSeen._fields) else None


def _last_seen_file(login: Login, checkout: Checkout) -> Path:
    return login.folder / "checkouts" / hashlib.sha256(os.fsencode(checkout.root)).hexdigest()[:24]


def _read_strings(path: Path) -> list[str] | None:
    """None if the file is missing or damaged."""
    with suppress(OSError, ValueError):
        stored = json.loads(path.read_bytes())
        if isinstance(stored, list) and all(isinstance(item, str) for item in stored):
            return stored
    return None
