"""What the client keeps between runs. Losing it costs time, and at worst a diff of uncommitted code."""

import hashlib
import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from stoat_client.git import Checkout
from stoat_client.home import home, write_private
from stoat_client.logins import Login
from stoat_common import __version__

_UNUSED_SECONDS = 90 * 24 * 3600


def _file(folder: str, *names: object) -> Path:
    digest = hashlib.sha256(os.fsencode("\n".join(map(str, names)))).hexdigest()[:32]
    return home() / "anchors" / folder / digest


def _ledger_file(login: Login, checkout: Checkout) -> Path:
    return _file("checkouts", *login, checkout.root, checkout.repository)


def anchored_paths(login: Login, checkout: Checkout) -> frozenset[str] | None:
    """The files that had an anchor at the last sync, from the top folder. None before the first sync."""
    try:
        return frozenset(_load(_ledger_file(login, checkout).with_suffix(".paths")))
    except (OSError, ValueError):
        return None


class SyncState:
    """One checkout's anchors, what became of each, and how much of that the server has heard."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.anchors: dict[str, dict[str, Any]] = stored.get("anchors", {})
        self.files: dict[str, list[str]] = stored.get("files", {})
        self.here: dict[str, Any] = stored.get("here", {"entries": {}})
        self.team: dict[str, Any] = stored.get("team", {"entries": {}})
        self.state: str = stored.get("state", "")
        self.unsent: list[str] = stored.get("unsent", [])
        self.judged: int = stored.get("judged", 0)

    def progress(self) -> object:
        """Differs once there is something worth saving, and is far quicker to tell than the saved form."""
        where = [self.here.get(key) for key in ("commit", "branch", "uncommitted")]
        return self.state, self.judged, len(self.anchors), dict(self.files), where, self.team.get("weighed")

    def forget(self, anchor_ids: list[str]) -> None:
        for table in (self.anchors, self.here["entries"], self.team["entries"]):
            for anchor_id in anchor_ids:
                table.pop(anchor_id, None)

    def paths(self) -> list[str]:
        return sorted({path for entry in self.here["entries"].values() for path in entry["stamps"]})


@contextmanager
def sync_lock(login: Login, checkout: Checkout, seconds: float) -> Iterator[None]:
    """Waits for other processes. Going ahead regardless repeats work, but never gives a wrong verdict."""
    from filelock import FileLock  # slow to import, and the file hook mostly has no need of it

    lock = FileLock(_ledger_file(login, checkout).with_suffix(".lock"), mode=0o600)
    with suppress(OSError):  # a timeout is one
        lock.acquire(timeout=seconds)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def open_sync_state(login: Login, checkout: Checkout) -> Iterator[SyncState]:
    """It is saved even after an error, so that a sync that ran out of time is not begun again."""
    path, stored = _ledger_file(login, checkout), {}
    with suppress(OSError, ValueError, KeyError):
        stored = _load(path)[__version__]
    ledger = SyncState(stored)
    before = ledger.progress()
    try:
        yield ledger
    finally:
        if ledger.progress() != before or (stored and anchored_paths(login, checkout) is None):
            paths = ledger.paths()
            ledger.files = {name: ledger.files[name] for name in paths if name in ledger.files}
            _save(path, {__version__: vars(ledger)})
            _save(path.with_suffix(".paths"), paths)


def keep_content(fingerprint: str, content: bytes) -> None:
    """For a file that was anchored before it was committed, which git may never hold."""
    _write(_file("contents", fingerprint), content)


def kept_content(fingerprint: str) -> bytes | None:
    with suppress(OSError):
        return _file("contents", fingerprint).read_bytes()
    return None


def _save(path: Path, value: object) -> None:
    """Under a checksum, because damage that leaves valid JSON would give wrong verdicts."""
    content = json.dumps(value, separators=(",", ":")).encode()
    _write(path, b"%d\n%b" % (zlib.crc32(content), content))


def _load(path: Path) -> Any:
    checksum, _, content = path.read_bytes().partition(b"\n")
    if int(checksum) != zlib.crc32(content):
        raise ValueError("The file is damaged.")
    return json.loads(content)


def _write(path: Path, content: bytes) -> None:
    with suppress(OSError):  # a sandbox may have no writable home
        is_new = not path.exists()
        write_private(path, content)
        for other in path.parent.iterdir() if is_new else ():
            if other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                other.unlink()
