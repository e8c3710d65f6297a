"""The client's own files. None lives in a repository."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    return Path(os.environ.get("STOAT_HOME") or _default_home()).expanduser()


@cache
def _default_home() -> Path:
    return user_data_path("stoat", appauthor=False)


def write_private(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """Replaces the file in one step, readable by its owner alone. `durable`: it survives a power cut."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.urandom(6).hex()}")
    try:
        with os.fdopen(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    except OSError:  # as on a full disk, or on Windows while another process reads the file
        temporary.unlink(missing_ok=True)
        raise


def write_cache(path: Path, content: str | bytes) -> None:
    with suppress(OSError):  # a sandbox may have no writable home
        write_private(path, content)
