"""JavaScript, TypeScript and TSX: what a formatter may change."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, Normalise, Normaliser, pieces, text_of, token
from stoat_client.fingerprints.code.javascript_operators import CHAIN_LINKS, operation, prefix, suffix
from stoat_client.fingerprints.code.rules import (
    as_written,
    characters,
    each,
    flattened,
    in_any_order,
    keeping_groups,
    string,
    unbraced,
    ungroup,
    without,
)

_ESCAPE = re.compile(r"\\(?:x(\w\w)|u(\w{4})|u\{(\w+)\}|([0-3][0-7]{0,2}|[4-7][0-7]?)|(.))", re.DOTALL)
_ESCAPED = {
    "n": "\n",
    "r": "\r",
    "t": "\t",
    "b": "\b",
    "f": "\f",
    "v": "\v",
    "\n": "",
    "\u2028": "",
    "\u2029": "",
}
_MODIFIERS = ("accessibility_modifier", "override_modifier", "static", "readonly", "abstract", "declare")
_SPACE = string("string", [characters(" ")])


def _string(node: Node, normalise: Normalise) -> Form:
    def value(escape: re.Match[str]) -> str:
        with suppress(ValueError, OverflowError):
            if escape[5]:
                return _ESCAPED.get(escape[5], escape[5])
            return chr(int(escape[4], 8) if escape[4] else int(escape[1] or escape[2] or escape[3], 16))
        return escape[0]

    return string("string", [characters(_ESCAPE.sub(value, text_of(node)[1:-1]))])


def _jump(node: Node, normalise: Normalise) -> Form:
    """A line break after `return` ends the statement, which the grammar misses before JSX."""
    keyword, *rest = (child for child in node.children if not child.is_extra and child.type != ";")
    is_cut_off = rest and rest[0].start_point[0] > keyword.end_point[0]
    parts = tuple(filter(None, map(normalise, node.children)))
    return Form(node.type, "cut off" if is_cut_off else "", parts).without(";")


def _regex(node: Node, normalise: Normalise) -> Form:
    pattern, _, flags = text_of(node).rpartition("/")
    return Form("regex", f"{pattern}/{''.join(sorted(flags))}")


def _number(form: Form) -> Form:
    text = form.text.lower().replace("_", "")
    with suppress(ValueError):
        if not re.match(r"0\d", text):  # 010 is octal
            return Form("number", repr(float(text)))
    return Form("number", text)


def _attribute(node: Node, normalise: Normalise) -> Form:
    """A JSX attribute's string has entities, and no backslash escapes."""

    def form(child: Node) -> Form | None:
        text = text_of(child)[1:-1].replace("&quot;", '"').replace("&apos;", "'")
        return characters(text) if child.type == "string" else normalise(child)

    return Form(node.type, parts=tuple(filter(None, map(form, node.children))))


def _element(node: Node, normalise: Normalise) -> Form:
    """JSX drops the space around line breaks, and prettier moves the rest in and out of `{" "}`."""
    element = string(node.type, _element_parts(node, normalise))
    spaced = (characters(re.sub(" +", " ", p.text)) if p.kind == "characters" else p for p in element.parts)
    return element.with_parts(*spaced)


def _element_parts(node: Node, normalise: Normalise) -> Iterator[Form]:
    def is_text(piece: Node | str) -> bool:
        return isinstance(piece, str) or piece.type in ("jsx_text", "html_character_reference")

    for textual, run in groupby(pieces(node), is_text):
        if textual:
            text = "".join(text_of(piece) for piece in run)
            lines = re.split(r"(?<![ \t])[ \t]*+\n[ \t\n]*+", text)
            yield characters(" ".join(filter(None, lines)))
            continue
        for form in filter(None, (normalise(piece) for piece in run if isinstance(piece, Node))):
            inner = form.without("{", "}").parts if form.kind == "jsx_expression" else (form,)
            if inner:
                yield characters(" ") if inner == (_SPACE,) else form


