"""Ruby: what a formatter may change."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, Normalise, Normaliser, pieces, text_of, token
from stoat_client.fingerprints.code.rules import (
    as_written,
    characters,
    dedented,
    drop,
    each,
    keeping_groups,
    number,
    string,
    ungroup,
    without,
    without_or_drop,
)

_SIGNS = {"and": "&&", "or": "||", "not": "!"}
_ESCAPED = {"\\\\": "\\", '\\"': '"', "\\'": "'", "\\#": "#", "\\n": "\n", "\\t": "\t", "\\\n": ""}


def _contents(parts: list[Node | str], normalise: Normalise) -> Iterator[Form]:
    for piece in parts:
        if isinstance(piece, Node) and piece.type == "interpolation":
            yield normalise(piece) or token("")
        elif isinstance(piece, Node) and piece.type == "escape_sequence":
            text = text_of(piece)
            yield characters(_ESCAPED[text]) if text in _ESCAPED else Form("escape", text)
        else:
            yield characters(text_of(piece))


def _string(node: Node, normalise: Normalise) -> Form:
    """A string or a quoted symbol, by its value."""
    kind, opening = "symbol" if node.type == "delimited_symbol" else "string", text_of(node.children[0])
    if not opening.lstrip(":").startswith(("'", "%q", "%s")):
        return string(kind, _contents(list(pieces(node))[1:-1], normalise))
    quotes = re.escape(opening[-1] + text_of(node)[-1])
    return string(kind, [characters(re.sub(rf"\\([\\{quotes}])", r"\1", text_of(node)[len(opening) : -1]))])


def _words(node: Node, normalise: Normalise) -> Form:
    """`%w[a b]` is `["a", "b"]`, and `%i[a b]` is `[:a, :b]`."""
    if re.search(r"\\|#[{@$]", text_of(node)):
        return Form(node.type, text_of(node))
    kind = "string" if node.type == "string_array" else "symbol"
    return Form(
        "array", parts=tuple(string(kind, [characters(word)]) for word in text_of(node)[3:-1].split())
    )


def _heredoc(node: Node, normalise: Normalise) -> Form:
    body, _, name = text_of(node).rpartition("\n")
    return Form("heredoc", dedented(body) if _is_squiggly(node, name.strip()) else body)


def _is_squiggly(heredoc: Node, name: str) -> bool:
    """Only `<<~` takes the indentation off, and the body's node does not say how it was opened."""
    opener = re.compile(rf"""<<(~?)-?['"`]?{re.escape(name)}(?!\w)""")
    outer: Node | None = heredoc
    while outer:
        above = outer.prev_sibling
        while above:
            marks = [] if above.type == heredoc.type else opener.findall(text_of(above))
            if marks:
                return bool(marks[-1])
            above = above.prev_sibling
        outer = outer.parent
    return False


def _binary(node: Node, normalise: Normalise) -> Form:
    """`a +b` passes `+b` to the method `a`, which the grammar takes for a sum."""
    left, operator, *_, right = node.children
    is_sign = (
        operator.type == "+" and left.end_byte < operator.start_byte and operator.end_byte == right.start_byte
    )
    may_be_argument = is_sign and left.type in ("identifier", "call")
    return _with_symbolic_operators(
        Form(node.type, "sign" if may_be_argument else "", tuple(filter(None, map(normalise, node.children))))
    )


def _with_symbolic_operators(form: Form) -> Form:
    """`and`, `or` and `not` differ from `&&`, `||` and `!` only in precedence, which the tree shows."""
    return form.with_parts(
        *(token(_SIGNS[part.kind]) if part.kind in _SIGNS else part for part in form.parts)
    )


def _method(form: Form) -> Form:
    return form.with_parts(
        *(_without_final_return(part) if part.kind == "body" else part for part in form.without(";").parts)
    )


def _without_final_return(form: Form) -> Form:
    """A method's last expression, in any branch, is returned with or without `return`."""
    if form.kind in ("body", "else") and not form.has("rescue"):
        return form.with_parts(*form.parts[:-1], _without_final_return(form.parts[-1]))
    if form.kind in ("if", "unless", "elsif", "case", "when"):
        branches = ("body", "elsif", "else", "when")
        return form.with_parts(
            *(_without_final_return(part) if part.kind in branches else part for part in form.parts)
        )
    values = form.parts[1].parts if form.kind == "return" and len(form.parts) == 2 else ()
    return values[0] if len(values) == 1 and not values[0].kind.endswith("splat_argument") else form


def _symbol(form: Form) -> Form:
    return string("symbol", [characters(form.text.removeprefix(":"))])


def _pair(form: Form) -> Form:
    """`a: 1`, `"a": 1` and `:a => 1` are one pair."""
    key, separator, *value = form.parts
    return form.with_parts(key._replace(kind="symbol") if separator.kind == ":" else key, *value)


def _call(form: Form) -> Form:
    """Empty parentheses count only where they tell a call from a variable, a constant or a bare `super`."""
    has_receiver = form.has(".", "&.")
    return form.with_parts(
        *(p for p in form.parts if not has_receiver or p.parts or p.kind != "argument_list")
    )


def _block(form: Form) -> Form:
    return Form("block", parts=form.without("{", "}", "do", "end", ";").parts)


def _body(form: Form) -> Form | None:
    statements = form.without(";", "then", "do", "end").parts
    return Form("body", parts=statements) if statements else None


def _modifier(form: Form) -> Form:
    """`a if b` is `if b then a end`, unless the order decides whether a word is a local variable."""
    *statement, keyword, condition = form.parts
    assigned = {part.parts[0].text for part in form.walk() if part.kind.endswith("assignment")}
    words = [
        {leaf.text for leaf in side.walk() if leaf.kind == "identifier"} for side in (*statement, condition)
    ]
    if assigned.intersection(*words):
        return form
    return Form(keyword.kind, parts=(keyword, condition, Form("body", parts=tuple(statement)), token("end")))


NORMALISER = Normaliser(
    readers={
        **each("string delimited_symbol", _string),
        **each("regex subshell", as_written),
        **each("string_array symbol_array", _words),
        "binary": _binary,
        "heredoc_body": _heredoc,
    },
    rules={
        **each("body_statement block_body then do", _body),
        **each("method singleton_method", _method),
        **each("class module singleton_class begin else ensure case", without(";")),
        **each("block do_block", _block),
        **each("if_modifier unless_modifier", _modifier),
        **each("integer float", number),
        **each("method_parameters lambda_parameters", without_or_drop("(", ")")),
        **each("simple_symbol hash_key_symbol", _symbol),
        "argument_list": without("(", ")", ","),
        "array": without("[", "]", ","),
        "call": _call,
        "chained_string": lambda form: string("string", (part for each in form.parts for part in each.parts)),
        "empty_statement": drop,
        "hash": without(","),
        "heredoc_beginning": lambda form: Form(form.kind, form.text.lstrip("<~-")),
        "pair": _pair,
        "unary": _with_symbolic_operators,
        "parenthesized_statements": lambda form: ungroup(form.without(";")),
        # The grammar gives `rescue` the wrong precedence.
        "rescue_modifier": keeping_groups(lambda _, part: part.kind in ("binary", "unary")),
    },
)
