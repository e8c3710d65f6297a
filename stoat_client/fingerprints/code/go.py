"""Go. A method is named after its receiver's type: `Server.Close`."""

import re
from collections.abc import Iterable

import tree_sitter_go
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, Normaliser, text_of
from stoat_client.fingerprints.code.languages import (
    Definition,
    Language,
    container,
    has_value,
    named,
    position_contexts,
    wrapper,
)
from stoat_client.fingerprints.code.rules import (
    drop,
    each,
    number,
    ungroup,
    verbatim,
    without,
    without_or_drop,
)
from stoat_client.fingerprints.code.symbols import Symbols

_SPECS = {**each("const_spec var_spec", named("constant")), **each("type_spec type_alias", named("type"))}


def _declaration(node: Node) -> Iterable[Definition]:
    is_group = any(child.type in ("(", "var_spec_list") for child in node.children)
    return container(node) if is_group else wrapper(_SPECS)(node)


def _method(node: Node) -> Iterable[Definition]:
    *this, owner = re.findall(r"\w+", text_of(node.child_by_field_name("receiver")).partition("[")[0]) or [""]
    name = text_of(node.child_by_field_name("name"))
    return [Definition(f"{owner}.{name}", "function", this="".join(this))]


def _contexts(nodes: list[Node]) -> Iterable[tuple[Node | str, ...]]:
    """A constant with no value repeats the last one given, and `iota` is the position in the group."""
    repeated = position_contexts(nodes, ("const_spec",), has_value)
    position = 0
    for node, context in zip(nodes, repeated, strict=True):
        value = context[0] if context else node
        counts = node.type == "const_spec" and isinstance(value, Node) and "iota" in text_of(value)
        yield (*context[:-1], f"iota {position}") if counts else context[:-1]
        position += node.type == "const_spec"


def _lone_spec(form: Form) -> Form:
    """`const a = 1` is the same constant in a group or alone."""
    specs = form.without("const", "var", "type", "(", ")", ";").parts
    return specs[0] if len(specs) == 1 else form.with_parts(*specs)


def _signature(form: Form) -> Form:
    """A single unnamed result needs no parentheses."""
    lists = [index for index, part in enumerate(form.parts) if part.kind == "parameter_list"]
    if len(lists) < (3 if form.kind == "method_declaration" else 2):
        return form
    results = form.parts[lists[-1]].without("(", ")").parts
    if len(results) > 1 or (results and len(results[0].parts) > 1):
        return form
    return form.with_parts(
        *form.parts[: lists[-1]], *(r.parts[0] for r in results), *form.parts[lists[-1] + 1 :]
    )


def _method_form(form: Form) -> Form:
    """The receiver's type is the method's place, so a method can move to another type."""

    def anonymous(part: Form) -> Form:
        if part.kind == "type_identifier":
            return Form("owner")
        return part if part.kind == "type_arguments" else inside(part)

    def inside(part: Form) -> Form:
        return part.with_parts(*map(anonymous, part.parts))

    keyword, receiver, *rest = _signature(form).parts
    return form.with_parts(keyword, inside(receiver), *rest)


def _parenthesised(form: Form) -> Form:
    """The grammar does not always attach a channel's arrow as Go does, so those parentheses stay."""
    return form if form.has("channel_type") else ungroup(form)


def _for_clause(form: Form) -> Form | None:
    """`for ; ok; {` is `for ok {`."""
    inner = form.without(";").parts
    if len(inner) <= 1 and form.parts[0].kind == form.parts[-1].kind == ";":
        return inner[0] if inner else None
    return form


_LISTS = "argument_list parameter_list literal_value type_arguments type_parameter_list"
_BLOCKS = """block field_declaration_list interface_type expression_case type_case default_case
    communication_case if_statement"""

_LANGUAGE = Language(
    scheme="go.1",
    packages=("tree-sitter-go",),
    grammar=tree_sitter_go.language,
    definitions={
        **_SPECS,
        **each("const_declaration var_declaration type_declaration", _declaration),
        "function_declaration": named("function"),
        "method_declaration": _method,
        "var_spec_list": container,
    },
    contexts=_contexts,
    normaliser=Normaliser(
        directive=re.compile(r"//(go:|export |line )"),
        readers=each("interpreted_string_literal raw_string_literal", verbatim),
        rules={
            **each(_LISTS, without(",")),
            **each(_BLOCKS, without(";")),
            **each("const_declaration var_declaration type_declaration var_spec_list", _lone_spec),
            **each("function_declaration func_literal function_type method_elem", _signature),
            **each("int_literal float_literal imaginary_literal", number),
            **each("parenthesized_expression parenthesized_type", _parenthesised),
            "empty_statement": drop,
            "for_clause": _for_clause,
            "method_declaration": _method_form,
            "statement_list": without_or_drop(";"),
        },
    ),
)


def read(path: str, text: bytes) -> Symbols:
    return Symbols(_LANGUAGE, text)
