"""Pins in a Gemfile: each `gem` with the groups and conditions around it, and `ruby`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from stoat_client.fingerprints.code import ruby
from stoat_client.fingerprints.code.forms import Form, TooDeep, text_of, token
from stoat_client.fingerprints.code.syntax import parse
from stoat_client.fingerprints.documents.pins import WithPins
from stoat_client.fingerprints.documents.values import Keys
from stoat_client.fingerprints.documents.variables import Code, pin_with_variables
from stoat_client.fingerprints.outlines import Outline, limit_depth
from stoat_client.fingerprints.parts import Unreadable
from stoat_common.anchors.digests import digest

_HEADER_FIELDS = ("receiver", "method", "arguments", "condition", "value", "pattern", "left", "operator")
_BRANCHES = ("if", "unless", "elsif", "else", "when", "if_modifier", "unless_modifier")


class _Statement(NamedTuple):
    node: Node
    around: tuple[Node | str, ...]


def read(path: str, text: bytes) -> Outline:
    root = parse(ruby.LANGUAGE, text)
    if root.has_error:
        raise Unreadable("it is not valid Ruby")
    gems, assignments = [], defaultdict(list)
    for statement in _statements(root, (), 0):
        if name := _gem_name(statement.node):
            gems.append((name, _code(statement)))
        else:
            assignments[text_of(statement.node.child_by_field_name("left"))].append(_code(statement))
    pins = [pin_with_variables(name, [code], assignments) for name, code in gems]
    return WithPins(Keys("gemfile.1", []), pins)


def _gem_name(node: Node) -> str:
    method, arguments = text_of(node.child_by_field_name("method")), node.child_by_field_name("arguments")
    if method == "gem" and arguments:
        return text_of(arguments.named_child(0)).strip("'\":")
    return method if method == "ruby" else ""


def _statements(node: Node, around: tuple[Node | str, ...], depth: int) -> Iterator[_Statement]:
    limit_depth(depth)
    if _gem_name(node) or node.type.endswith("assignment"):
        yield _Statement(node, around)
    header = [child for name in _HEADER_FIELDS for child in node.children_by_field_name(name)]
    inside = (*around, *([node.type.removesuffix("_modifier")] if node.type in _BRANCHES else []), *header)
    for child in node.named_children:
        yield from _statements(child, around if child in header else inside, depth + 1)


def _code(statement: _Statement) -> Code:
    try:
        forms = [
            token(piece) if isinstance(piece, str) else ruby.LANGUAGE.normaliser.form(piece)
            for piece in (*statement.around, statement.node)
        ]
    except TooDeep:
        raise Unreadable("it is nested too deeply") from None
    whole = Form("statement", parts=tuple(filter(None, forms)))
    words = [form.text for form in whole.walk() if form.kind in ("identifier", "constant")]
    (first, _), (last, _) = statement.node.start_point, statement.node.end_point
    return Code(digest(whole.serialised()), words, (first + 1, last + 1))