def _array(form: Form) -> Form:
    """Only a comma after the last element is optional: the others can make holes."""
    is_optional = form.parts[-2].kind == "," and form.parts[-3].kind not in ("[", ",")
    return form.with_parts(*form.parts[:-2], form.parts[-1]) if is_optional else form


def _member(form: Form) -> Form:
    """`{"a": 1}` is `{a: 1}`, and modifiers come in any order."""
    parts = list(form.parts)
    for index, part in enumerate(parts):
        if part.kind in ("string", "property_identifier", "number"):
            name = part.text or "".join(piece.text for piece in part.parts)
            parts[index] = Form(
                "property_identifier", name.removesuffix(".0") if part.kind == "number" else name
            )
        if part.kind in ("string", "number") or part.kind.endswith(("identifier", "_name")):
            break
    return in_any_order(lambda part: part.kind in _MODIFIERS)(form.with_parts(*parts))


def _arrow(form: Form) -> Form:
    """`x => y` is `(x) => y`."""
    arrow = form.parts.index(token("=>"))
    if (parameter := form.parts[arrow - 1]).kind != "identifier":
        return form
    parameters = Form("formal_parameters", parts=(token("("), parameter, token(")")))
    return form.with_parts(*form.parts[: arrow - 1], parameters, *form.parts[arrow:])


def _parameter(form: Form) -> Form:
    return form.parts[0] if len(form.parts) == 1 else in_any_order(lambda part: part.kind in _MODIFIERS)(form)


def _new(form: Form) -> Form:
    form = keeping_groups(lambda _, part: part.kind in ("call_expression", "new_expression"))(form)
    no_arguments = Form("arguments", parts=(token("("), token(")")))
    return form if form.has("arguments") else form.with_parts(*form.parts, no_arguments)


def _statement(form: Form) -> Form:
    """`("use strict")` is no directive."""
    return keeping_groups(lambda _, part: part.kind == "string")(form.without(";"))


def _enum(form: Form) -> Form:
    return form.with_parts(*(_member(form.with_parts(part)).parts[0] for part in form.without(",").parts))


_LISTS = """arguments formal_parameters object object_pattern named_imports export_clause type_parameters
    type_arguments tuple_type"""
_BLOCKS = "statement_block class_body interface_body object_type switch_case switch_default"
_STATEMENTS = """throw_statement break_statement continue_statement debugger_statement
    do_statement lexical_declaration variable_declaration export_statement import_statement import_alias
    type_alias_declaration function_signature ambient_declaration using_declaration"""
_MEMBERS = """pair pair_pattern method_definition method_signature abstract_method_signature field_definition
    public_field_definition property_signature enum_assignment"""
_BRANCHES = "if_statement else_clause for_statement for_in_statement while_statement"

NORMALISER = Normaliser(
    directive=re.compile(r"/[/*][/*\s]*(@ts-|[#@]__[A-Z_]+__|webpack[A-Z]\w+:|@vite-ignore|@jsx)"),
    readers={
        **each("template_string template_literal_type", as_written),
        **each("return_statement yield_expression", _jump),
        "jsx_attribute": _attribute,
        "jsx_element": _element,
        "regex": _regex,
        "string": _string,
    },
    rules={
        **each(_LISTS, without(",")),
        **each(_BLOCKS, without(";", ",", "empty_statement")),
        **each(_STATEMENTS, without(";")),
        **each(_MEMBERS, _member),
        **each(_BRANCHES, unbraced("statement_block")),
        **each(f"{' '.join(CHAIN_LINKS)} update_expression", suffix),
        **each("array array_pattern", _array),
        **each("parenthesized_expression parenthesized_type", ungroup),
        **each("required_parameter optional_parameter", _parameter),
        **each("union_type intersection_type", flattened("|", "&")),
        "arrow_function": _arrow,
        **each("binary_expression as_expression satisfies_expression", operation),
        **each("await_expression unary_expression type_assertion", prefix),
        "enum_body": _enum,
        "expression_statement": _statement,
        "new_expression": _new,
        "number": _number,
    },
)
