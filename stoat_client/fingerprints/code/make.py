"""Makefiles: targets and variables. A recipe counts as it is written, because a shell reads it."""

import re
from collections.abc import Iterator

from stoat_client.fingerprints.outlines import Outline, decoded, limit_depth
from stoat_client.fingerprints.parts import Span
from stoat_client.fingerprints.statements import Statement, Statements, continued_lines
from stoat_common.anchors.digests import digest

_MODIFIERS = r"\s*+(?:(?:export|override|private)\s++)*+"
_ASSIGNMENT = re.compile(rf"{_MODIFIERS}([^\s:=#?+!]++)\s*+(:{{0,3}}=|[?+!]=)\s*+(.*)", re.DOTALL)
_DEFINE = re.compile(rf"{_MODIFIERS}define\s+([^\s:=?+]+)")
_RULE = re.compile(r"((?:\$[({][^$)}]*+[)}]|[^:#])++)(:.*)", re.DOTALL)
_CONDITIONAL = re.compile(r"\s*(ifn?eq|ifn?def|else|endif)\b(?![-.:])")
_COMMENT = re.compile(r"(?<!\\)#.*", re.DOTALL)


def read(path: str, text: bytes) -> Outline:
    return Statements("make.1", _statements(decoded(text)))


def _statements(text: str) -> Iterator[Statement]:
    lines = continued_lines(text)
    conditions: list[str] = []
    targets: list[str] = []  # whose recipe may go on
    for line, span in lines:
        names, meaning, prerequisites = targets, line, []
        if line.startswith("\t") and targets:
            if not line.strip():
                continue
        elif not _COMMENT.sub("", line).strip():
            continue
        elif conditional := _CONDITIONAL.match(line):
            _enter_or_leave(conditions, conditional[1], _COMMENT.sub("", line).strip())
            continue
        elif define := _DEFINE.match(line):
            names, targets = [define[1]], []
            meaning, span = _up_to_endef(line, span, lines)
        elif assignment := _ASSIGNMENT.match(line):
            names, targets = [assignment[1]], []
            # Spaces before a comment are part of the value, and in a function call `#` starts no comment.
            value = assignment[3] if "$" in assignment[3] else _COMMENT.sub("", assignment[3])
            meaning = repr((line[: assignment.start(1)].split(), assignment[1], assignment[2], value))
        elif rule := _RULE.fullmatch(line):
            names = targets = rule[1].replace("\\\n", " ").split()
            if not re.search(r"[;=$]", rule[2]):
                prerequisites = _COMMENT.sub("", rule[2]).replace("\\\n", " ").lstrip(":").split()
                meaning = repr((names, rule[2].startswith("::"), prerequisites))
        else:
            names = targets = []
        uses = (*re.findall(r"\$[({](?:call )?([\w.-]+)", line), *prerequisites)
        yield Statement(names, repr((conditions, meaning)), span, uses)


def _enter_or_leave(conditions: list[str], keyword: str, line: str) -> None:
    if keyword.startswith("if"):
        conditions.append(digest(line))
        limit_depth(len(conditions))
    elif conditions and keyword == "else":
        conditions[-1] = digest(conditions[-1] + line)
    elif conditions:
        conditions.pop()


def _up_to_endef(first: str, span: Span, lines: Iterator[tuple[str, Span]]) -> tuple[str, Span]:
    body, depth = [first], 1
    for line, (_, last) in lines:
        body.append(line)
        span = (span[0], last)
        depth += bool(_DEFINE.match(line)) - bool(re.match(r" *endef\b", line))
        if not depth:
            break
    return "\n".join(body), span
