"""PHP. A name leaves out the namespace, and a property's `$`."""

import re
from collections.abc import Iterator

import tree_sitter_php
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, Normalise, Normaliser, text_of, token
from stoat_client.fingerprints.code.languages import Definition, Language, container, named, wrapper
from stoat_client.fingerprints.code.rules import each, verbatim, without
from stoat_client.fingerprints.code.symbols import Symbols


def _element(node: Node) -> Iterator[Definition]:
    yield Definition(text_of(node.named_child(0)).removeprefix("$"), "constant")


def _statement(node: Node) -> Iterator[Definition]:
    """`define('A', 1)`, and a script's variables."""
    if name := re.match(r"""\\?define\s*\(\s*["'](\w+)["']|\$(\w+)\s*(?:\[|[.+?]*=)""", text_of(node)):
        yield Definition(name[1] or name[2], "constant")


def _string(node: Node, normalise: Normalise) -> Form:
    """The two kinds of quote mean the same around plain text."""
    text = text_of(node)
    return Form("plain", text[1:-1]) if re.fullmatch(r"""["'][^\\$]*""", text) else Form(node.type, text)


def _member(form: Form) -> Form:
    """With a dot, as the search for what a symbol uses expects."""
    return form.with_parts(*(token(".") if part.kind == "->" else part for part in form.parts))


_TYPES = "class_declaration interface_declaration trait_declaration enum_declaration"
_BLOCKS = "namespace_definition compound_statement colon_block if_statement else_if_clause else_clause"

_LANGUAGE = Language(
    scheme="php.1",
    packages=("tree-sitter-php",),
    grammar=tree_sitter_php.language_php,
    definitions={
        **each(_TYPES, named("type", "body")),
        **each(_BLOCKS, container),
        **each("function_definition method_declaration", named("function")),
        "const_declaration": wrapper({"const_element": _element}),
        "enum_case": named("constant"),
        "expression_statement": _statement,
        "property_declaration": wrapper({"property_element": _element}),
    },
    normaliser=Normaliser(
        readers={
            **each("string encapsed_string", _string),
            **each("heredoc nowdoc shell_command_expression text_interpolation", verbatim),
        },
        rules={
            **each("arguments formal_parameters match_block", without(",")),
            **each("member_access_expression member_call_expression", _member),
            "array_creation_expression": lambda form: (
                form.with_parts(*form.parts[:-2], form.parts[-1]) if form.parts[-2].kind == "," else form
            ),
            "name": lambda form: Form("identifier", form.text),
        },
        directive=re.compile(r"/\*\*.*?[\s*]@[A-Z]", re.DOTALL),  # annotations, such as @Route
    ),
)


def read(path: str, text: bytes) -> Symbols:
    return Symbols(_LANGUAGE, text)
