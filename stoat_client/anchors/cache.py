"""Cache files for anchors. Losing them costs time, and at worst a diff of uncommitted code."""

import hashlib
import json
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from stoat_client.git import Checkout
from stoat_client.home import home, write_private
from stoat_client.logins import Login
from stoat_common.patterns import matches

_UNUSED_SECONDS = 90 * 24 * 3600


def _file(folder: str, *names: object) -> Path:
    digest = hashlib.sha256(os.fsencode("\n".join(map(str, names)))).hexdigest()[:32]
    return home() / "anchors" / folder / digest


def state_file(login: Login, checkout: Checkout) -> Path:
    return _file("checkouts", *login, checkout.root, checkout.repository)


def seen_file(login: Login, checkout: Checkout, slug: str, version: int) -> Path:
    return _file("seen", *login, checkout.root, slug, version)


def seen_report_file(login: Login, session: str, slug: str, at: str) -> Path:
    return _file("seen", *login, session, slug, at)


def paths_file(login: Login, checkout: Checkout) -> Path:
    return state_file(login, checkout).with_suffix(".paths")


def anchored_paths(login: Login, checkout: Checkout) -> frozenset[str] | None:
    """The files that had an anchor at the last sync, from the top folder. None before the first sync."""
    try:
        return frozenset(load(paths_file(login, checkout)))
    except (OSError, ValueError):
        return None


def anchored_targets(login: Login, checkout: Checkout) -> list[str]:
    """Those of the last sync."""
    try:
        return list(load(state_file(login, checkout).with_suffix(".targets")))
    except (OSError, ValueError):
        return []


def keep_patterns(login: Login, checkout: Checkout, pattern_lists: list[list[str]]) -> None:
    if pattern_lists != _kept_patterns(login, checkout):
        save(_patterns_file(login, checkout), pattern_lists)


def paths_with_memories(login: Login, checkout: Checkout, paths: list[str]) -> list[str] | None:
    """Those that a memory was anchored in, or applied to, at the last sync. None before the first."""
    anchored, pattern_lists = anchored_paths(login, checkout), _kept_patterns(login, checkout)
    if anchored is None:
        return None
    return [path for path in paths if path in anchored or any(matches(one, path) for one in pattern_lists)]


def _patterns_file(login: Login, checkout: Checkout) -> Path:
    return state_file(login, checkout).with_suffix(".patterns")


def _kept_patterns(login: Login, checkout: Checkout) -> list[list[str]]:
    try:
        return list(load(_patterns_file(login, checkout)))
    except (OSError, ValueError):
        return []


def keep_content(fingerprint: str, content: bytes) -> None:
    """Keeps a copy of a file that was anchored before it was committed, which git may never hold."""
    _write(_file("contents", fingerprint), content)


def kept_content(fingerprint: str) -> bytes | None:
    with suppress(OSError):
        return _file("contents", fingerprint).read_bytes()
    return None


def save(path: Path, value: object) -> None:
    """Writes JSON with a checksum, because damage that leaves valid JSON would give wrong verdicts."""
    content = json.dumps(value, separators=(",", ":")).encode()
    _write(path, b"%d\n%b" % (zlib.crc32(content), content))


def load(path: Path) -> Any:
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
