"""Symbols in languages that are read line by line or word by word, with no grammar."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from stoat_client.fingerprints.outlines import Outline, merge_spans
from stoat_client.fingerprints.parts import Part, Span
from stoat_common.anchors.digests import digest, fingerprint
from stoat_common.anchors.targets import Target


class Statement(NamedTuple):
    names: list[str]  # the symbols that it defines or alters
    meaning: str
    span: Span
    uses: tuple[str, ...] = ()


class Statements(Outline):
    """A symbol is all of the statements about it, in their order."""

    noun = "symbol"

    def __init__(
        self, scheme: str, statements: Iterable[Statement], normal_name: Callable[[str], str] = str
    ) -> None:
        self._scheme, self._normal_name = scheme, normal_name
        self._names: dict[str, str] = {}
        self._statements: dict[str, list[Statement]] = defaultdict(list)
        for statement in statements:
            hashed = statement._replace(meaning=digest(statement.meaning))
            for name in dict.fromkeys(statement.names):
                quoted = f'"{name}"' if Target("", name).lines else name
                self._statements[self._names.setdefault(normal_name(quoted), quoted)].append(hashed)

    def names(self) -> Iterable[str]:
        return self._statements

    def find(self, selector: str) -> Part | None:
        name = self._names.get(self._normal_name(selector))
        if name is None:
            return None
        statements = self._statements[name]
        content = "".join(statement.meaning for statement in statements)
        return Part(name, fingerprint(self._scheme, content), merge_spans(each.span for each in statements))

    def extents(self) -> Iterator[tuple[str, Span]]:
        for name, statements in self._statements.items():
            yield from ((name, span) for span in merge_spans(each.span for each in statements))

    def uses(self, name: str) -> list[Part]:
        used = dict.fromkeys(word for statement in self._statements[name] for word in statement.uses)
        return [part for word in used if word != name and (part := self.find(word))]


def continued_lines(text: str) -> Iterator[tuple[str, Span]]:
    """Lines, each with those that a backslash joins to it."""
    first = 1
    for line in re.finditer(r"((?:[^\\\n]++|\\.?)*+)\n?", text, re.DOTALL):
        last = first + line[1].count("\n")
        yield line[1], (first, last)
        first = last + 1
