"""YAML as text with line numbers. No value is guessed at, so `7.10` and `no` stay as they were written."""

import re
from typing import NamedTuple

import yaml

from plans.fields import MAX_NODES
from stoat_common.text import one_line, shortened
from streams.refusals import Invalid

_NODE_DEPTH = 3  # the plan, its list of nodes, a node
_NUMBER_SIGN = re.compile(r" #\d")
_NULLS = ("", "~", "null", "Null", "NULL")


def refusal_at(line: int, reason: str) -> Invalid:
    return Invalid(f"line {line}: {reason}", field="yaml", line=line)


def quoted(text: str) -> str:
    return f"'{shortened(one_line(text), 70)}'"


def line_of(node: yaml.Node) -> int:
    return node.start_mark.line + 1


class MappingEntry(NamedTuple):
    line: int
    node: yaml.Node

    @property
    def empty(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode) and not self.node.style and self.node.value in _NULLS


def read_document(text: str) -> yaml.Node:
    try:
        _refuse_unsafe_yaml(text)
        documents = [
            document
            for document in yaml.compose_all(text, yaml.CBaseLoader)
            if not MappingEntry(0, document).empty  # a trailing `---` starts one
        ]
    except yaml.MarkedYAMLError as error:
        raise _syntax_refusal(error, text) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise refusal_at(line, "holds a character that YAML does not allow.") from None
    if not documents:
        raise refusal_at(1, "the plan is empty. It needs `plan:` and `nodes:`.")
    if len(documents) > 1:
        raise refusal_at(line_of(documents[1]), "a second document starts here. A file holds one plan.")
    return documents[0]


def _refuse_unsafe_yaml(text: str) -> None:
    """Before anything is built, since aliases can multiply a small file and nesting can exhaust the stack."""
    depth = nodes = 0
    lines = text.split("\n")
    for event in yaml.parse(text, yaml.CBaseLoader):
        line = event.start_mark.line + 1 if event.start_mark else 1
        if getattr(event, "anchor", None):
            raise refusal_at(
                line,
                "YAML anchors and aliases are not allowed. Write the value out, "
                "and put text that starts with & or * in quotes.",
            )
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise refusal_at(line, "YAML tags are not allowed. Put text that starts with ! in quotes.")
        nodes += depth == _NODE_DEPTH - 1 and isinstance(event, yaml.NodeEvent)
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _NODE_DEPTH + 1:
            raise refusal_at(line, "is nested too deep. A node's fields are text, or lists of text.")
        if nodes > MAX_NODES:
            raise refusal_at(line, f"a plan has at most {MAX_NODES:,} nodes. Split it.")
        if _is_cut_at_a_number(event, lines):
            raise refusal_at(
                line, "YAML drops all from the # on. Put the text in quotes, or a space after a comment's #."
            )


def _is_cut_at_a_number(event: yaml.Event, lines: list[str]) -> bool:
    """Whether YAML took part of a value for a comment, as in `question: Merge #44?`."""
    if not (isinstance(event, yaml.ScalarEvent) and event.value and not event.style and event.end_mark):
        return False
    return bool(_NUMBER_SIGN.match(lines[event.end_mark.line], event.end_mark.column))


def _syntax_refusal(error: yaml.MarkedYAMLError, text: str) -> Invalid:
    lines = text.rstrip("\n").split("\n")
    line = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(lines))
    if "\t" in lines[line - 1].removesuffix(lines[line - 1].lstrip()):
        return refusal_at(line, "is indented with a tab. YAML allows only spaces.")
    if lines[line - 1].startswith("```"):
        return refusal_at(line, "is a Markdown code fence. Give the YAML alone.")
    began = error.context_mark.line + 1 if error.context_mark else line
    context = f" {error.context} that starts on line {began}" if began < line else ""
    return refusal_at(
        line,
        f"this is not YAML: {error.problem}{context}. Check the indentation, "
        "and put text that holds a colon or brackets, or starts with @, in quotes.",
    )


def entries(node: yaml.Node, what: str) -> dict[str, MappingEntry]:
    if not isinstance(node, yaml.MappingNode):
        raise refusal_at(
            line_of(node), f"{what} must be a mapping of `field: value`, with a space after the colon."
        )
    found: dict[str, MappingEntry] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise refusal_at(line_of(key), "a field's name must be a word.")
        if key.value in found:
            raise refusal_at(
                line_of(key),
                f"{quoted(key.value)} was already given on line {found[key.value].line}. "
                "If a new node starts here, it needs a dash.",
            )
        found[key.value] = MappingEntry(line_of(key), value)
    return found


def text_or_list(name: str, entry: MappingEntry) -> str | list[str]:
    node = entry.node
    if isinstance(node, yaml.ScalarNode):
        return str(node.value)
    if isinstance(node, yaml.SequenceNode) and all(isinstance(item, yaml.ScalarNode) for item in node.value):
        return [item.value for item in node.value]
    raise refusal_at(
        entry.line, f"{name}: must be text or a list of text. Put text that holds a colon in quotes."
    )
