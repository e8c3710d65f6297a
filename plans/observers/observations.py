"""The result of polling a service once."""

from typing import Any, NamedTuple

from plans.progress import State


class Observation(NamedTuple):
    state: State
    reason: str
    evidence: dict[str, Any] = {}
    # The earlier states that it does not replace. Failing to see something is no proof that it has gone.
    yields_to: tuple[State, ...] = ()


def not_visible(reason: str) -> Observation:
    """The service answered, but did not show the thing."""
    return Observation("unknown", reason, yields_to=("done", "failed"))


def outage(reason: str) -> Observation:
    return Observation("unknown", reason, yields_to=("open", "done", "failed"))


class PollFailed(Exception):
    """`pause` is how long every request to the service must now wait, in seconds."""

    def __init__(self, observation: Observation, pause: float = 0, status: int | None = None) -> None:
        self.observation, self.pause, self.status = observation, pause, status
