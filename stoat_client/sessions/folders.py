"""Each session's folder, and which session a checkout's last hook came from."""

import hashlib
import shutil
import time
from contextlib import suppress
from pathlib import Path

from stoat_client.home import home, write_cache

_KEPT_SECONDS = 30 * 24 * 3600


def session_folder(session: str) -> Path:
    return home() / "sessions" / hashlib.sha256(session.encode(errors="replace")).hexdigest()[:24]


def forget_old_folders() -> None:
    for folder in (home() / "sessions").glob("*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(folder)


def note_hook(root: Path, session: str) -> None:
    write_cache(_last_hook_file(root), session.encode(errors="replace"))


def last_hook_session(root: Path, since: float) -> str | None:
    with suppress(OSError, ValueError):
        if _last_hook_file(root).stat().st_mtime >= since:
            return _last_hook_file(root).read_text(encoding="utf-8")
    return None


def _last_hook_file(root: Path) -> Path:
    return session_folder(f"checkout\n{root}") / "last-hook"
