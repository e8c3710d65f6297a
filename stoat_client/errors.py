from typing import Any


class StoatError(Exception):
    """An error that the user can fix. It is shown as its message, without a traceback."""

    def problem(self) -> dict[str, Any]:
        return {"detail": str(self)}


class InvalidArgument(StoatError):
    """A bad argument found by the client, reported in the same form as the server's 422."""

    def __init__(self, field: str, reason: str) -> None:
        super().__init__(f"{field}: {reason}")
        self.field, self.reason = field, reason

    def problem(self) -> dict[str, Any]:
        return {"status": 422, "detail": str(self), "field": self.field}


class Unreachable(StoatError):
    """The server gave no answer, so a write may or may not have been stored."""


class Refused(StoatError):
    """The server rejected the request with an RFC 9457 problem document."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem["detail"])
        self._problem = problem
        self.status: int = problem["status"]

    def problem(self) -> dict[str, Any]:
        return self._problem
