"""Edits JSON in place, keeping its comments and layout."""

import json
import re
from typing import Any

from stoat_client.jsonc import Node
from stoat_client.wiring.edits import LINE_BREAK, line_ending

_SPACE = " \t\r\n"


def appended(text: str, container: Node, key: str | None, value: Any) -> str:
    """`text` with one more member or element at the end of `container`, laid out as its neighbours are."""
    last = container.children[-1] if container.children else None
    at = len(text[: container.end - 1].rstrip(_SPACE))  # past any comment on the last item
    label = "" if key is None else f"{json.dumps(key)}: "
    closes_on_its_line = not re.search(LINE_BREAK, text[container.opening : container.end])
    if last and closes_on_its_line:
        item = f" {label}{json.dumps(value)}"
    else:
        step, outer = _indent_step(text), _indent_at(text, container.start)
        indent = _indent_at(text, last.start) if last else outer + step
        item = f"\n{label}{json.dumps(value, indent=step)}".replace("\n", line_ending(text) + indent)
        item += line_ending(text) + outer if closes_on_its_line else ""
    if last is None:
        return text[:at] + item + text[at:]
    if last.comma is not None:
        return f"{text[:at]}{item},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{item}{text[at:]}"


def replaced(text: str, node: Node, value: Any) -> str:
    """`text` with another value in the place of `node`, on one line if that was."""
    is_one_line = not re.search(LINE_BREAK, text[node.opening : node.end])
    written = json.dumps(value, indent=None if is_one_line else _indent_step(text))
    written = written.replace("\n", line_ending(text) + _indent_at(text, node.start))
    return text[: node.opening] + written + text[node.end :]


def without(text: str, node: Node) -> str:
    """`text` less a member or an element, its comma and the space before it. Comments around it stay."""
    assert node.parent
    before = node.parent.children[: node.parent.children.index(node)]
    head, tail = text[: node.start], text[node.end :]
    if node.comma is not None:
        tail = text[node.end : node.comma] + text[node.comma + 1 :]
    elif before and (comma := before[-1].comma):
        head = head[:comma] + head[comma + 1 :]
    gap = head[before[-1].end if before else node.parent.opening :].rstrip(_SPACE)
    would_join_a_comment = "//" in gap.rpartition("\n")[2] and tail.partition("\n")[0].strip(_SPACE)
    return (head if would_join_a_comment else head.rstrip(_SPACE)) + tail


def _indent_at(text: str, position: int) -> str:
    line = re.split(LINE_BREAK, text[:position])[-1]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_step(text: str) -> str:
    first = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
    return first[0] if first else "  "
