"""Tells from a file's status that it is unchanged, as git's index does, and caches answers on that."""

import os
import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

Answer = TypeVar("Answer")

# A file written this recently could be written again within the same tick of its timestamps.
_RACY_NANOSECONDS = 2 * 10**9


def signature(status: os.stat_result | None) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}" if status else ""


def is_settled(status: os.stat_result, read_at_ns: int) -> bool:
    """Whether any write after that reading is sure to change the signature."""
    return read_at_ns - max(status.st_mtime_ns, status.st_ctime_ns) > _RACY_NANOSECONDS


class StatusCache(Generic[Answer]):
    """Keeps each answer while the environment and the files that it came from are unchanged."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[Answer, dict[Path, str]]] = {}

    def get(self, key: Hashable, ask: Callable[[], tuple[Answer, Iterable[Path]]]) -> Answer:
        """`ask` returns the answer and its files, which may be absent. If all are, nothing is kept."""
        key = (key, *os.environ.items())
        if entry := self._entries.get(key):
            answer, signatures = entry
            if all(signature(_status(path)) == before for path, before in signatures.items()):
                return answer
        started = time.time_ns()
        answer, paths = ask()
        statuses = {path: _status(path) for path in paths}
        if any(statuses.values()) and all(
            is_settled(status, started) for status in statuses.values() if status
        ):
            self._entries[key] = answer, {path: signature(status) for path, status in statuses.items()}
        return answer


def _status(path: Path) -> os.stat_result | None:
    with suppress(OSError):
        return path.stat()
    return None
