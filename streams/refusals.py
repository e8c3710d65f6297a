"""The errors that callers see. REST, MCP, pages and commands each present them in one place."""

from http import HTTPStatus
from typing import Any, ClassVar


class Refusal(Exception):
    """`reason` names the cause and the way out. `facts` become members of the problem document."""

    status: ClassVar[HTTPStatus]

    def __init__(self, reason: str, *, field: str | None = None, **facts: Any) -> None:
        super().__init__(f"{field}: {reason}" if field else reason)
        self.reason = reason
        self.field = field
        self.facts = facts

    def problem(self) -> dict[str, Any]:
        """The RFC 9457 problem document."""
        named = {"field": self.field} if self.field else {}
        head = {"type": "about:blank", "title": self.status.phrase, "status": self.status.value}
        return {**head, "detail": str(self), **named, **self.facts}

    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.facts["retry_after"])} if "retry_after" in self.facts else {}


class BadRequest(Refusal):
    status = HTTPStatus.BAD_REQUEST


class Unauthenticated(Refusal):
    status = HTTPStatus.UNAUTHORIZED

    def headers(self) -> dict[str, str]:
        return {"WWW-Authenticate": 'Bearer realm="stoat"'}


class Forbidden(Refusal):
    status = HTTPStatus.FORBIDDEN


class NotFound(Refusal):
    """Also the answer for what exists but is not the caller's to see."""

    status = HTTPStatus.NOT_FOUND

    def __init__(self, reason: str, *, field: str | None = None, see: str = "", **facts: Any) -> None:
        """`see` is the tool that finds such things. Pages show the `reason` alone."""
        super().__init__(f"{reason} See {see}." if see else reason, field=field, **facts)
        self.reason = reason


class MethodNotAllowed(Refusal):
    status = HTTPStatus.METHOD_NOT_ALLOWED

    def headers(self) -> dict[str, str]:
        return {"Allow": self.facts["allow"]}


class Conflict(Refusal):
    status = HTTPStatus.CONFLICT


class TooLarge(Refusal):
    status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE


class Invalid(Refusal):
    status = HTTPStatus.UNPROCESSABLE_ENTITY


class TooManyRequests(Refusal):
    status = HTTPStatus.TOO_MANY_REQUESTS


class ServerError(Refusal):
    status = HTTPStatus.INTERNAL_SERVER_ERROR

    def __init__(self) -> None:
        super().__init__("Something went wrong. The server's log says what.")


class Unavailable(Refusal):
    status = HTTPStatus.SERVICE_UNAVAILABLE


class DatabaseUnavailable(Unavailable):
    def __init__(self) -> None:
        super().__init__("The server's database did not answer. Try again shortly.", retry_after=1)
