"""Whether a command is the one that a gate declares. The client and the server both ask."""

import re
import shlex
from collections.abc import Sequence

_LITERAL = re.compile(r"""\\.|'[^']*'|"[^"$`\\]*\"""")
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?\n]|(?:^|\s)[~#!]|^\w+=")


def command_for(run: str) -> list[str]:
    """The arguments that do what `run` says. Raises ValueError if it cannot be a command."""
    run = run.strip()
    # Split into words, `echo built && make test` would pass without running a test.
    if _SHELL_SYNTAX.search(_LITERAL.sub("_", run)):
        return ["sh", "-c", run]
    try:
        return shlex.split(run)
    except ValueError:
        raise ValueError("has a quote that is not closed, or ends in a backslash.") from None


def is_command_for(run: str, command: Sequence[str]) -> bool:
    return list(command) in (command_for(run), ["sh", "-c", run], ["bash", "-c", run])
