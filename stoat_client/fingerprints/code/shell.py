"""Shell scripts: functions and variables. One that an `if`, a `case` or a loop sets includes all of that."""

import re
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, Normalise, Normaliser, text_of
from stoat_client.fingerprints.code.languages import Definition, Language
from stoat_client.fingerprints.code.rules import each, keeping_gaps, without
from stoat_client.fingerprints.code.symbols import Symbols


def _definitions(statement: Node) -> Iterator[Definition]:
    found, pending = {}, [statement]
    while pending:
        node = pending.pop()
        name = text_of(node.child_by_field_name("name")).partition("[")[0]
        if node.type == "function_definition":
            found[name] = Definition(name, "function")
        elif node.type == "variable_assignment":
            found[name] = Definition(name, "constant")
        elif node.type != "command":  # `A=1 run` sets nothing that lasts
            pending += reversed(node.named_children)
    yield from found.values()


def _between_words(before: str, gap: str, after: str) -> str:
    """A backslash joins lines with no space, and the grammar reads on past some line breaks."""
    gap = gap.replace("\\\n", "")
    return "\n" if "\n" in gap else " " * bool(gap)


def _word(form: Form) -> Form:
    """As an identifier, so that the functions and variables that a symbol uses are found."""
    return Form(f"{form.kind}_identifier", form.text, form.parts)


def _quoted(node: Node, normalise: Normalise) -> Form:
    """As it is written, with the variables in it."""
    text = text_of(node)
    return Form(node.type, text, tuple(Form("identifier", name) for name in re.findall(r"\$\{?(\w+)", text)))


_STATEMENTS = """function_definition variable_assignment variable_assignments declaration_command if_statement
    case_statement for_statement while_statement list compound_statement redirected_statement"""
_WORDS = """command declaration_command unset_command variable_assignment concatenation array test_command
    binary_expression unary_expression"""
_BLOCKS = "compound_statement do_group if_statement elif_clause else_clause for_statement while_statement"

_LANGUAGE = Language(
    scheme="shell.1",
    packages=("tree-sitter-bash",),
    grammar=tree_sitter_bash.language,
    definitions=each(_STATEMENTS, _definitions),
    normaliser=Normaliser(
        readers={
            **each("string translated_string expansion heredoc_redirect heredoc_body", _quoted),
            **each(_WORDS, keeping_gaps(_between_words)),
        },
        rules={
            **each(_BLOCKS, without(";")),
            **each("word variable_name", _word),
            "function_definition": without("function", "(", ")"),
        },
    ),
)


def read(path: str, text: bytes) -> Symbols:
    return Symbols(_LANGUAGE, text)
