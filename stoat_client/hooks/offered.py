"""Records what a session has been shown, a file for each item, so concurrent hooks need no lock."""

import hashlib
import shutil
import time
from pathlib import Path

from stoat_client.logins import Login

_KEPT_SECONDS = 30 * 24 * 3600


def _name(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def _sessions(login: Login) -> Path:
    return login.folder / "sessions"


class Offered:
    def __init__(self, login: Login, session: str, subagent: str) -> None:
        """A subagent has a context of its own. With no session, nothing is remembered."""
        self._folder = _sessions(login) / _name(f"{session}\n{subagent}") if session else None

    def __contains__(self, key: str) -> bool:
        return self._folder is not None and (self._folder / _name(key)).exists()

    def claim(self, key: str) -> bool:
        """True for the one hook that may offer it."""
        if self._folder is None:
            return True
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            (self._folder / _name(key)).touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def forget(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


def forget_old_sessions(login: Login) -> None:
    for folder in _sessions(login).glob("*"):
        if folder.stat().st_mtime < time.time() - _KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
