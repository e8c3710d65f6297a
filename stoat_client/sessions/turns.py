"""How a checkout stood when an agent's turn began, so that its own work can be told from what was there.

Every hook reads this, so it loads nothing heavy, and runs git only when a turn begins.
"""

import base64
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from stoat_client.anchors import cache
from stoat_client.git import Checkout, git, git_text
from stoat_client.home import write_cache
from stoat_client.logins import Login
from stoat_client.sessions.folders import session_folder

_MAX_COPIES, _MAX_COPIED_BYTES = 100, 1_000_000


class Start(NamedTuple):
    nanoseconds: int  # by the file system's clock, which lags the system's
    commit: str  # empty if the turn began in another checkout
    edited: dict[str, bytes | None]  # the files that differed from `commit`; None for a deleted one


class Turn:
    """A session's current turn. One that no stop hook has seen through goes on into the next."""

    def __init__(self, session: str) -> None:
        folder = session_folder(session)
        self._start, self._open = folder / "start", folder / "open"
        self._signatures = folder / "signatures"

    @property
    def is_open(self) -> bool:
        return self._open.exists()

    def begin(self, login: Login, checkout: Checkout) -> None:
        root, paths_file = str(checkout.root), str(cache.paths_file(login, checkout))
        signatures = _file_signatures(root, paths_file)
        commit = git_text(checkout.root, "rev-parse", "--verify", "--quiet", "HEAD") or ""
        cache.save(self._start, [root, commit, _copy_edited_files(checkout.root, set(signatures))])
        cache.save(self._signatures, [root, paths_file, signatures])
        write_cache(self._open, "")

    def end(self) -> None:
        self._open.unlink(missing_ok=True)

    def start_in(self, checkout: Checkout) -> Start | None:
        """None if no hook saw the turn begin."""
        try:
            (root, commit, copies), began = cache.load(self._start), self._start.stat().st_mtime_ns
        except (OSError, ValueError):
            return None
        if root != str(checkout.root):
            return Start(began, "", {})
        edited = {path: None if copy is None else base64.b64decode(copy) for path, copy in copies.items()}
        return Start(began, commit, edited)

    @contextmanager
    def changed_files(self) -> Iterator[set[Path]]:
        """The anchored files that were written or deleted since a hook last left this block."""
        try:
            (root, paths_file, before), began = cache.load(self._signatures), self._start.stat().st_mtime_ns
        except (OSError, ValueError):
            yield set()
            return
        now = _file_signatures(root, paths_file)
        differing = (Path(root, path) for path in now if now[path] != before.get(path))
        try:
            yield {file for file in differing if was_written_since(file, began)}
        finally:
            if now != before:
                cache.save(self._signatures, [root, paths_file, now])


def was_written_since(file: Path, nanoseconds: int) -> bool:
    """A file that is gone may have been."""
    try:
        status = file.lstat()
    except OSError:
        return True
    return max(status.st_mtime_ns, status.st_ctime_ns) >= nanoseconds


def _file_signatures(root: str, paths_file: str) -> dict[str, str]:
    """For each anchored file, a text that changes when it is written."""
    try:
        signatures = dict.fromkeys(cache.load(Path(paths_file)), "")
    except (OSError, ValueError):
        return {}
    for path in signatures:
        with suppress(OSError):
            status = os.lstat(f"{root}/{path}")
            signatures[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return signatures


def _copy_edited_files(root: Path, anchored: set[str]) -> dict[str, str | None]:
    """The anchored ones first. Any tracked file counts, since the next sync may bring an anchor in it."""
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules")
    entries = os.fsdecode(git(root, "status", *options) or b"").split("\0")
    paths = [entry[3:] for entry in entries if entry and (entry[3:] in anchored or entry[0] != "?")]
    copies: dict[str, str | None] = {}
    for path in sorted(paths, key=lambda path: path not in anchored)[:_MAX_COPIES]:
        file = root / path
        with suppress(OSError):
            if file.is_symlink() or not file.is_file():
                copies[path] = None
            elif file.stat().st_size <= _MAX_COPIED_BYTES:
                copies[path] = base64.b64encode(file.read_bytes()).decode()
    return copies
