"""Swift. An extension's members belong to the type that it extends."""

from collections.abc import Iterator

import tree_sitter_swift
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Normaliser, is_comment, text_of
from stoat_client.fingerprints.code.languages import Context, Definition, DefinitionFinder, Language, Role
from stoat_client.fingerprints.code.rules import each, keeping_gaps, verbatim, without
from stoat_client.fingerprints.code.symbols import Symbols


def _name(node: Node) -> str:
    """The grammar gives the types in a signature this field too, so only the first is the name."""
    return text_of(node.child_by_field_name("name")).strip("`")


def _type(node: Node) -> Iterator[Definition]:
    body, name = node.child_by_field_name("body"), _name(node).partition("<")[0]
    if text_of(node.child_by_field_name("declaration_kind")) == "extension":
        header = tuple(child for child in node.named_children if child != body and not is_comment(child))
        yield Definition(name, "scope", body, header)
    else:
        yield Definition(name, "type", body)


def _called(role: Role, name: str = "") -> DefinitionFinder:
    return lambda node: [Definition(name or _name(node), role)]


def _variables(node: Node) -> Iterator[Definition]:
    for pattern in node.children_by_field_name("name"):
        for name in pattern.children_by_field_name("bound_identifier"):
            yield Definition(text_of(name).strip("`"), "constant")


def _cases(node: Node) -> list[Definition]:
    names = (name for name in node.children_by_field_name("name") if name.type == "simple_identifier")
    return [Definition(text_of(name).strip("`"), "constant") for name in names]


def _contexts(nodes: list[Node]) -> Iterator[Context]:
    """The #if lines around each declaration, and the position of a case, which may decide its raw value."""
    conditions: list[Context] = []
    start: Context = ()
    distance = 0
    for node in nodes:
        if node.type == "directive":
            keyword = node.children[0].type if node.child_count else ""
            if keyword == "#if":
                conditions.append((node,))
            elif conditions and keyword.startswith("#else"):
                conditions[-1] += (node,)
            elif conditions and keyword == "#endif":
                conditions.pop()
        position: Context = ()
        if node.type == "enum_entry":
            cases, values = len(_cases(node)), len(node.children_by_field_name("raw_value"))
            position = (*start, str(distance)) if values < cases else ()
            start, distance = ((node,), 0) if values else (start, distance + cases)
        yield (*(line for condition in conditions for line in condition), *position)


def _spaced_operator(before: str, gap: str, after: str) -> str:
    """`a - b` and `a -b` differ, and so do `f(x)` and `f` above `(x)`."""
    if before.endswith(("-", "+", "!", "?", "&")) or after.startswith(("!", "?")):
        return " " if gap else ""
    return "\n" if "\n" in gap and after.startswith(("(", "[")) and before[-1:].isalnum() else ""


_STRINGS = "line_string_literal multi_line_string_literal raw_string_literal regex_literal"
_OPERATIONS = "additive_expression call_expression prefix_expression postfix_expression infix_expression"

_LANGUAGE = Language(
    scheme="swift.1",
    packages=("tree-sitter-swift",),
    grammar=tree_sitter_swift.language,
    definitions={
        **each("class_declaration protocol_declaration", _type),
        **each("function_declaration protocol_function_declaration", _called("function")),
        **each("property_declaration protocol_property_declaration", _variables),
        **each("typealias_declaration associatedtype_declaration", _called("type")),
        **{f"{name}_declaration": _called("function", name) for name in ("init", "deinit", "subscript")},
        "enum_entry": _cases,
    },
    contexts=_contexts,
    implicit_self=True,
    normaliser=Normaliser(
        readers={**each(_STRINGS, verbatim), **each(_OPERATIONS, keeping_gaps(_spaced_operator))},
        rules=each("array_literal dictionary_literal value_arguments", without(",")),
    ),
)


def read(path: str, text: bytes) -> Symbols:
    return Symbols(_LANGUAGE, text)
