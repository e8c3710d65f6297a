"""C and C++. A name includes its namespaces and classes. A header is read as C++.

A macro may stand for any tokens, so parentheses and braces count.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import tree_sitter_c
import tree_sitter_cpp
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, Normaliser, text_of
from stoat_client.fingerprints.code.languages import (
    Context,
    Definition,
    DefinitionFinder,
    Language,
    Role,
    container,
    has_value,
    named,
    position_contexts,
    wrapper,
)
from stoat_client.fingerprints.code.rules import each, verbatim, without
from stoat_client.fingerprints.code.symbols import Symbols
from stoat_client.fingerprints.outlines import decoded

_MACRO = re.compile(rb"(?:/\*.*?\*/|\\.|[^\n])*+", re.DOTALL)
_TYPES = "struct_specifier union_specifier class_specifier enum_specifier"


def _name(node: Node | None) -> str:
    """`Box<T>::get` is `Box.get`."""
    if node and node.type == "qualified_identifier":
        return ".".join(filter(None, (_name(node.child_by_field_name(field)) for field in ("scope", "name"))))
    if node and node.type.startswith("template_"):
        return _name(node.child_by_field_name("name"))
    if node and node.type == "operator_cast":
        return "operator " + text_of(node.child_by_field_name("type"))
    return "".join(text_of(node).split()).replace("::", ".")


def _type(node: Node) -> Iterator[Definition]:
    if body := node.child_by_field_name("body"):
        name = _name(node.child_by_field_name("name"))
        yield Definition(name, "type" if name else "scope", body)


def _declaration(node: Node) -> Iterator[Definition]:
    specifier = node.child_by_field_name("type")
    types = list(_type(specifier)) if specifier else []
    is_typedef = node.type == "type_definition"
    members = types.pop().body if is_typedef and types and not types[0].name else None
    yield from types
    for declarator in node.children_by_field_name("declarator"):
        role: Role = "type" if is_typedef else "constant"
        while declarator.type.endswith("_declarator") and declarator.named_child_count:
            role = "function" if declarator.type == "function_declarator" and not is_typedef else role
            declarator = declarator.child_by_field_name("declarator") or declarator.named_children[0]
        yield Definition(_name(declarator), role, members)


def _namespace(node: Node) -> Iterator[Definition]:
    name = _name(node.child_by_field_name("name"))
    yield Definition(name, "scope", node.child_by_field_name("body"), () if name else ("namespace",))


def _branch(node: Node) -> Iterator[Definition]:
    condition = node.children_by_field_name("condition") + node.children_by_field_name("name")
    yield Definition("", "scope", node, (node.children[0].type, *condition))


def _linkage(node: Node) -> Iterator[Definition]:
    yield Definition("", "scope", node, tuple(node.children_by_field_name("value")))


def _macro(node: Node) -> Iterator[Definition]:
    """The grammar ends a macro at a block comment. One that goes on after it is also compared as text."""
    rest: Context = ()
    if node.has_error or "/*" in text_of(node) or not text_of(node).endswith("\n"):
        root = node
        while root.parent:
            root = root.parent
        lines = _MACRO.match(root.text or b"", node.start_byte - root.start_byte)
        if lines and re.search(rb"\*/\s*\S", lines[0]):
            rest = (decoded(lines[0]),)
    role: Role = "function" if node.type == "preproc_function_def" else "constant"
    yield Definition(text_of(node.child_by_field_name("name")), role, context=rest)


def _undefinition(node: Node) -> Iterator[Definition]:
    if macro := re.match(r"#\s*undef\s+(\w+)", text_of(node)):
        yield Definition(macro[1], "amendment")


def _contexts(nodes: list[Node]) -> Iterator[Context]:
    """A member's access, and an enumerator's position. Under #if that position depends on all of the list."""
    access: Context = ()
    parent = nodes[0].parent if nodes else None
    if parent and any(node.type.startswith("preproc_") for node in [parent, *nodes]):
        while parent.parent and parent.type.startswith("preproc_"):
            parent = parent.parent
        access = (parent,) if parent.type == "enumerator_list" else ()
    for node, position in zip(nodes, position_contexts(nodes, ("enumerator",), has_value), strict=True):
        access = (node,) if node.type == "access_specifier" else access
        yield access + position


def _macro_body(form: Form) -> Form:
    """The grammar leaves a line comment in it."""
    return Form(form.kind, re.sub(r"""^([^"'/]*)//[^\n]*$""", r"\1", form.text).strip())


_DEFINITIONS: dict[str, DefinitionFinder] = {
    **each(_TYPES, _type),
    **each("function_definition declaration field_declaration type_definition", _declaration),
    **each("preproc_if preproc_ifdef preproc_elif preproc_elifdef preproc_else", _branch),
    **each("alias_declaration concept_definition", named("type")),
    **each("preproc_def preproc_function_def", _macro),
    "declaration_list": container,
    "enumerator": named("constant"),
    "linkage_specification": _linkage,
    "namespace_definition": _namespace,
    "preproc_call": _undefinition,
}
_DEFINITIONS["template_declaration"] = wrapper(_DEFINITIONS)

_C = Language(
    scheme="c.1",
    packages=("tree-sitter-c", "tree-sitter-cpp"),  # both, so that code can move into a header
    grammar=tree_sitter_c.language,
    definitions=_DEFINITIONS,
    prefixes=("expression_statement",),  # outside a function, that is a macro which may mark what follows
    contexts=_contexts,
    implicit_self=True,
    normaliser=Normaliser(
        readers=each("string_literal raw_string_literal char_literal", verbatim),
        rules={**each("initializer_list enumerator_list", without(",")), "preproc_arg": _macro_body},
    ),
)
_CPP = replace(_C, grammar=tree_sitter_cpp.language)


def read(path: str, text: bytes) -> Symbols:
    return Symbols(_C if path.endswith(".c") else _CPP, text)
