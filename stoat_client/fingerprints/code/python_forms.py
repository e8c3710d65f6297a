"""Python: what a formatter may change."""

import codecs
import re
from contextlib import suppress

from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, Normalise, Normaliser, pieces, text_of, token
from stoat_client.fingerprints.code.rules import (
    characters,
    drop,
    each,
    keeping_groups,
    string,
    ungroup,
    without,
)

_ESCAPE = re.compile(
    r"""\\(?:[\n\\'"abfnrtv]|[0-3]?[0-7]{1,2}|x\w\w|(u\w{4}|U\w{8}|N\{[\w -]+\}))""", re.ASCII
)


def _string(node: Node, normalise: Normalise) -> Form:
    prefix = text_of(node.children[0]).lower()
    parts = []
    for piece in list(pieces(node))[1:-1]:
        if isinstance(piece, Node) and piece.type == "interpolation":
            parts.append(_interpolation(piece, normalise))
        else:
            parts.append(_characters(text_of(piece), prefix))
    # The grammar counts backslashes just before the closing quote as part of that quote.
    parts.append(_characters(text_of(node.children[-1]).rstrip("'\""), prefix))
    return string("string", parts, prefix.strip("ru'\""))


def _characters(text: str, prefix: str) -> Form:
    def value(escape: re.Match[str]) -> str:
        with suppress(UnicodeError):
            return escape[0] if "b" in prefix and escape[1] else codecs.decode(escape[0], "unicode_escape")
        return escape[0]

    if "f" in prefix or "t" in prefix:
        text = re.sub(r"([{}])\1", r"\1", text)
    return characters(text if "r" in prefix else _ESCAPE.sub(value, text))


def _interpolation(node: Node, normalise: Normalise) -> Form:
    """Spacing counts in f"{a = }", which prints it, and in f"{a:= 5}", which the grammar takes for `:=`."""
    if ":=" in text_of(node) or any(child.type == "=" for child in node.children):
        return Form("interpolation", text_of(node))
    return Form("interpolation", parts=tuple(filter(None, map(normalise, node.named_children))))


def _format_specifier(node: Node, normalise: Normalise) -> Form:
    def form(piece: Node | str) -> Form:
        if isinstance(piece, Node) and piece.type == "format_expression":
            return _interpolation(piece, normalise)
        return characters(text_of(piece))

    return string("format_specifier", map(form, pieces(node)))


def _concatenation(form: Form) -> Form:
    return string(
        "string", (part for each in form.parts for part in each.parts), max(each.text for each in form.parts)
    )


def _number(form: Form) -> Form:
    text = form.text.lower()
    with suppress(ValueError):
        if text.endswith("j"):
            return Form("imaginary", repr(float(text[:-1])))
        return Form(form.kind, hex(int(text, 0)) if form.kind == "integer" else repr(float(text)))
    return form


def _tuple(form: Form) -> Form:
    """Commas make a tuple, and parentheses do not."""
    items = form.without("(", ")", ",").parts
    return ungroup(form) if len(items) == 1 and not form.has(",") else Form("tuple", parts=items)


def _bare_tuple(form: Form) -> Form:
    return form.with_parts(_tuple(form)) if form.has(",") else form


def _subscript(form: Form) -> Form:
    """`x[a, b]` and `x[a,]` are indexed by tuples."""
    value, *index = form.without("[", "]").parts
    return form.with_parts(value, *_bare_tuple(form.with_parts(*index)).parts)


def _generic_type(form: Form) -> Form:
    """The grammar has other names for the same expressions where they start an annotation."""
    value, index = form.parts
    return _subscript(Form("subscript", parts=(value, *index.parts)))


def _union_type(form: Form) -> Form:
    """It also nests `a | b | c` to the right there."""
    left, bar, right = form.parts
    if right.kind == "binary_operator" and right.has("|") and not right.grouped:
        return right.with_parts(_union_type(form.with_parts(left, bar, right.parts[0])), *right.parts[1:])
    return form._replace(kind="binary_operator")


def _definition(form: Form) -> Form:
    """Without its docstring, or the `()` of a class that has no bases."""
    *head, body = (part.without(",") if part.kind == "type_parameter" else part for part in form.parts)
    if body.parts and _is_docstring(body.parts[0]):
        body = body.with_parts(*body.parts[1:])
    return form.with_parts(*(part for part in head if part.parts or part.kind != "argument_list"), body)


def _is_docstring(statement: Form) -> bool:
    value = statement.parts[0] if statement.kind == "expression_statement" else statement
    return value.kind == "string" and not value.text and not value.has("interpolation")


def _call(form: Form) -> Form:
    """`f(x for x in y)` shares one pair of parentheses between the call and the generator."""
    function, arguments = form.parts
    if arguments.kind == "generator_expression":
        return form.with_parts(function, Form("argument_list", parts=(arguments,)))
    return form


def _arguments(form: Form) -> Form:
    """`*rest` is evaluated before the keywords wherever it is written."""
    arguments = form.without("(", ")", ",").parts
    return form.with_parts(
        *sorted(arguments, key=lambda part: part.kind in ("keyword_argument", "dictionary_splat"))
    )


def _if(form: Form) -> Form:
    """An `else` that holds only an `if` is an `elif`."""
    *start, last = form.parts
    inner = last.parts[-1].parts if last.kind == "else_clause" else ()
    if len(inner) != 1 or inner[0].kind != form.kind:
        return form
    _, condition, colon, body, *rest = inner[0].parts
    return form.with_parts(*start, Form("elif_clause", parts=(token("elif"), condition, colon, body)), *rest)


def _has_wrong_precedence(form: Form, operand: Form) -> bool:
    """The grammar groups these unlike Python, so their parentheses cannot be read from the tree."""
    match form.kind, operand.kind:
        case "binary_operator", "binary_operator":
            return (form.has("&") and operand.has("^")) or (form.has("^") and operand.has("&"))
        case "boolean_operator", "boolean_operator":
            return form.has("and") == operand.has("and")
        case "binary_operator", "await":
            return form.has("**")
    return (form.kind, operand.kind) in (
        ("await", "binary_operator"),
        ("conditional_expression", "named_expression"),
    )


NORMALISER = Normaliser(
    readers={"string": _string, "format_specifier": _format_specifier},
    rules={
        **each("list set dictionary parameters lambda_parameters", without(",")),
        **each("list_pattern dict_pattern class_pattern", without(",")),
        **each("with_clause import_from_statement", without("(", ")", ",")),
        **each("tuple tuple_pattern expression_list pattern_list", _tuple),
        **each("function_definition class_definition", _definition),
        **each("integer float", _number),
        **each(
            "await binary_operator boolean_operator conditional_expression",
            keeping_groups(_has_wrong_precedence),
        ),
        "argument_list": _arguments,
        "block": without(";"),
        "call": _call,
        "case_pattern": lambda form: form.parts[0] if len(form.parts) == 1 else form,
        "concatenated_string": _concatenation,
        "expression_statement": _bare_tuple,
        "generic_type": _generic_type,
        "if_statement": _if,
        "line_continuation": drop,
        "member_type": lambda form: form._replace(kind="attribute"),
        "parenthesized_expression": ungroup,
        "subscript": _subscript,
        "type": lambda form: form.parts[0],
        "union_type": _union_type,
    },
)
