"""Records what a session has been shown, a file for each item, so concurrent hooks need no lock."""

import hashlib
import shutil
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from stoat_client.logins import Login

_Taken = TypeVar("_Taken")

KEPT_SECONDS = 30 * 24 * 3600
_withdrawals: list[Callable[[], None]] = []  # of this process's claims
_claiming = threading.Lock()


def file_name(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def _sessions(login: Login) -> Path:
    return login.folder / "sessions"


class Offered:
    def __init__(self, login: Login, session: str, subagent: str) -> None:
        """A subagent has a context of its own. With no session, nothing is remembered."""
        self._folder = _sessions(login) / file_name(f"{session}\n{subagent}") if session else None

    def __contains__(self, key: str) -> bool:
        return self._folder is not None and (self._folder / file_name(key)).exists()

    def claim(self, key: str) -> bool:
        """True for the one hook that may offer it. The claim is withdrawn if that hook runs out of time."""
        with _claiming:
            is_first = self.is_first(key)
            if is_first and self._folder:
                _withdrawals.append(partial((self._folder / file_name(key)).unlink, missing_ok=True))
        return is_first

    def is_first(self, key: str) -> bool:
        """True once a session."""
        if self._folder is None:
            return True
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            (self._folder / file_name(key)).touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def forget(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


def claim_with(take: Callable[[], _Taken], give_back: Callable[[_Taken], None]) -> _Taken:
    """For what is kept elsewhere, and must also be withdrawn if the hook runs out of time."""
    with _claiming:
        taken = take()
        _withdrawals.append(partial(give_back, taken))
    return taken


def withdraw_claims() -> None:
    """For a process that is about to exit with its reply unsent. Its threads can claim nothing more."""
    _claiming.acquire()
    for withdraw in _withdrawals:
        withdraw()


def forget_old_sessions(login: Login) -> None:
    for folder in _sessions(login).glob("*"):
        if folder.stat().st_mtime < time.time() - KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
