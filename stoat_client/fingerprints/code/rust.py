"""Rust. What is in an `impl` is named after its type: `Parser.new`."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

import tree_sitter_rust
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, Normalise, Normaliser, text_of, token
from stoat_client.fingerprints.code.languages import Definition, Language, has_value, named, position_contexts
from stoat_client.fingerprints.code.rules import (
    each,
    flattened,
    keeping_groups,
    number,
    ungroup,
    verbatim,
    without,
)
from stoat_client.fingerprints.code.symbols import Symbols

_JUMPS = ("return_expression", "break_expression", "continue_expression")
_UNIT_LOOPS = ("while_expression", "for_expression")
_SEMICOLON = token(";")


def _impl(node: Node) -> Iterable[Definition]:
    """Its members depend on the whole header but the type's name, so that they can move to another type."""
    owner, body = node.child_by_field_name("type"), node.child_by_field_name("body")
    header = [child for child in node.children if child not in (owner, body) and not child.is_extra]
    while owner and (inner := owner.child_by_field_name("type") or owner.child_by_field_name("name")):
        header += [child for child in owner.children if child != inner and not child.is_extra]
        owner = inner
    return [Definition("".join(text_of(owner).split()), "scope", body, tuple(header))]


def _extern(node: Node) -> Iterable[Definition]:
    abi = tuple(child for child in node.children if child.type == "extern_modifier")
    return [Definition("", "scope", node.child_by_field_name("body"), abi)]


def _string(node: Node, normalise: Normalise) -> Form:
    """A backslash at the end of a line skips the next line's indentation."""
    return Form("string", re.sub(r"\\\n[ \t\n]*|(\\.)", lambda escape: escape[1] or "", text_of(node)))


def _tuple(form: Form) -> Form:
    """`(a,)` is a tuple and `(a)` is not."""
    items = form.without("(", ")", ",").parts
    is_group = len(items) == 1 and not form.has(",") and items[0].kind != "remaining_field_pattern"
    return ungroup(form) if is_group else form.without(",")


def _block(form: Form) -> Form:
    """A last semicolon throws the block's value away, so only those that cannot matter are dropped."""
    parts: list[Form] = []
    for part in _flat_statements(_sorted_imports(form.parts)):
        follows_a_value = parts and not parts[-1].kind.endswith(("_item", "_declaration", ";", "{"))
        if part != _SEMICOLON or (follows_a_value and parts[-1].kind not in _JUMPS + _UNIT_LOOPS):
            parts.append(part)
    return form.with_parts(*parts)


def _flat_statements(statements: Iterable[Form]) -> Iterator[Form]:
    for statement in statements:
        yield from statement.parts if statement.kind.endswith("_statement") else (statement,)


def _sorted_imports(statements: Iterable[Form]) -> Iterator[Form]:
    has_attribute = False
    for is_import, run in groupby(statements, lambda statement: statement.kind == "use_declaration"):
        parts = list(run)
        yield from parts[:has_attribute] + sorted(parts[has_attribute:]) if is_import else parts
        has_attribute = parts[-1].kind == "attribute_item"


def _use_list(form: Form) -> Form:
    return form.with_parts(*sorted(form.without("{", "}", ",").parts))


def _unbraced_body(form: Form) -> Form:
    """For a match arm or a closure: `{ x }` is `x`."""
    *head, body = form.without(",").parts
    while (
        body.kind == "block"
        and len(body.parts) == 3
        and not body.parts[1].kind.endswith(("_item", "_declaration"))
    ):
        body = body.parts[1]
    return form.with_parts(*head, body)


def _tokens(form: Form) -> Form:
    """A macro's input. A last comma is dropped unless it may be what makes a tuple of one."""
    parts: list[Form] = []
    for part in form.parts:
        callee = parts[-2:-1] if parts[-1:] == [token("!")] else parts[-1:]
        is_called = any(name.kind == "identifier" and name.text not in ("in", "else") for name in callee)
        parts.append(_without_last_comma(part) if is_called else part)
    form = form.with_parts(*parts)
    has_several_items = parts.count(token(",")) > 1 and not form.has("<", "|")
    return _without_last_comma(form) if has_several_items or not form.has("(") else form


def _without_last_comma(tree: Form) -> Form:
    is_spare = tree.kind == "token_tree" and tree.parts[-2].kind == ","
    return tree.with_parts(*tree.parts[:-2], tree.parts[-1]) if is_spare else tree


def _invocation(form: Form) -> Form:
    return form.with_parts(*map(_without_last_comma, form.parts))


def _abi(form: Form) -> Form:
    return form if len(form.parts) > 1 else form.with_parts(token("extern"), Form("string", '"C"'))


def _is_called_field(form: Form, part: Form) -> bool:
    """`(a.f)()` calls a field and `a.f()` a method."""
    return part.kind == "field_expression"


_LISTS = """arguments parameters closure_parameters array_expression field_initializer_list type_parameters
    field_declaration_list ordered_field_declaration_list enum_variant_list type_arguments where_clause
    struct_pattern tuple_struct_pattern slice_pattern for_lifetimes"""

_LANGUAGE = Language(
    scheme="rust.1",
    packages=("tree-sitter-rust",),
    grammar=tree_sitter_rust.language,
    definitions={
        **each("function_item function_signature_item macro_definition", named("function")),
        **each("const_item static_item enum_variant", named("constant")),
        **each("struct_item union_item type_item associated_type", named("type")),
        **each("trait_item enum_item", named("type", "body")),
        "foreign_mod_item": _extern,
        "impl_item": _impl,
        "mod_item": named("module", "body"),
    },
    prefixes=("attribute_item",),
    contexts=lambda nodes: position_contexts(nodes, ("enum_variant",), has_value),
    normaliser=Normaliser(
        readers={"string_literal": _string, "raw_string_literal": verbatim},
        rules={
            **each(_LISTS, without(",")),
            **each("tuple_expression tuple_pattern tuple_type", _tuple),
            **each("match_arm closure_expression", _unbraced_body),
            **each("macro_invocation attribute", _invocation),
            "block": _block,
            "call_expression": keeping_groups(_is_called_field),
            "extern_modifier": _abi,
            "float_literal": number,
            "integer_literal": number,
            "or_pattern": flattened("|"),
            "parenthesized_expression": ungroup,
            "token_tree": _tokens,
            "use_list": _use_list,
        },
    ),
)


def read(path: str, text: bytes) -> Symbols:
    return Symbols(_LANGUAGE, text)
