"""The normal form of a piece of code: its syntax tree without whatever a formatter may change.

Everything is kept unless a rule of the language says otherwise, so a gap in the rules is a false alarm and
never a missed change.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from stoat_client.fingerprints.outlines import MAX_DEPTH, decoded


class Form(NamedTuple):
    kind: str
    text: str = ""  # of a leaf
    parts: tuple["Form", ...] = ()
    grouped: bool = False  # it stood in parentheses; rules may ask, but it is not hashed

    def with_parts(self, *parts: "Form") -> "Form":
        return self._replace(parts=parts)

    def without(self, *kinds: str) -> "Form":
        return self.with_parts(*(part for part in self.parts if part.kind not in kinds))

    def has(self, *kinds: str) -> bool:
        return any(part.kind in kinds for part in self.parts)

    def walk(self) -> Iterator["Form"]:
        pending = [self]
        while pending:
            form = pending.pop()
            yield form
            pending.extend(reversed(form.parts))

    def serialised(self) -> str:
        return "".join(f"{form.kind} {len(form.parts)} {len(form.text)} {form.text}" for form in self.walk())


Rule = Callable[[Form], Form | None]
Normalise = Callable[[Node], Form | None]
Reader = Callable[[Node, Normalise], Form | None]


class TooDeep(Exception):
    """Nesting past MAX_DEPTH, where the text is hashed in place of the tree."""


@dataclass(frozen=True)
class Normaliser:
    rules: Mapping[str, Rule]  # by node kind, applied to a form whose parts are already normal
    readers: Mapping[str, Reader] = field(default_factory=dict)  # for nodes whose spacing matters
    directive: re.Pattern[str] | None = None  # comments that a compiler or bundler acts on

    def form(self, node: Node, depth: int = 0) -> Form | None:
        if depth > MAX_DEPTH:
            raise TooDeep
        kind = node.type
        if not node.is_named:
            return token(kind) if kind.strip() else None
        if is_comment(node):
            return Form("directive", " ".join(text_of(node).split())) if self.is_directive(node) else None
        if reader := self.readers.get(kind):
            return reader(node, lambda inner: self.form(inner, depth + 3))
        form = Form(kind, parts=self._parts(node, depth)) if node.child_count else Form(kind, text_of(node))
        rule = self.rules.get(kind)
        return rule(form) if rule else form

    def is_directive(self, comment: Node) -> bool:
        return bool(self.directive and self.directive.match(text_of(comment)))

    def _parts(self, node: Node, depth: int) -> tuple[Form, ...]:
        parts = []
        for piece in pieces(node):
            if isinstance(piece, Node):
                if form := self.form(piece, depth + 1):
                    parts.append(form)
            elif hidden := piece.replace("\\\n", "").strip():
                parts.append(token(hidden))
        return tuple(parts)


def token(text: str) -> Form:
    return Form(text, text)


def pieces(node: Node) -> Iterator[Node | str]:
    """A node's children and the text between them: grammars leave some tokens out of the tree."""
    text, offset, position = node.text or b"", node.start_byte, 0
    for child in node.children:
        if child.start_byte - offset > position:
            yield decoded(text[position : child.start_byte - offset])
        yield child
        position = child.end_byte - offset
    if position < len(text):
        yield decoded(text[position:])


def text_of(piece: Node | str | None) -> str:
    return decoded(piece.text or b"") if isinstance(piece, Node) else piece or ""


def is_comment(node: Node) -> bool:
    return node.type.endswith("comment")
