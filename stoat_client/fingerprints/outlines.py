"""What every reader of a language or format offers: the named parts of one file."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from stoat_client.fingerprints.parts import Part, Span, Unreadable

MAX_DEPTH = 200


class Outline(ABC):
    noun: str  # what a part is called in messages
    method = ""  # the scheme and grammar, where another client's grammar might find other parts
    damaged = False  # a syntax error may be hiding parts

    @abstractmethod
    def names(self) -> Iterable[str]:
        """Every part's full name."""

    @abstractmethod
    def find(self, selector: str) -> Part | None:
        """Raises Unanchorable if the selector could mean several parts."""

    def unchanged(self, name: str, was: str) -> Part | None:
        """The part, if it can be seen more cheaply than by `find` that it still has the fingerprint `was`."""
        return None

    def extents(self) -> Iterable[tuple[str, Span]]:
        """The lines of each symbol. Documents have none."""
        return ()

    def namesakes(self, name: str) -> list[Part]:
        """The parts that could be `name` after a move."""
        part = self.find(name)
        return [part] if part else []

    def uses(self, name: str) -> list[Part]:
        """The other parts of this file that a part relies on."""
        return []

    def foreign_names(self, name: str) -> list[tuple[str, str]]:
        """The words in a part that this file does not define, each with the word before its dot."""
        return []

    def identifiers(self, name: str) -> set[str]:
        """Words that any code with this part's fingerprint has too, though perhaps in another case."""
        return set()

    def is_usable(self, name: str) -> bool:
        """Whether the part is a constant or a function."""
        return False

    def value_of(self, name: str) -> list[str]:
        """The code of a constant, or what a function returns if that is all that it does."""
        return []

    def has_version_elsewhere(self, part: Part) -> bool:
        """Whether the part is a pin that leaves its version to another file."""
        return False

    def quotable(self, part: Part) -> list[str]:
        """The part without comments, in each way that it might be quoted. If empty, its lines serve."""
        return []


def merge_spans(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Sorts the spans, and merges those that overlap or touch."""
    result: list[Span] = []
    for first, last in sorted(spans):
        if result and first <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(result[-1][1], last))
        else:
            result.append((first, last))
    return tuple(result)


def limit_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Unreadable(f"it is nested more than {MAX_DEPTH} levels deep")


def decoded(text: bytes) -> str:
    """Bytes that are not UTF-8 stay distinct from each other."""
    return text.decode(errors="surrogateescape")
