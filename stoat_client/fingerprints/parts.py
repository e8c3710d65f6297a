"""A part of a file, the result of checking an anchor to one, and the errors in finding it."""

from dataclasses import dataclass
from typing import Literal

from stoat_common.anchors.states import State
from stoat_common.anchors.targets import Target

Span = tuple[int, int]


class Unanchorable(ValueError):
    """The file has no such part, or cannot be read for parts. The message says which, and what to do."""


class Unreadable(Unanchorable):
    """The file cannot be parsed, so it is unknown whether it has a given part."""


@dataclass(frozen=True)
class Part:
    name: str  # the selector in full; empty for a whole file
    fingerprint: str
    spans: tuple[Span, ...]  # first and last line, from 1; several for overloads


@dataclass(frozen=True)
class AnchorResult:
    """The result of checking one baseline against one set of files."""

    state: State
    part: Part | None = None
    moved_to: Target | None = None
    changed_uses: tuple[str, ...] = ()
    reason: Literal["other_grammar", "unreadable"] | None = None  # why it is unverified
    changed_around: bool = False  # its condition holds, but the rest of the part has changed
