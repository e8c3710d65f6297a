"""Code as a quotation is sought in it."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Normaliser, is_comment
from stoat_client.fingerprints.outlines import decoded

# Parentheses that are directly in one of these group nothing: a formatter adds them to wrap a line.
_WRAPPING = re.compile(r"assignment|statement|clause|declarator|argument|pair|arrow_function")


def readings(text: bytes, nodes: Iterable[Node], normaliser: Normaliser) -> list[str]:
    """Without comments and docstrings: once as it is written, and once without wrapping parentheses."""
    written, unwrapped = [], []
    for top in nodes:
        cuts: list[Node] = []
        parentheses: list[Node] = []
        pending = [(top, "")]
        while pending:
            node, parent = pending.pop()
            if (
                (is_comment(node) and not normaliser.is_directive(node))
                or _is_docstring(node)
                or _is_if_0(node)
            ):
                cuts.append(node)
                continue
            if node.type == "parenthesized_expression" and node.child_count and _WRAPPING.search(parent):
                parentheses += (node.children[0], node.children[-1])
            pending += ((child, node.type) for child in node.named_children)
        written.append(_without(text, top, cuts))
        unwrapped.append(_without(text, top, cuts + parentheses))
    return list(dict.fromkeys(["\n".join(written), "\n".join(unwrapped)]))


def _is_docstring(node: Node) -> bool:
    """Only Python's strings have a `string_start`. JavaScript's "use client" is code."""
    value = node.named_child(0) if node.type == "expression_statement" and node.child_count == 1 else None
    return bool(value and value.type == "string" and value.children[0].type == "string_start")


def _is_if_0(node: Node) -> bool:
    """C's other way to comment code out."""
    condition = node.child_by_field_name("condition") if node.type == "preproc_if" else None
    return bool(condition and condition.text == b"0" and not node.child_by_field_name("alternative"))


def _without(text: bytes, top: Node, cuts: list[Node]) -> str:
    kept, position = [], top.start_byte
    for cut in sorted(cuts, key=lambda node: node.start_byte):
        kept.append(text[position : cut.start_byte])
        position = cut.end_byte
    return decoded(b" ".join([*kept, text[position : top.end_byte]]))
