"""What the scripted model answers, one step to a request, whichever agent asks.

A script may also hold a function, which is given the request and returns the step.
"""

from dataclasses import dataclass, field


@dataclass(eq=False)
class Shell:
    command: str


@dataclass(eq=False)
class Read:
    path: str


@dataclass(eq=False)
class Edit:
    """Replaces the whole line `old`. Claude Code edits only a file that it has read."""

    path: str
    old: str
    new: str


@dataclass(eq=False)
class Tool:
    """Calls one of Stoat's tools."""

    name: str
    arguments: dict = field(default_factory=dict)


@dataclass(eq=False)
class Say:
    """Ends the turn. Later steps are reached only if a hook makes the agent go on."""

    text: str = "Done."
