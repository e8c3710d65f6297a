"""Java. A name leaves out the package, and a constructor is `Type.Type`."""

import re
from collections.abc import Iterable

import tree_sitter_java
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, Normalise, Normaliser, text_of
from stoat_client.fingerprints.code.languages import (
    Definition,
    Language,
    container,
    named,
    position_contexts,
    wrapper,
)
from stoat_client.fingerprints.code.rules import (
    dedented,
    each,
    in_any_order,
    number,
    unbraced,
    ungroup,
    without,
    without_or_drop,
)
from stoat_client.fingerprints.code.symbols import Symbols


def _initializer(node: Node) -> Iterable[Definition]:
    """A `static { }` block is part of each field that it names."""
    return [
        Definition(word, "amendment") for word in dict.fromkeys(re.findall(r"\b[A-Z_]\w*", text_of(node)))
    ]


def _string(node: Node, normalise: Normalise) -> Form:
    text = text_of(node)
    if not text.startswith('"""'):
        return Form("string", text[1:-1])
    # The closing quotes' line counts towards the indentation that a text block loses.
    lines = dedented(text.partition("\n")[2]).split("\n")
    return Form("text_block", "\n".join(line.rstrip(" \t") for line in lines))


def _binary(form: Form) -> Form:
    """`"a" + "b"` is `"ab"`: google-java-format splits long strings."""
    left, operator, right = form.parts
    if operator.kind != "+" or right.kind != "string":
        return form
    if _can_be_extended(left):
        return Form("string", left.text + right.text)
    if left.kind == form.kind and left.has("+") and _can_be_extended(last := left.parts[-1]):
        return left.with_parts(*left.parts[:-1], Form("string", last.text + right.text))
    return form


def _can_be_extended(form: Form) -> bool:
    """More digits after an octal escape would change it."""
    return form.kind == "string" and not re.search(r"\\\d\d?$", form.text[-3:])


_TYPES = """class_declaration interface_declaration enum_declaration record_declaration
    annotation_type_declaration"""
_METHODS = """method_declaration constructor_declaration compact_constructor_declaration
    annotation_type_element_declaration"""
_NUMBERS = """decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal
    decimal_floating_point_literal hex_floating_point_literal"""
_BLOCKS = "block class_body interface_body constructor_body resource_specification"
_BRANCHES = "if_statement for_statement enhanced_for_statement while_statement do_statement"

_LANGUAGE = Language(
    scheme="java.1",
    packages=("tree-sitter-java",),
    grammar=tree_sitter_java.language,
    definitions={
        **each(_TYPES, named("type", "body")),
        **each(_METHODS, named("function")),
        **each("field_declaration constant_declaration", wrapper({"variable_declarator": named("constant")})),
        "enum_body_declarations": container,
        "enum_constant": named("constant", "body"),
        "static_initializer": _initializer,
    },
    contexts=lambda nodes: position_contexts(nodes, ("enum_constant",), lambda node: False),
    implicit_self=True,
    normaliser=Normaliser(
        readers={"string_literal": _string},
        rules={
            **each("array_initializer element_value_array_initializer enum_body", without(",")),
            **each(_BLOCKS, without(";")),
            **each(_BRANCHES, unbraced("block")),
            **each(_NUMBERS, number),
            "binary_expression": _binary,
            "enum_body_declarations": without_or_drop(";"),
            "modifiers": in_any_order(lambda part: not part.parts),
            "parenthesized_expression": ungroup,
        },
    ),
)


def read(path: str, text: bytes) -> Symbols:
    return Symbols(_LANGUAGE, text)
