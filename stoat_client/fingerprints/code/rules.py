"""Normalising rules that several languages share."""

import posixpath
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import groupby
from typing import TypeVar

from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, Normalise, Reader, Rule, pieces, text_of, token

_Entry = TypeVar("_Entry")
_INTERPOLATIONS = ("interpolation", "template_substitution", "template_type")


def each(kinds: str, entry: _Entry) -> dict[str, _Entry]:
    """The same table entry for several kinds of node."""
    return dict.fromkeys(kinds.split(), entry)


def verbatim(node: Node, normalise: Normalise) -> Form:
    return Form(node.type, text_of(node))


def keeping_gaps(kept: Callable[[str, str, str], str]) -> Reader:
    """For where spacing matters. `kept(before, gap, after)` is what counts of the gap between two parts."""

    def read(node: Node, normalise: Normalise) -> Form:
        parts: list[Form] = []
        before = gap = ""
        for piece in pieces(node):
            text = text_of(piece)
            if isinstance(piece, str) and not text.replace("\\\n", "").strip():
                gap += text
            elif form := normalise(piece) if isinstance(piece, Node) else token(text):
                gap += text.removesuffix(text.lstrip())  # a grammar may put it inside the token
                parts += [Form("gap", kept(before, gap, text) if parts else ""), form]
                before, gap = text, ""
        parts.append(Form("gap", kept(before, gap, "")))
        return Form(node.type, parts=tuple(part for part in parts if part != Form("gap")))

    return read


def children_of(node: Node, *kinds: str) -> list[Node]:
    return [child for child in node.children if child.type in kinds]


def drop(form: Form) -> None:
    return None


def without(*kinds: str) -> Callable[[Form], Form]:
    return lambda form: form.without(*kinds)


def without_or_drop(*kinds: str) -> Rule:
    """As `without`, but a form that has nothing else is dropped."""

    def rule(form: Form) -> Form | None:
        rest = form.without(*kinds)
        return rest if rest.parts else None

    return rule


def flattened(*separators: str) -> Rule:
    """`a | b | c` is one list, however it is nested and with or without a leading separator."""

    def rule(form: Form) -> Form:
        members: list[Form] = []
        for part in form.without(*separators).parts:
            members += part.parts if part.kind == form.kind else [part]
        return members[0] if len(members) == 1 else form.with_parts(*members)

    return rule


def ungroup(form: Form) -> Form:
    """`(x)` is `x`: the tree already says what belongs together."""
    inner = form.without("(", ")").parts
    return inner[0]._replace(grouped=True) if len(inner) == 1 else form


def keeping_groups(matters: Callable[[Form, Form], bool]) -> Callable[[Form], Form]:
    """Put back the parentheses around each part of a form for which `matters(form, part)`."""

    def rule(form: Form) -> Form:
        def kept(part: Form) -> Form:
            return Form("group", parts=(part,)) if part.grouped and matters(form, part) else part

        return form.with_parts(*map(kept, form.parts))

    return rule


def unbraced(block: str) -> Rule:
    """For `if` and loops: a block of one statement is that statement."""

    def bare(part: Form) -> Form:
        statements = part.without("{", "}").parts
        return statements[0] if part.kind == block and len(statements) == 1 else part

    return lambda form: form.with_parts(*map(bare, form.parts))


def in_any_order(is_modifier: Callable[[Form], bool]) -> Callable[[Form], Form]:
    """`static public` is `public static`."""
    return lambda form: form.with_parts(
        *sorted(filter(is_modifier, form.parts)), *(part for part in form.parts if not is_modifier(part))
    )


def number(form: Form) -> Form:
    """Digit separators, the case of letters and spare zeros in a fraction do not count."""
    text = form.text.lower().replace("_", "")
    if decimal := re.fullmatch(r"(?=\.?\d)(\d*)(?:\.(\d*))?(?:e\+?(-?\d+))?([a-z]\w*)?", text):
        whole, fraction, exponent, suffix = decimal.groups("")
        if ("." in text or exponent) and not suffix.startswith(("x", "b", "o")):
            with suppress(ValueError):
                text = f"{whole or 0}.{fraction.rstrip('0')}e{int(exponent or 0)}{suffix}"
    return Form(form.kind, text)


def dedented(text: str) -> str:
    """Unlike `textwrap.dedent`, this keeps what is left of a line of spaces."""
    lines = text.split("\n")
    margin = posixpath.commonprefix([line.removesuffix(line.lstrip(" \t")) for line in lines if line.strip()])
    return "\n".join("" if margin.startswith(line) else line.removeprefix(margin) for line in lines)


def characters(text: str) -> Form:
    return Form("characters", text)


def string(kind: str, parts: Iterable[Form], flavour: str = "") -> Form:
    """A string by its value: runs of characters, between whatever is interpolated."""
    merged: list[Form] = []
    for is_text, run in groupby(parts, lambda part: part.kind == "characters"):
        if not is_text:
            merged += run
        elif text := "".join(part.text for part in run):
            merged.append(characters(text))
    return Form(kind, flavour, tuple(merged))


def as_written(node: Node, normalise: Normalise) -> Form:
    """Text in which every character counts, except in the code that it interpolates."""

    def form(piece: Node | str) -> Form | None:
        if isinstance(piece, Node) and piece.type in _INTERPOLATIONS:
            return normalise(piece)
        return characters(text_of(piece))

    return string(node.type, filter(None, map(form, pieces(node))))
