"""Where both a user and a repository are wired, an agent may run each hook twice. Only one run answers.

The user's hooks cannot just stand back in wired repositories, whose own may not have been trusted.
"""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from stoat_client.home import home

_SAME_EVENT_SECONDS = 10


def _folder() -> Path:
    return home() / "hook-events"


def expect_duplicates() -> None:
    """Until this has been called, hooks record nothing."""
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)


def is_duplicate(hook: str, fields: dict[str, Any]) -> bool:
    """Whether another run of the hook has just been given the same input."""
    if not _folder().is_dir():
        return False
    for marker in _folder().iterdir():
        with suppress(OSError):
            if marker.stat().st_mtime < time.time() - _SAME_EVENT_SECONDS:
                marker.unlink()
    event = json.dumps([hook, {**fields, "timestamp": None}], sort_keys=True)
    try:
        (_folder() / hashlib.sha256(event.encode()).hexdigest()[:24]).touch(exist_ok=False)
    except OSError as error:
        return isinstance(error, FileExistsError)
    return False
