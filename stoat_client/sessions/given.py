"""Which memories a session was given, so that it can be told when one is corrected.

Each is an empty file named for its slug and its text's digest, so concurrent hooks and calls need no lock.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from stoat_client.git import Checkout
from stoat_client.home import write_cache
from stoat_client.logins import Login
from stoat_client.sessions.folders import forget_old_folders, last_hook_session, session_folder
from stoat_client.sessions.turns import Turn
from stoat_common.limits import MAX_GIVEN_MEMORIES, MAX_SESSION_NAMES

# An agent may run its first hooks a moment before it starts `stoat mcp`.
_EARLIEST_OWN_HOOK = time.time() - 60
_unquote = lru_cache(2 * MAX_GIVEN_MEMORIES)(unquote)  # `stoat mcp` reads the same names for every call


def _folder(session: str, subagent: str) -> Path:
    return session_folder(f"given\n{session}\n{subagent}")


def is_time_to_ask(session: str, subagent: str, seconds: float) -> bool:
    """True at most once in that many seconds, and only for a session that may have been given something."""
    asked = _folder(session, subagent) / "asked"
    with suppress(OSError):
        if not asked.exists() or asked.stat().st_mtime <= time.time() - seconds:
            asked.touch()
            return True
    return False


class Given:
    def __init__(self, login: Login, session: str, subagent: str = "") -> None:
        self.session = session
        self._folder = _folder(session, subagent) / login.key

    @classmethod
    def for_tools(cls, login: Login, session: str, checkout: Checkout | None) -> "Given":
        """Most agents do not tell `stoat mcp` the session id that they tell their hooks.

        Its calls then count for the session whose hook last ran in the checkout.
        """
        if not checkout or os.environ.get("STOAT_SESSION") or Turn(session).is_open:
            return cls(login, session)
        return cls(login, last_hook_session(checkout.root, _EARLIEST_OWN_HOOK) or session)

    def note(self, memories: Iterable[dict[str, Any]]) -> None:
        """One that was shown as archived or superseded misled nobody."""
        known = {name.rpartition(" ")[0] for name in self._names("memory")}
        for memory in memories:
            if not (memory["slug"] in known or memory.get("archived") or memory.get("superseded_by")):
                self._add("memory", f"{memory['slug']} {memory['text_digest']}")
                if memory.get("pending"):  # a pull can bring that change while the team's log stands still
                    write_cache(self._folder / "checked-at", "")

    def note_session(self, session: str) -> None:
        """An id under which this session writes. It is not told of its own changes."""
        self._add("session", session)

    def to_check(self) -> dict[str, Any] | None:
        """The server's `given` argument, with the latest memories. None if there are none."""
        digests = dict(name.rpartition(" ")[::2] for name in self._latest("memory", MAX_GIVEN_MEMORIES))
        if not digests:
            return None
        checked_at = None
        with suppress(OSError, ValueError):
            checked_at = int((self._folder / "checked-at").read_bytes())
        sessions = self._latest("session", MAX_SESSION_NAMES)
        return {"memories": digests, "sessions": sessions, "checked_at": checked_at}

    def take(self, asked: dict[str, Any], reply: dict[str, Any]) -> list[dict[str, Any]]:
        """The corrections in the server's reply that no other hook or call has passed on."""
        with suppress(OSError):
            (self._folder.parent / "asked").touch()
        if reply["checked_at"] != asked["checked_at"]:
            write_cache(self._folder / "checked-at", str(reply["checked_at"] or ""))
        taken = []
        for correction in reply["corrections"]:
            slug = correction["slug"]
            with suppress(OSError):
                self._file("memory", f"{slug} {asked['memories'][slug]}").unlink()  # only one caller can
                taken.append(correction)
        if taken:
            self.note(correction["now"] for correction in taken if correction["now"])
        return taken

    def give_back(self, asked: dict[str, Any], taken: list[dict[str, Any]]) -> None:
        """Undoes `take`, for corrections that did not reach the agent."""
        for correction in taken:
            slug, now = correction["slug"], correction["now"]
            if now and now["slug"] == slug:
                self._file("memory", f"{slug} {now['text_digest']}").unlink(missing_ok=True)
            self._add("memory", f"{slug} {asked['memories'][slug]}")
            write_cache(self._folder / "checked-at", "")

    def _file(self, kind: str, name: str) -> Path:
        return self._folder / f"{kind}={quote(name, safe='', errors='replace')}"

    def _names(self, kind: str) -> list[str]:
        prefix = f"{kind}="
        with suppress(OSError):
            files = os.listdir(self._folder)  # noqa: PTH208 (a Path for each costs ten times as much)
            return [_unquote(file.removeprefix(prefix)) for file in files if file.startswith(prefix)]
        return []

    def _latest(self, kind: str, count: int) -> list[str]:
        names = self._names(kind)
        if len(names) > count:
            with suppress(OSError):
                names.sort(key=lambda name: self._file(kind, name).stat().st_mtime)
        return names[-count:]

    def _add(self, kind: str, name: str) -> None:
        with suppress(OSError):  # a sandbox may have no writable home
            if not self._folder.exists():
                forget_old_folders()
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                (self._folder.parent / "asked").touch()
            self._file(kind, name).touch()
