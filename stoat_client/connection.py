"""The server that a folder's calls go to, with the login and the session that they are made under."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from stoat_client import api
from stoat_client.git import Checkout, find_checkout
from stoat_client.logins import Login
from stoat_client.teams import Ask, choose_login

Json = dict[str, Any]


def session_from_environment() -> str | None:
    return os.environ.get("STOAT_SESSION") or os.environ.get("CLAUDE_CODE_SESSION_ID") or None


class Server(NamedTuple):
    login: Login
    session: str | None = None

    @classmethod
    def current(cls) -> "Server":
        """The server of the team that the working directory belongs to."""
        return cls.of(find_checkout(Path.cwd()))

    @classmethod
    def of(
        cls,
        checkout: Checkout | None,
        session: str | None = None,
        repository: str | None = None,
        ask: Ask = "if_unsure",
    ) -> "Server":
        return cls(choose_login(checkout, repository, ask), session or session_from_environment())

    def call(
        self, operation: str, arguments: Mapping[str, Any] | None = None, timeout: float = api.TIMEOUT_SECONDS
    ) -> Json:
        return api.call(self.login, operation, arguments or {}, timeout, self.session)

    def memory(self, slug: object, **arguments: Any) -> Json:
        """For the client's own needs, so it does not count as opened."""
        return self.call("get_memory", {"slug": slug, "counted": False, **arguments})
