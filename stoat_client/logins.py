"""The servers and tokens that this machine has. Neither is ever read from a repository."""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from stoat_client.errors import StoatError
from stoat_client.home import home, write_cache, write_private


class Login(NamedTuple):
    url: str
    token: str

    @property
    def key(self) -> str:
        """Names this login in the client's files without giving its token away."""
        return hashlib.sha256(f"{self.url} {self.token}".encode()).hexdigest()[:24]

    @property
    def folder(self) -> Path:
        """The cache folder for this server and token."""
        return home() / "cache" / self.key


def server_url(text: str) -> str:
    """Normalizes a server's address, so that a stored token matches its own server only."""
    try:
        parts = urlsplit(text.strip())
        valid = (
            parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
        )
    except ValueError:
        valid = False
    if not valid or not re.fullmatch(r"[!-~]+", text.strip()):
        raise StoatError("A server's address looks like https://stoat.example.com or http://127.0.0.1:8000.")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def checked_token(text: str) -> str:
    token = text.strip()
    if not re.fullmatch(r"stoat_[A-Za-z0-9_]+", token):
        raise StoatError(
            "That is not a Stoat token, which starts with stoat_. Check that it was copied whole."
        )
    return token


def stored_logins() -> list[Login]:
    """One for each server and team, the latest last."""
    path = home() / "logins.json"
    try:
        stored = json.loads(path.read_bytes())
        if "logins" in stored:
            pairs = [(login["url"], login["token"]) for login in stored["logins"]]
        else:  # as 0.1.0 wrote it, with one token for each server
            pairs = sorted(stored["tokens"].items(), key=lambda pair: pair[0] == stored["current"])
        return [Login(server_url(url), checked_token(token)) for url, token in pairs]
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError, AttributeError, StoatError):
        raise StoatError(f"{path} is damaged. Delete it and run `stoat login URL`.") from None


def store_logins(logins: list[Login]) -> None:
    content = json.dumps({"logins": [login._asdict() for login in logins]})
    write_private(home() / "logins.json", content, durable=True)


def usable_logins() -> list[Login]:
    """The logins that STOAT_URL and STOAT_TOKEN allow. There is at least one."""
    url, token = os.environ.get("STOAT_URL"), os.environ.get("STOAT_TOKEN")
    if url and token:
        return [Login(server_url(url), checked_token(token))]
    logins = [login for login in stored_logins() if not url or login.url == server_url(url)]
    if url and not logins:
        url = server_url(url)
        raise StoatError(f"No token is stored for {url}. Run `stoat login {url}`, or set STOAT_TOKEN.")
    if not logins:
        raise StoatError("Not logged in. Run `stoat login URL`, or set STOAT_URL and STOAT_TOKEN.")
    if token and len({login.url for login in logins}) > 1:
        raise StoatError(
            "You are logged in to several servers. Set STOAT_URL to the one that STOAT_TOKEN is for."
        )
    return [Login(logins[0].url, checked_token(token))] if token else logins


def known_team(login: Login) -> str | None:
    """None if this login has never reached its server, or the cache has been lost."""
    with suppress(OSError, ValueError):
        team = (login.folder / "team").read_text(encoding="utf-8")
        if re.fullmatch(r"[\w-]+", team):
            return team
    return None


def known_names(login: Login) -> list[str]:
    """The team's name and its former ones, as last heard."""
    names = [known_team(login) or ""]
    with suppress(OSError, ValueError):
        names += (login.folder / "former-teams").read_text(encoding="utf-8").split()
    return [name for name in names if name]


def remember_team(login: Login, status: dict[str, Any]) -> None:
    write_cache(login.folder / "former-teams", " ".join(status.get("former_teams", [])))
    write_cache(login.folder / "team", status["team"])
