"""An operation is declared once. Its REST route and its MCP tool both come from that declaration."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar, get_args, get_type_hints

from django.db import InterfaceError, OperationalError
from pydantic import BaseModel

from streams.log.feed import EventFilter, Feed
from streams.operations.arguments import Arguments
from streams.refusals import DatabaseUnavailable, NotFound
from streams.tenancy import in_team, writing
from streams.tenancy.principal import Access, Principal

_Result = TypeVar("_Result", bound=BaseModel)
_Function = TypeVar("_Function", bound=Callable[..., Any])

OPERATIONS: dict[str, "Operation"] = {}


@dataclass(frozen=True)
class Parked(Generic[_Result]):
    """What a waiting operation returns when it has no result yet.

    The caller parks for up to `seconds`. When an event of `interest` lands past `after`, `answer` makes the
    result from it; with no `answer`, the operation runs again. `result` is the answer on timeout.
    """

    result: _Result
    after: int
    interest: EventFilter
    seconds: float
    answer: Callable[[Feed], _Result] | None = None


@dataclass(frozen=True)
class Operation:
    name: str
    description: str
    method: str
    path: str
    access: Access
    tool: bool
    idempotent: bool
    waits: bool
    arguments: type[Arguments]
    result: type[BaseModel]
    function: Callable[[Principal, Any], BaseModel | Parked[Any]]

    @property
    def path_fields(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    def parse(self, principal: Principal, raw: Mapping[str, Any]) -> Arguments:
        principal.require(self.access)  # first, so that a 403 takes precedence over a 422
        return self.arguments.parse(raw)

    def run(self, principal: Principal, arguments: Arguments) -> BaseModel | Parked[Any]:
        principal.require(self.access)
        enter = in_team if self.access is Access.READ else writing
        with database_or_refusal(), enter(principal.team_id):
            return self.function(principal, arguments)

    def call(self, principal: Principal, raw: Mapping[str, Any]) -> BaseModel:
        """Runs the operation and returns its current result, without waiting."""
        outcome = self.run(principal, self.parse(principal, raw))
        return outcome.result if isinstance(outcome, Parked) else outcome


def operation(
    method: Literal["GET", "POST", "PATCH"],
    path: str,
    access: Access,
    *,
    tool: bool = True,
    idempotent: bool = True,
) -> Callable[[_Function], _Function]:
    """Declares `function(principal, arguments) -> result`, in an app's `operations` module.

    Its name and docstring are what agents read. It runs in one transaction of the caller's team.
    One that may wait returns `Result | Parked[Result]`.
    """

    def register(function: _Function) -> _Function:
        hints = get_type_hints(function)
        result, *parked = get_args(hints["return"]) or [hints["return"]]
        OPERATIONS[function.__name__] = Operation(
            name=function.__name__,
            description=" ".join((inspect.getdoc(function) or "").split()),
            method=method,
            path=path,
            access=access,
            tool=tool,
            idempotent=idempotent,
            waits=bool(parked),
            arguments=hints["arguments"],
            result=result,
            function=function,
        )
        return function

    return register


def find_operation(name: str) -> Operation:
    if name not in OPERATIONS:
        tools = ", ".join(sorted(known.name for known in OPERATIONS.values() if known.tool))
        raise NotFound(f"There is no such tool. The tools are: {tools}.")
    return OPERATIONS[name]


@contextmanager
def database_or_refusal() -> Iterator[None]:
    try:
        yield
    except (OperationalError, InterfaceError) as error:
        raise DatabaseUnavailable from error
