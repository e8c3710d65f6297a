"""Python: what defines a symbol."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

import tree_sitter_python
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import text_of
from stoat_client.fingerprints.code.languages import Context, Definition, Language, container, named, wrapper
from stoat_client.fingerprints.code.python_forms import NORMALISER
from stoat_client.fingerprints.code.python_types import modernise
from stoat_client.fingerprints.code.rules import each
from stoat_client.fingerprints.code.symbols import Symbols

_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern")


def _assigned(statement: Node) -> Iterator[Definition]:
    node: Node | None = statement.named_child(0)
    if node and node.type == "call" and (function := node.children[0]).type == "attribute":
        yield from _bound(function)
    while node and node.type in ("assignment", "augmented_assignment"):
        yield from _bound(node.children[0])
        node = node.child_by_field_name("right")


def _bound(target: Node) -> Iterator[Definition]:
    pending = [(target, False)]
    for node, amending in pending:
        if node.type == "identifier":
            yield Definition(text_of(node), "amendment" if amending else "constant")
        elif node.type in _PATTERNS:
            pending += [(child, False) for child in node.named_children]
        elif node.type in ("attribute", "subscript"):
            pending.append((node.children[0], True))


def _import(statement: Node) -> Iterable[Definition]:
    return [Definition("", "scope", statement, tuple(statement.children_by_field_name("module_name")))]


def _imported(name: Node) -> Iterable[Definition]:
    """An import can stand in for a definition of the same name, as in `try: import … except: def …`."""
    is_the_module = name.parent and name.parent.child_by_field_name("module_name") == name
    return [] if is_the_module else [Definition(text_of(name).split()[-1], "amendment")]


def _deleted(statement: Node) -> Iterable[Definition]:
    names = re.findall(r"(?:^del|,)[\s(]*(\w+)", text_of(statement))
    return [Definition(name, "amendment") for name in names]


def _branch(node: Node) -> Iterable[Definition]:
    """What is in a branch or a loop depends on its header."""
    header = takewhile(lambda child: child.type != ":", node.children)
    return [Definition("", "scope", node, tuple(child for child in header if not child.is_extra))]


def _earlier_branches(nodes: list[Node]) -> Iterator[Context]:
    conditions: list[Node] = []
    for node in nodes:
        yield tuple(conditions[-20:])
        if node.type == "elif_clause":
            conditions += node.children_by_field_name("condition")


def _rest_of_line(node: Node) -> Iterator[Node]:
    """The grammar ends the statement `x: A[b][c] = 1` after `A[b]`, and reports no error."""
    while (rest := node.next_sibling) and rest.start_byte == node.end_byte and rest.type == node.type:
        yield rest
        node = rest


def _alias(node: Node) -> Iterable[Definition]:
    return [Definition(text_of(node.child_by_field_name("left")).partition("[")[0].strip(), "type")]


_BRANCHES = """if_statement elif_clause else_clause with_statement for_statement while_statement
    match_statement case_clause"""
_DECORATED = {"function_definition": named("function"), "class_definition": named("type", "body")}

_LANGUAGE = Language(
    scheme="python.1",
    packages=("tree-sitter-python",),
    grammar=tree_sitter_python.language,
    definitions={
        **_DECORATED,
        **each("block try_statement except_clause finally_clause", container),
        **each(_BRANCHES, _branch),
        **each("import_statement import_from_statement", _import),
        **each("dotted_name aliased_import", _imported),
        "decorated_definition": wrapper(_DECORATED),
        "delete_statement": _deleted,
        "expression_statement": _assigned,
        "type_alias_statement": _alias,
    },
    suffixes=_rest_of_line,
    contexts=_earlier_branches,
    normaliser=NORMALISER,
    respelling=modernise,
)


def read(path: str, text: bytes) -> Symbols:
    return Symbols(_LANGUAGE, text)
