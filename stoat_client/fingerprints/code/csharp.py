"""C#. A name leaves out the namespace and type parameters, and a constructor is `Type.Type`."""

import re
from collections.abc import Iterable, Iterator

import tree_sitter_c_sharp
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, Normalise, Normaliser, text_of
from stoat_client.fingerprints.code.languages import (
    Context,
    Definition,
    DefinitionFinder,
    Language,
    container,
    has_value,
    named,
    position_contexts,
    wrapper,
)
from stoat_client.fingerprints.code.rules import (
    as_written,
    dedented,
    drop,
    each,
    in_any_order,
    keeping_groups,
    number,
    unbraced,
    ungroup,
    verbatim,
    without,
)
from stoat_client.fingerprints.code.symbols import Symbols

_LATER_BRANCH = "__otherwise__"


def _namespace(node: Node) -> Iterable[Definition]:
    return [Definition("", "scope", node.child_by_field_name("body"))]


def _special(spelling: str, field: str = "") -> DefinitionFinder:
    """For members with no plain name: `this`, `operator+`, `~Type`."""
    return lambda node: [Definition(spelling + text_of(node.child_by_field_name(field)), "function")]


def _skipped_branch(node: Node) -> Iterable[Definition]:
    """An `#else` that was left unparsed may define again whatever it seems to declare."""
    names = re.findall(r"(?<=[\w>\]?][ \t])(\w++)\s*+[(<{=;]", text_of(node))
    return [Definition(name, "amendment") for name in dict.fromkeys(names)]


def _contexts(nodes: list[Node]) -> Iterator[Context]:
    """The conditions of each `#if` that is open, and an enum member's position."""
    conditions: list[Node] = []
    for node, position in zip(
        nodes, position_contexts(nodes, ("enum_member_declaration",), has_value), strict=True
    ):
        yield (*conditions[-20:], *position)
        if node.type == "preproc_if":
            conditions.append(node)
        elif node.type == "preproc_endif":
            while conditions and _LATER_BRANCH in text_of(conditions.pop()):
                pass


def _raw_string(node: Node, normalise: Normalise) -> Form:
    """The closing quotes' indentation is taken off every line."""
    opening, newline, rest = text_of(node).partition("\n")
    return Form(node.type, opening.rstrip() + newline + dedented(rest))


def _interpolated(node: Node, normalise: Normalise) -> Form:
    is_raw_block = re.match(r'\$+"""\s*\n', text_of(node))
    return _raw_string(node, normalise) if is_raw_block else as_written(node, normalise)


def _unparsed(node: Node, normalise: Normalise) -> Form:
    text = text_of(node)
    has_long_strings = re.search(r'@\$?"|"""', text)
    return Form(
        node.type, text if has_long_strings else "\n".join(filter(None, map(str.strip, text.split("\n"))))
    )


def _real(form: Form) -> Form:
    """A decimal keeps its zeros: 1.00m prints as 1.00."""
    return Form(form.kind, form.text.lower()) if form.text[-1] in "mM" else number(form)


def _parenthesised(form: Form) -> Form:
    """The grammar reads `a ?? b?[0]` as `(a ?? b)?[0]`, so parentheses around `?` and before it stay."""
    return form if form.has("conditional_access_expression") else ungroup(form)


def _declaration(form: Form) -> Form:
    return in_any_order(lambda part: part.kind == "modifier")(form.without(";", "#"))


_TYPES = "class_declaration struct_declaration interface_declaration enum_declaration record_declaration"
_METHODS = "method_declaration constructor_declaration property_declaration event_declaration"
_FIELDS = "field_declaration event_field_declaration"
_LISTS = """initializer_expression collection_expression enum_member_declaration_list switch_expression
    anonymous_object_creation_expression property_pattern_clause list_pattern attribute_list
    with_expression"""
_BRANCHES = """if_statement for_statement foreach_statement while_statement do_statement using_statement
    lock_statement"""
_LITERALS = "string_literal verbatim_string_literal character_literal interpolation_format_clause"

_LANGUAGE = Language(
    scheme="csharp.1",
    packages=("tree-sitter-c-sharp",),
    grammar=tree_sitter_c_sharp.language,
    definitions={
        **each(_TYPES, named("type", "body")),
        **each(_METHODS, named("function")),
        **each(
            _FIELDS, wrapper({"variable_declaration": wrapper({"variable_declarator": named("constant")})})
        ),
        "conversion_operator_declaration": _special("operator ", "type"),
        "delegate_declaration": named("type"),
        "destructor_declaration": _special("~", "name"),
        "enum_member_declaration": named("constant"),
        "file_scoped_namespace_declaration": container,
        "global_statement": wrapper({"local_function_statement": named("function")}),
        "indexer_declaration": _special("this"),
        "namespace_declaration": _namespace,
        "operator_declaration": _special("operator", "operator"),
        "preproc_else": _skipped_branch,
    },
    contexts=_contexts,
    implicit_self=True,
    normaliser=Normaliser(
        readers={
            **each(_LITERALS, verbatim),
            "interpolated_string_expression": _interpolated,
            "preproc_else": _unparsed,
            "raw_string_literal": _raw_string,
        },
        rules={
            **each(f"{_TYPES} {_METHODS} {_FIELDS} local_function_statement", _declaration),
            **each(_LISTS, without(",", "#")),
            **each(_BRANCHES, unbraced("block")),
            **each("block declaration_list switch_body switch_section", without("empty_statement", "#")),
            "conditional_access_expression": keeping_groups(lambda _, part: bool(part.parts)),
            "integer_literal": number,
            "real_literal": _real,
            **each("parenthesized_expression parenthesized_pattern", _parenthesised),
            **each("preproc_region preproc_endregion preproc_pragma", drop),
        },
    ),
)


def read(path: str, text: bytes) -> Symbols:
    """The grammar skips `#else` and `#elif`, so they are respelled as `#if` wherever the result parses."""

    def respelled(directive: re.Match[bytes]) -> bytes:
        return directive[1] + b"if " + _LATER_BRANCH.encode() + (b" || " if directive[2] == b"elif" else b"")

    every_branch = re.sub(rb"(?m)^([ \t]*+#[ \t]*+)(else|elif)\b", respelled, text)
    symbols = Symbols(_LANGUAGE, every_branch)
    return Symbols(_LANGUAGE, text) if symbols.damaged and every_branch != text else symbols
