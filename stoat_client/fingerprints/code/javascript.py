"""JavaScript, TypeScript and TSX: what defines a symbol. They share one table and differ in grammar."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from stoat_client.fingerprints.code.components import scripts_of
from stoat_client.fingerprints.code.forms import text_of
from stoat_client.fingerprints.code.javascript_forms import NORMALISER
from stoat_client.fingerprints.code.languages import (
    Definition,
    DefinitionFinder,
    Language,
    container,
    has_value,
    named,
    position_contexts,
    wrapper,
)
from stoat_client.fingerprints.code.rules import each
from stoat_client.fingerprints.code.symbols import Symbols

_TRANSPARENT = ("as_expression", "satisfies_expression", "parenthesized_expression")


def _members(value: Node | None) -> Node | None:
    """Of the object or class that a name is given to."""
    while value and value.type in _TRANSPARENT:
        value = value.named_child(0)
    if value and value.type == "class":
        return value.child_by_field_name("body")
    return value if value and value.type == "object" else None


def _variable(node: Node) -> Iterator[Definition]:
    pending = node.children_by_field_name("name")
    for name in pending:
        if name.type in ("identifier", "shorthand_property_identifier_pattern"):
            members = _members(node.child_by_field_name("value")) if name == pending[0] else None
            yield Definition(text_of(name), "constant", members)
        elif name.type.endswith("assignment_pattern"):
            pending += name.children_by_field_name("left")
        elif name.type.endswith("_pattern"):
            pending += name.named_children


def _property(node: Node) -> Iterable[Definition]:
    name = text_of(node.child_by_field_name("key")).strip("'\"")
    return [Definition(name, "constant", _members(node.child_by_field_name("value")))]


def _assignment(node: Node) -> Iterator[Definition]:
    """`exports.a = …` defines `a`, and `Router.prototype.handle = …` defines `Router.handle`."""
    target = "".join(text_of(node.child_by_field_name("left")).split())
    name = re.sub(r"^(module\.)?exports\.|\.prototype\b", "", target)
    if re.fullmatch(r"[\w$.]+", name):
        yield Definition(name, "constant", _members(node.child_by_field_name("right")))
    if owner := re.match(r"([\w$]+)[.\[]", name):
        yield Definition(owner[1], "amendment")


def _method_call(node: Node) -> Iterable[Definition]:
    owner = re.match(r"([\w$]+)\s*\.", text_of(node))
    return [Definition(owner[1], "amendment")] if owner else []


def _export(node: Node) -> Iterable[Definition]:
    if value := node.child_by_field_name("value"):
        return [Definition("default", "constant", _members(value))]
    return wrapper(_DEFINITIONS)(node)


def _component_export(node: Node) -> Iterable[Definition]:
    """The options in `export default defineComponent({…})` are members, as they are without the call."""
    value = node.child_by_field_name("value")
    arguments = value.child_by_field_name("arguments") if value else None
    return (
        [Definition("default", "constant", _members(arguments.named_child(0)))]
        if arguments and arguments.named_child_count
        else _export(node)
    )


def _enum_member(node: Node) -> Iterable[Definition]:
    in_enum = node.parent and node.parent.type == "enum_body"
    return [Definition(text_of(node), "constant")] if in_enum else []


_FUNCTIONS = """function_declaration generator_function_declaration function_signature method_definition
    method_signature abstract_method_signature"""
_TYPES = "class_declaration abstract_class_declaration interface_declaration enum_declaration"

_DEFINITIONS: dict[str, DefinitionFinder] = {
    **each(_FUNCTIONS, named("function")),
    **each(_TYPES, named("type", "body")),
    **each("internal_module module", named("module", "body")),
    **each("public_field_definition property_signature enum_assignment", named("constant")),
    **each("lexical_declaration variable_declaration", wrapper({"variable_declarator": _variable})),
    **each("statement_block if_statement else_clause", container),
    "export_statement": _export,
    "expression_statement": wrapper(
        {
            "assignment_expression": _assignment,
            "augmented_assignment_expression": _assignment,
            "call_expression": _method_call,
            "internal_module": named("module", "body"),
        }
    ),
    "field_definition": named("constant", name="property"),
    "pair": _property,
    "property_identifier": _enum_member,
    "type_alias_declaration": named("type"),
}
_DEFINITIONS["ambient_declaration"] = wrapper(_DEFINITIONS)

_COMPONENT_DEFINITIONS = {
    **_DEFINITIONS,
    "export_statement": _component_export,
    "labeled_statement": wrapper(_DEFINITIONS),  # Svelte's `$: total = a + b`
}

_JAVASCRIPT = Language(
    scheme="javascript.1",
    packages=("tree-sitter-javascript", "tree-sitter-typescript"),  # both, so that .js can become .ts
    grammar=tree_sitter_javascript.language,
    definitions=_DEFINITIONS,
    normaliser=NORMALISER,
    prefixes=("decorator",),
    contexts=lambda nodes: position_contexts(nodes, ("property_identifier", "enum_assignment"), has_value),
)
_TYPESCRIPT = replace(_JAVASCRIPT, grammar=tree_sitter_typescript.language_typescript)
_TSX = replace(_TYPESCRIPT, grammar=tree_sitter_typescript.language_tsx)


def read(path: str, text: bytes) -> Symbols:
    suffix = path.rpartition(".")[2].lower()
    if suffix in ("vue", "svelte"):
        suffix, scripts = scripts_of(text)
        return Symbols(replace(_language(suffix), definitions=_COMPONENT_DEFINITIONS), scripts)
    return Symbols(_language(suffix), text)


def _language(suffix: str) -> Language:
    if suffix == "tsx":
        return _TSX
    return _TYPESCRIPT if suffix.endswith("ts") else _JAVASCRIPT
