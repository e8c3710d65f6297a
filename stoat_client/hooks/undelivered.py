"""What a session is still owed: replies that were ready too late, and a briefing that never came."""

import json
import os
import time
from contextlib import suppress
from typing import Any

from stoat_client.home import home, write_cache
from stoat_client.hooks.offered import KEPT_SECONDS, file_name
from stoat_client.hooks.payloads import Payload, context_of

_FIRST_TRY_SECONDS = 5


class Undelivered:
    """Kept in files, none of which needs a login or a lock. With no session, nothing is kept."""

    def __init__(self, payload: Payload) -> None:
        self._folder = home() / "undelivered"
        self._session = payload.session and file_name(f"{payload.session}\n{payload.text('agent_id')}")
        self._briefing = self._folder / f"{self._session}.briefing"

    def owe_briefing(self, source: str) -> None:
        """It is not due while the start's own hook works, beside which Copilot runs the prompt's."""
        if self._session:
            write_cache(self._briefing, source)
            self.retry_briefing(_FIRST_TRY_SECONDS)
        with suppress(OSError):
            for path in self._folder.iterdir():
                if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                    path.unlink()

    def due_briefing(self) -> str | None:
        """The `source` of the start that got none."""
        with suppress(OSError):
            if self._briefing.stat().st_mtime <= time.time():
                return self._briefing.read_text("utf-8")
        return None

    def retry_briefing(self, seconds: float) -> None:
        with suppress(OSError):
            os.utime(self._briefing, (time.time() + seconds,) * 2)

    def settle_briefing(self) -> None:
        with suppress(OSError):
            self._briefing.unlink()

    def add(self, reply: dict[str, Any]) -> None:
        write_cache(self._folder / f"{self._session}-{time.time_ns()}.json", json.dumps(reply))

    def take(self, room: int) -> list[dict[str, Any]]:
        """The oldest replies that fit in `room` characters."""
        taken = []
        for path in sorted(self._folder.glob(f"{self._session}-*.json")):
            with suppress(OSError, ValueError):
                reply = json.loads(path.read_bytes())
                if len(context_of(reply)) <= room:
                    path.unlink()  # which fails for all but one of the hooks that run at once
                    room -= len(context_of(reply))
                    taken.append(reply)
        return taken
