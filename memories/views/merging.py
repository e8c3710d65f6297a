"""Three-way merges, for an edit of something that another author has changed meanwhile."""

import re
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpRequest

from memories.views.reading import Change, as_text
from stoat_common.text import as_list
from streams.tenancy.principal import Actor

_LIST_FIELDS = ("tags", "applies_to")
_MAX_COMPARED = 3000  # lines. Matching takes quadratic time, so a longer text counts as changed whole.
_LIST_ITEM = re.compile(r"\s*- ")


class EditConflict(NamedTuple):
    authors: str
    changes: list[Change]  # from the result with their side of each overlap, to that with ours
    their_form: dict[str, Any]  # saves the former


class _Edit(NamedTuple):
    """Replaces the lines from `start` up to `end`."""

    start: int
    end: int
    lines: tuple[str, ...]
    item: str | None  # the indented dash, if it begins at an item of a list


def merge_form(
    request: HttpRequest,
    base: Mapping[str, str],
    ours: Mapping[str, Any],
    theirs: Mapping[str, Any],
    authors: Iterable[Actor],
) -> tuple[dict[str, Any], EditConflict | None]:
    """The form's data on top of their version, and what overlaps, where the data has our side.

    `base` is the fields as the form first showed them. `theirs` also gives the current `version`.
    """
    names = " and ".join(dict.fromkeys(map(str, authors))) or "Someone"
    with_ours, with_theirs = dict(theirs), dict(theirs)
    for name, original in base.items():
        with_ours[name], with_theirs[name] = _merge_field(name, original, ours[name], theirs[name])
    overlaps = [
        Change(name, with_theirs[name], with_ours[name])
        for name in base
        if with_ours[name] != with_theirs[name]
    ]
    if overlaps:
        return with_ours, EditConflict(names, overlaps, with_theirs)
    messages.info(request, f"Your edit was merged with what {names} changed meanwhile.")
    return with_ours, None


def _merge_field(name: str, base: str, ours: str, theirs: str) -> tuple[str, str]:
    if ours in (base, theirs):
        return theirs, theirs
    if theirs == base:
        return ours, ours
    if name in _LIST_FIELDS and isinstance(as_list(ours), list):
        before, our_items, their_items = (list(map(str, as_list(text))) for text in (base, ours, theirs))
        removed = set(before) - (set(our_items) & set(their_items))
        merged = as_text([item for item in dict.fromkeys(their_items + our_items) if item not in removed])
        return merged, merged
    return merge_lines(base, ours, theirs)


def merge_lines(base: str, ours: str, theirs: str) -> tuple[str, str]:
    """Both sides' edits, twice: with ours wherever they overlap, and with theirs."""
    lines = base.split("\n")
    our_edits, their_edits = _edits(lines, ours.split("\n")), _edits(lines, theirs.split("\n"))
    return _applied(lines, their_edits, our_edits, their_edits), _applied(
        lines, our_edits, their_edits, their_edits
    )


def _edits(before: list[str], after: list[str]) -> list[_Edit]:
    if max(len(before), len(after)) > _MAX_COMPARED:
        return [_Edit(0, len(before), tuple(after), None)]
    edits = []
    for operation, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if operation != "equal":
            item = _LIST_ITEM.match(before[start] if operation == "delete" else after[new_start])
            edits.append(_Edit(start, end, tuple(after[new_start:new_end]), item[0] if item else None))
    return edits


def _overlap(one: _Edit, other: _Edit) -> bool:
    """Edits that only touch overlap too, unless a new item of a list, such as a plan's node, parts them."""
    first, second = sorted([one, other], key=lambda edit: (edit.start, edit.end))
    if first.end != second.start:
        return first.end > second.start
    if first.start == second.end:  # two insertions in one place
        return first.item is None or first.item != second.item
    return second.item is None


def _applied(lines: list[str], yielding: list[_Edit], winning: list[_Edit], theirs: list[_Edit]) -> str:
    kept = [edit for edit in yielding if not any(edit == other or _overlap(edit, other) for other in winning)]
    merged = list(lines)
    # From the end, so that positions hold. Of two insertions in one place, theirs comes first.
    for edit in sorted(
        kept + winning, key=lambda edit: (edit.start, edit.end, edit not in theirs), reverse=True
    ):
        merged[edit.start : edit.end] = edit.lines
    return "\n".join(merged)
