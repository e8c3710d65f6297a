"""The part of a body that matched."""

import re
from collections.abc import Iterator, Mapping

from memories.search.terms import Term, fold_in_place

_LEAD = 80  # characters kept before the first match, to start where its sentence does
_SENTENCE_START = re.compile(r"(?s:.*)(?:\n|[.!?。]\s)\s*|\S*\s+")
_REST_OF_WORD = re.compile(r"\w{0,40}")


def excerpt(body: str, idf: Mapping[Term, float], near: int, length: int) -> str:
    """Up to `length` characters where the query's rarest terms gather; with none, those at offset `near`."""
    if len(body) <= length:
        return body
    lead = min(_LEAD, length // 4)
    span = best_span(body, idf, length - lead)
    first, last = span or (near, near)
    start = 0 if last < length else max(first - lead, 0)
    if start and (opening := _SENTENCE_START.match(body, start, first)):
        start = opening.end()
    text = ("…" if start else "") + body[start:].lstrip()
    if len(text) <= length:
        return text
    cut = max(text.rfind(space, length - lead // 2, length) for space in " \n")
    return text[: cut if cut > 0 else length - 1].rstrip() + "…"


def best_span(text: str, idf: Mapping[Term, float], width: int) -> tuple[int, int] | None:
    """The first stretch of at most `width` characters with the highest total IDF, counting each word once."""
    worth = {term.root: value for term, value in idf.items() if term.role != "whole"}
    folded = fold_in_place(text)
    latest: dict[str, int] = {}
    best, span = 0.0, None
    for start, root in sorted((at, each) for each in worth for at in _occurrences(each, text, folded)):
        end = start + len(root)
        latest = {other: at for other, at in latest.items() if end - at <= width} | {root: start}
        total = sum(worth[other] for other in latest)
        if total > best + 1e-9:
            best, span = total, (min(latest.values()), end)
    return span and (span[0], _REST_OF_WORD.match(text, span[1]).end())  # type: ignore[union-attr]


def _occurrences(root: str, text: str, folded: str) -> Iterator[int]:
    """Where `root` starts a word or a hump. Searching for it is far quicker than reading every word."""
    at = -1
    while (at := folded.find(root, at + 1)) >= 0:
        before, after = folded[at - 1 : at], folded[at + len(root) : at + len(root) + 1]
        starts = not (before.isascii() and before.isalpha()) or text[at].isupper() or not root.isascii()
        if starts and (len(root) > 2 or not (after.isascii() and after.isalpha())):
            yield at
