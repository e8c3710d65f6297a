"""What one look at a service tells."""

from typing import Any, NamedTuple

from plans.progress import State


class Observation(NamedTuple):
    state: State
    reason: str
    evidence: dict[str, Any] = {}
    # What it leaves standing. Failing to see something is no proof that it has gone.
    yields_to: tuple[State, ...] = ()


def unseen(reason: str, state: State = "unknown") -> Observation:
    """The service answered, but did not show the thing."""
    return Observation(state, reason, yields_to=("done", "failed"))


def outage(reason: str) -> Observation:
    return Observation("unknown", reason, yields_to=("open", "done", "failed"))


class PollFailed(Exception):
    """A look that failed. `pause` is how long every request to that service must now wait, in seconds."""

    def __init__(self, reading: Observation, pause: float = 0, status: int | None = None) -> None:
        self.reading, self.pause, self.status = reading, pause, status
