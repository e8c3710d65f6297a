"""Parses JSON with comments. Unlike the `json` module, it records where each value is in the text."""

import json
import re
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any, NoReturn

_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_LENIENT_GAP = re.compile(r"(?:\s+|//[^\n]*|/\*.*?(?:\*/|\Z))*+", re.DOTALL)
_LENIENT_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][+-]?\d+)?")
_CLOSERS = {"{": "}", "[": "]"}
_MAX_DEPTH = 200


class InvalidJson(ValueError):
    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"is not valid JSON at line {line}, which has {fault}")


class Dialect(Flag):
    STRICT = 0
    COMMENTS = auto()
    TRAILING_COMMAS = auto()
    LENIENT = auto()  # any Unicode space, a comment left open, leading zeros, and tabs in strings


@dataclass(eq=False, slots=True)
class Node:
    parent: "Node | None"
    key: str | None  # in an object
    start: int  # of its key, if it has one
    opening: int  # of its value
    end: int = 0
    comma: int | None = None  # the one that follows it
    value: Any = None
    children: list["Node"] = field(default_factory=list)
    has_comments: bool = False

    def child(self, key: str) -> "Node | None":
        """If a key is repeated, the last one counts."""
        return next((child for child in reversed(self.children) if child.key == key), None)


def parse(text: str, dialect: Dialect) -> Node:
    return _Parser(text, dialect).document()


class _Parser:
    def __init__(self, text: str, dialect: Dialect) -> None:
        self.text, self.dialect = text, dialect
        self.at = int(text.startswith("\ufeff"))
        self.lenient = Dialect.LENIENT in dialect
        self.decoder = json.JSONDecoder(strict=not self.lenient)

    def document(self) -> Node:
        commented = self._skip_gap()
        root = self._node(None, None, self.at, depth=0)
        root.has_comments |= self._skip_gap() or commented
        if self.at < len(self.text):
            self._fail("text after the end")
        return root

    def _node(self, parent: Node | None, key: str | None, start: int, depth: int) -> Node:
        if depth > _MAX_DEPTH:
            self._fail(f"nesting more than {_MAX_DEPTH} deep")
        node = Node(parent, key, start, self.at)
        if closer := _CLOSERS.get(self.text[self.at : self.at + 1]):
            self._read_children(node, closer, depth)
        else:
            node.value = self._scalar()
        node.end = self.at
        return node

    def _read_children(self, node: Node, closer: str, depth: int) -> None:
        self.at += 1
        node.has_comments |= self._skip_gap()
        while not self._take(closer):
            if node.children and node.children[-1].comma is None:
                self._fail(f"a missing comma or {closer}")
            start = self.at
            child = self._node(node, self._key() if closer == "}" else None, start, depth + 1)
            node.children.append(child)
            node.has_comments |= self._skip_gap()
            if self._take(","):
                child.comma = self.at - 1
                node.has_comments |= self._skip_gap()
        if node.children and node.children[-1].comma and Dialect.TRAILING_COMMAS not in self.dialect:
            self.at = node.children[-1].comma
            self._fail("a trailing comma, which this agent does not allow")
        values = [child.value for child in node.children]
        keys = [child.key for child in node.children]
        node.value = dict(zip(keys, values, strict=True)) if closer == "}" else values

    def _key(self) -> str:
        if not self.text.startswith('"', self.at):
            self._fail("no key in double quotes")
        key: str = self._scalar()
        self._skip_gap()
        if not self._take(":"):
            self._fail("no colon after a key")
        self._skip_gap()
        return key

    def _scalar(self) -> Any:
        if self.lenient and (number := _LENIENT_NUMBER.match(self.text, self.at)):
            self.at = number.end()
            return float(number[0])
        try:
            value, end = self.decoder.raw_decode(self.text, self.at)
        except ValueError:
            self._fail("no valid value")
        if "\n" in self.text[self.at : end]:
            self._fail("a string that is not closed")
        self.at = end
        return value

    def _take(self, mark: str) -> bool:
        found = self.text.startswith(mark, self.at)
        self.at += found
        return found

    def _skip_gap(self) -> bool:
        """Returns whether the gap held a comment."""
        gap = (_LENIENT_GAP if self.lenient else _GAP).match(self.text, self.at)
        assert gap
        commented = bool(gap[0].strip())
        if commented and Dialect.COMMENTS not in self.dialect:
            self.at += gap[0].index("/")
            self._fail("a comment, which this agent does not allow")
        self.at = gap.end()
        return commented

    def _fail(self, fault: str) -> NoReturn:
        raise InvalidJson(self.text.count("\n", 0, self.at) + 1, fault)
