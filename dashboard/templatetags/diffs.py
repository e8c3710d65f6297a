"""What changed between two texts: by line, and by word within the lines that changed."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from django import template

register = template.Library()

_CONTEXT_LINES = 2
# Matching takes quadratic time or worse. Past this many lines or words, all of them count as changed.
_MAX_COMPARED = 1500
_MAX_WORD_DIFFS = 30  # only the first ones are compared by word

_Opcode = tuple[str, int, int, int, int]


class Span(NamedTuple):
    text: str
    marked: bool = False


class Passage(NamedTuple):
    change: Literal["same", "removed", "added", "skipped"]
    pieces: Sequence[Span]


@register.inclusion_tag("parts/diff.html")
def diff(old: str, new: str) -> dict[str, list[Passage]]:
    before, after = old.splitlines(), new.splitlines()
    passages: list[Passage] = []
    for hunk in _hunks(before, after):
        if passages:
            passages.append(Passage("skipped", []))
        for operation, old_start, old_end, new_start, new_end in hunk:
            lines = before[old_start:old_end], after[new_start:new_end]
            passages += _passages(operation, *lines, by_word=len(passages) < _MAX_WORD_DIFFS)
    return {"passages": passages}


def _hunks(before: list[str], after: list[str]) -> Sequence[Sequence[_Opcode]]:
    if max(len(before), len(after)) > _MAX_COMPARED:
        return [[("replace", 0, len(before), 0, len(after))]]
    return list(SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT_LINES))


def _passages(operation: str, before: list[str], after: list[str], *, by_word: bool) -> Iterator[Passage]:
    old, new = "\n".join(before), "\n".join(after)
    if operation == "equal":
        yield Passage("same", [Span(old)])
        return
    removed, added = _word_diff(old, new) if by_word else ([Span(old)], [Span(new)])
    if before:
        yield Passage("removed", removed)
    if after:
        yield Passage("added", added)


def _word_diff(old: str, new: str) -> tuple[list[Span], list[Span]]:
    before, after = (re.findall(r"\s*\w+|\s*[^\w\s]|\s+", text) for text in (old, new))
    if not (old and new) or max(len(before), len(after)) > _MAX_COMPARED:
        return [Span(old)], [Span(new)]
    removed, added = [], []
    opcodes = SequenceMatcher(None, before, after).get_opcodes()
    for operation, old_start, old_end, new_start, new_end in opcodes:
        removed.append(Span("".join(before[old_start:old_end]), operation != "equal"))
        added.append(Span("".join(after[new_start:new_end]), operation != "equal"))
    return removed, added
