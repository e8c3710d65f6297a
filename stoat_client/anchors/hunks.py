"""Orders and shortens a diff, so that it leads with the lines that a memory is about."""

import difflib
import re
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from stoat_client.anchors.mentions import Mentions
from stoat_common.text import shortened

_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_BOILERPLATE = re.compile(r"\W*$|\s*(?:#|//|/?\*|(?:import|from|using|use|package|require)\b)")
_WIDTH = 160
_HEADER_CHARACTERS = 24
_SMALL_EDIT = 8  # lines
_PAIRED_LINES, _PAIRING_DISTANCE = 5, 200
_MAX_RANKED_LINES = 20_000


class Line(NamedTuple):
    hunk: int
    old_number: int
    new_number: int
    text: str  # with its sign

    @property
    def is_changed(self) -> bool:
        return self.text[0] in "+-"


class Room(NamedTuple):
    lines: int
    characters: int


def parse(diff: str, old_start: int, new_start: int) -> list[Line]:
    """The lines of git's hunks, numbered as in the files, where the compared parts begin at these lines."""
    lines: list[Line] = []
    hunk = old = new = 0
    for text in diff.removesuffix("\n").split("\n"):
        if header := _HEADER.match(text):
            hunk, old, new = hunk + 1, int(header[1]) + old_start - 1, int(header[2]) + new_start - 1
        elif hunk:
            lines.append(Line(hunk, old, new, text or " "))
            old, new = old + (not text.startswith("+")), new + (not text.startswith("-"))
    return lines


def arrange(lines: list[Line], mentions: Mentions, path: str, room: Room | None) -> tuple[list[str], int]:
    """Hunks, the most relevant first, and the number of changed lines that there was no room for."""
    scores = _scores(lines, mentions, path)
    kept = list(range(len(lines)))
    if room:
        lines = [line._replace(text=shortened(line.text, _WIDTH)) for line in lines]
        if not _fits(lines, kept, room):
            kept = _choose(lines, scores, room)
    shown = []
    for run in sorted(_runs(lines, kept), key=lambda run: -max(scores[index] for index in run)):
        shown += [_header([lines[index] for index in run]), *(lines[index].text for index in run)]
    return shown, sum(line.is_changed for line in lines) - sum(lines[index].is_changed for index in kept)


def _scores(lines: list[Line], mentions: Mentions, path: str) -> list[float]:
    """A changed line scores by what it and its neighbours mention. Rare names count most."""
    found = [mentions.found_in(line.text[1:], path) for line in lines[:_MAX_RANKED_LINES]]
    found += [set()] * (len(lines) - len(found))
    counts = Counter(name for names in found for name in names)
    signs: dict[str, set[str]] = {name: set() for name in counts}
    for line, names in zip(lines, found, strict=True):
        for name in names:
            signs[name].add(line.text[0])
    # A name that is only removed, or only added, is likeliest to decide the matter.
    weights = {name: (3 if signs[name] in ({"-"}, {"+"}) else 1) / counts[name] for name in counts}
    own = [sum(weights[name] for name in names) for names in found]
    scores = [0.0] * len(lines)
    for index, line in enumerate(lines):
        if line.is_changed:
            scores[index] = 1 + own[index] + sum(own[max(index - 1, 0) : index + 2]) / 10
            if _BOILERPLATE.match(line.text[1:]):
                scores[index] = scores[index] / 10
    for index in sorted(range(len(lines)), key=lambda index: -scores[index])[:_PAIRED_LINES]:
        if own[index] and (other := _counterpart(lines, index)) is not None:
            scores[other] = max(scores[other], scores[index])
    return scores


def _counterpart(lines: list[Line], index: int) -> int | None:
    """The line that a removed one became, or that an added one was."""
    sign = "+" if lines[index].text[0] == "-" else "-"
    nearby = range(max(index - _PAIRING_DISTANCE, 0), min(index + _PAIRING_DISTANCE, len(lines)))
    others = {lines[other].text[1:_WIDTH].strip(): other for other in nearby if lines[other].text[0] == sign}
    closest = difflib.get_close_matches(lines[index].text[1:_WIDTH].strip(), others, n=1)
    return others[closest[0]] if closest else None


def _choose(lines: list[Line], scores: list[float], room: Room) -> list[int]:
    """The best changed lines that fit. Each brings its whole edit, if that is small, and its context."""
    kept: set[int] = set()
    changed = [index for index, line in enumerate(lines) if line.is_changed]
    edit_of = {index: edit for edit in _runs(lines, changed) if len(edit) <= _SMALL_EDIT for index in edit}
    for index in sorted(changed, key=lambda index: -scores[index]):
        options = (_with_context(lines, edit_of.get(index, [index])), {index})
        fitting = next((more for more in options if _fits(lines, sorted(kept | more), room)), None)
        if fitting is None:
            break
        kept |= fitting
    return sorted(kept)


def _with_context(lines: list[Line], edit: list[int]) -> set[int]:
    beside = [index for index in (edit[0] - 1, edit[-1] + 1) if 0 <= index < len(lines)]
    same_hunk = [index for index in beside if lines[index].hunk == lines[edit[0]].hunk]
    return {*edit, *(index for index in same_hunk if not lines[index].is_changed)}


def _fits(lines: list[Line], kept: list[int], room: Room) -> bool:
    headers = len(_runs(lines, kept))
    characters = headers * _HEADER_CHARACTERS + sum(len(lines[index].text) + 1 for index in kept)
    return len(kept) + headers <= room.lines and characters <= room.characters


def _runs(lines: list[Line], kept: list[int]) -> list[list[int]]:
    """The kept lines, grouped where they follow one another."""
    groups = groupby(enumerate(kept), key=lambda pair: (pair[1] - pair[0], lines[pair[1]].hunk))
    return [[index for _, index in group] for _, group in groups]


def _header(run: list[Line]) -> str:
    old, new = (sum(line.text[0] != sign for line in run) for sign in "+-")
    return f"@@ -{run[0].old_number},{old} +{run[0].new_number},{new} @@"
