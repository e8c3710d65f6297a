"""Following the team's events."""

import time
from collections.abc import Iterator
from http import HTTPStatus

from stoat_client.api import TIMEOUT_SECONDS
from stoat_client.connection import Json, Server
from stoat_client.errors import Refused, StoatError, Unreachable
from stoat_client.output import warn

_WAIT_SECONDS = 25
_MAX_BACKOFF_SECONDS = 10


def is_transient(error: StoatError) -> bool:
    """Whether the same call may succeed later."""
    return isinstance(error, Unreachable) or (
        isinstance(error, Refused) and error.status == HTTPStatus.TOO_MANY_REQUESTS
    )


def follow(server: Server, cursor: int, filters: Json) -> Iterator[Json]:
    """Resumes from its cursor after any outage, so no event is missed or repeated."""
    backoff = 0.0
    while True:
        try:
            arguments = {**filters, "after": cursor, "wait": _WAIT_SECONDS}
            feed = server.call("events", arguments, TIMEOUT_SECONDS + _WAIT_SECONDS)
        except StoatError as error:
            if not is_transient(error):
                raise
            if not backoff:
                warn(f"stoat: {error} Trying again.")
            backoff = min(2 * backoff or 0.5, _MAX_BACKOFF_SECONDS)
            time.sleep(backoff)
        else:
            yield from feed["events"]
            cursor, backoff = feed["cursor"], 0.0
