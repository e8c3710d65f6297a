"""Kotlin. An extension is `Receiver.name`, and a companion's members belong to its class."""

import re
from collections.abc import Iterator

import tree_sitter_kotlin
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Normaliser, text_of
from stoat_client.fingerprints.code.languages import Definition, Language, named, position_contexts
from stoat_client.fingerprints.code.rules import children_of, each, keeping_gaps, verbatim, without
from stoat_client.fingerprints.code.symbols import Symbols


def _name(node: Node) -> str:
    return "".join(text_of(name).strip("`") for name in children_of(node, "identifier")[:1])


def _receiver(node: Node, name: Node) -> str:
    types = (
        each for each in children_of(node, "user_type", "nullable_type") if each.end_byte < name.start_byte
    )
    return "".join(re.split(r"[<?]", text_of(each))[0] + "." for each in types)


def _body(node: Node) -> Node | None:
    return next(iter(children_of(node, "class_body", "enum_class_body")), None)


def _type(node: Node) -> Iterator[Definition]:
    yield Definition(_name(node), "constant" if node.type == "enum_entry" else "type", _body(node))
    for constructor in children_of(node, "primary_constructor"):
        for parameters in children_of(constructor, "class_parameters"):
            yield Definition(_name(node), "scope", parameters)


def _function(node: Node) -> Iterator[Definition]:
    for name in node.children_by_field_name("name"):
        yield Definition(_receiver(node, name) + text_of(name).strip("`"), "function")


def _broken_function(parameters: Node) -> Iterator[Definition]:
    """A syntax error in a function leaves its pieces loose in the error's node, all of which then counts."""
    error, name = parameters.parent, parameters.prev_sibling
    if error and error.is_error and name and name.type == "identifier":
        is_extension = name.prev_sibling and name.prev_sibling.type == "."
        if not is_extension:
            yield Definition(text_of(name).strip("`"), "function", context=(error,))


def _property(node: Node) -> Iterator[Definition]:
    for variable in children_of(node, "variable_declaration"):
        yield Definition(_receiver(node, variable) + _name(variable), "constant")


def _parameter(node: Node) -> Iterator[Definition]:
    if children_of(node, "val", "var"):
        yield Definition(_name(node), "constant")


def _initializer(node: Node) -> Iterator[Definition]:
    """An `init` block is also part of each property that it assigns."""
    yield Definition("init", "function")
    for name in dict.fromkeys(re.findall(r"\b(\w+)\s*=(?!=)", text_of(node))):
        yield Definition(name, "amendment")


def _unparsed_rest(node: Node) -> Iterator[Node]:
    """The grammar can leave a property's accessors outside it."""
    following = node.next_named_sibling
    while following and re.match(r"((private|internal|protected) )?[gs]et\b", text_of(following)[:20]):
        yield following
        following = following.next_named_sibling


def _ends_a_statement(before: str, gap: str, after: str) -> str:
    """The grammar reads on past some line breaks that the compiler stops at."""
    ends = before.startswith("return") or (
        after.startswith(("-", "+", "(", "[")) and before[-1:] not in "-+*/=<>&|:"
    )
    return "\n" if ends and "\n" in gap else ""


_LISTS = "value_arguments function_value_parameters class_parameters type_arguments enum_class_body"
_BY_LINE = """return_expression call_expression index_expression binary_expression infix_expression
    unary_expression"""

_LANGUAGE = Language(
    scheme="kotlin.1",
    packages=("tree-sitter-kotlin",),
    grammar=tree_sitter_kotlin.language,
    definitions={
        **each("class_declaration object_declaration enum_entry", _type),
        "anonymous_initializer": _initializer,
        "class_parameter": _parameter,
        "companion_object": lambda node: [Definition("", "scope", _body(node), ("companion",))],
        "function_declaration": _function,
        "function_value_parameters": _broken_function,
        "property_declaration": _property,
        "secondary_constructor": lambda node: [Definition("constructor", "function")],
        "type_alias": named("type", name="type"),
    },
    prefixes=("annotated_expression",),  # how the grammar reads `@Name(1)` before some declarations
    suffixes=_unparsed_rest,
    contexts=lambda nodes: position_contexts(nodes, ("enum_entry",), lambda node: False),
    implicit_self=True,
    normaliser=Normaliser(
        readers={
            **each("string_literal multiline_string_literal character_literal", verbatim),
            **each(_BY_LINE, keeping_gaps(_ends_a_statement)),
        },
        rules={**each(_LISTS, without(",")), **each("block class_body lambda_literal", without(";"))},
    ),
)


def read(path: str, text: bytes) -> Symbols:
    return Symbols(_LANGUAGE, text)
