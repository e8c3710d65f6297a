"""Locks between this machine's processes and threads. The system frees those of a process that is killed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from locket import LockError, lock_file

__all__ = ["LockError", "file_lock"]


@contextmanager
def file_lock(path: Path, seconds: float = 0) -> Iterator[None]:
    """Raises LockError if another still holds it after `seconds`."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(0o600)
    with lock_file(path, timeout=seconds, retry_period=0.01):
        yield
