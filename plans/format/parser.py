"""Parses and validates a plan's YAML."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from graphlib import CycleError
from typing import Annotated, NamedTuple, TypeVar
from unicodedata import normalize

import yaml
from pydantic import AfterValidator

from memories.schemas import Title
from plans.fields import Description, Name
from plans.format.document import (
    MappingEntry,
    entries,
    line_of,
    quoted,
    read_document,
    refusal_at,
    text_or_list,
)
from plans.format.graph import in_order
from plans.kinds import KINDS, NodeSpec
from stoat_common.secrets import describe_secret
from stoat_common.text import visible
from streams.operations.arguments import Arguments
from streams.refusals import Invalid

_Fields = TypeVar("_Fields", bound=Arguments)
_MAY_BE_EMPTY = ("needs", "options", "description")


class PlanFields(Arguments):
    plan: Annotated[Name, AfterValidator(str.lower)]
    title: Title = ""
    description: Description = ""


class Definition(NamedTuple):
    """A plan that has been parsed and checked."""

    slug: str
    title: str
    description: str
    nodes: list[NodeSpec]
    source: str
    lines: dict[str, int]  # where each node starts
    name_line: int


def parse_plan(text: str) -> Definition:
    source = visible(text).replace("\xa0", " ")  # as pasted from a web page
    if found := describe_secret(source):
        raise Invalid(found, field="yaml")
    if password := re.search(r"repository.{0,9}://[^\s/:@]*:[^\s/@]+@", source):
        line = source.count("\n", 0, password.start()) + 1
        raise refusal_at(line, "repository: holds a password. Give host/org/name; nothing was stored.")
    document = read_document(source)
    given = entries(document, "a plan")
    _check_names(given, [*PlanFields.model_fields, "nodes"], "a plan")
    listed = given.pop("nodes", MappingEntry(line_of(document), document))
    head = _validated(PlanFields, given, line_of(document))
    if not isinstance(listed.node, yaml.SequenceNode) or not listed.node.value:
        raise refusal_at(listed.line, "nodes: must list at least one node, each starting with a dash.")
    items = listed.node.value
    nodes = [_node(item) for item in items]
    lines = _lines_by_id(nodes, items)
    _check_graph(nodes, items, lines)
    return Definition(
        slug=head.plan,
        title=head.title or head.plan,
        description=head.description,
        nodes=nodes,
        source=source,
        lines=lines,
        name_line=given["plan"].line,
    )


def _node(item: yaml.Node) -> NodeSpec:
    given = entries(item, "a node")
    kinds = ", ".join(KINDS)
    if "kind" not in given:
        raise refusal_at(line_of(item), f"kind: is required. The kinds are: {kinds}.")
    kind = str(text_or_list("kind", given["kind"])).strip().lower()
    if kind not in KINDS:
        raise refusal_at(given["kind"].line, f"kind: {quoted(kind)} is not one of: {kinds}.")
    _check_names(given, KINDS[kind].fields.model_fields, f"a node of kind {kind}")
    fields = _validated(KINDS[kind].fields, given, line_of(item))
    return NodeSpec.model_validate({**dict(fields), "needs": list(dict.fromkeys(fields.needs))})


def _check_names(given: dict[str, MappingEntry], allowed: Collection[str], what: str) -> None:
    for name, entry in given.items():
        if name not in allowed:
            hint = " Inside { }, put text that holds a comma in quotes." if entry.empty else ""
            raise refusal_at(
                entry.line,
                f"{quoted(name)} is not a field of {what}.{_did_you_mean(name, allowed)}{hint} "
                f"Its fields are: {', '.join(allowed)}.",
            )
        if entry.empty and name not in (*_MAY_BE_EMPTY, "nodes"):
            raise refusal_at(entry.line, f"{name}: has no value. Put text that starts with # in quotes.")


def _validated(fields: type[_Fields], given: dict[str, MappingEntry], line: int) -> _Fields:
    values = {name: text_or_list(name, entry) for name, entry in given.items() if not entry.empty}
    try:
        return fields.parse(values, scanned=True)
    except Invalid as refusal:
        name = (refusal.field or "").partition(".")[0]
        raise refusal_at(given[name].line if name in given else line, f"{name}: {refusal.reason}") from None


def _did_you_mean(name: str, known: Collection[str]) -> str:
    spellings = {normalize("NFKC", other).casefold(): other for other in known}
    matches = get_close_matches(normalize("NFKC", name[:100]).casefold(), spellings, 1)
    return f" Did you mean '{spellings[matches[0]]}'?" if matches else ""


def _lines_by_id(nodes: list[NodeSpec], items: list[yaml.Node]) -> dict[str, int]:
    # Ids become the names of folders and branches, where case may not count.
    first_lines: dict[str, int] = {}
    for node, item in zip(nodes, items, strict=True):
        if first := first_lines.get(node.id.casefold()):
            line = entries(item, "a node")["id"].line
            raise refusal_at(line, f"the id '{node.id}' is repeated: it was used on line {first}.")
        first_lines[node.id.casefold()] = line_of(item)
    return {node.id: first_lines[node.id.casefold()] for node in nodes}


def _check_graph(nodes: list[NodeSpec], items: list[yaml.Node], lines: dict[str, int]) -> None:
    for node, item in zip(nodes, items, strict=True):
        for need in node.needs:
            if need not in lines:
                raise refusal_at(
                    entries(item, "a node")["needs"].line,
                    f"'{node.id}' needs {quoted(need)}, an unknown id.{_did_you_mean(need, lines)}",
                )
    try:
        in_order(nodes)
    except CycleError as error:
        path = error.args[1][::-1]
        raise refusal_at(
            lines[path[0]], f"these nodes form a cycle, each needing the next: {' -> '.join(path)}."
        ) from None
