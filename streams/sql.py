"""Named SQL on the current team's rows, for the log and for search."""

from typing import Any

from streams.postgres.connection import execute
from streams.tenancy import current


def run(statement: str, **parameters: Any) -> list[tuple[Any, ...]]:
    """Runs `statement`, with the current team as `%(team)s`, and returns its rows if it has any."""
    if "%(team)s" in statement:
        parameters["team"] = current().team_id
    return execute(statement, parameters)
