"""Follows a quotation that has left its symbol: into a helper, or to the symbol's new name and file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from stoat_client.fingerprints import quotations
from stoat_client.fingerprints.formats import has_symbols
from stoat_client.fingerprints.moves import Place, SourceAtBaseline
from stoat_client.fingerprints.parts import Part, Unanchorable
from stoat_client.fingerprints.sources import Source
from stoat_common.anchors.conditions import REDACTED
from stoat_common.anchors.records import Baseline

_LEAST_DISTINCTIVE = 6  # characters: a shorter quotation could be in other code by chance
_MAX_CALL_DEPTH, _MAX_TRIED, _MAX_PARSED = 3, 100, 5
_RENAME_SIMILARITY = 0.6
_WORD_OR_MEMBER = r"(?:(?<!\.)\.)?\w+"


def can_follow(baseline: Baseline) -> bool:
    verb, text = baseline.condition or ("", "")
    is_distinctive = len(text) >= _LEAST_DISTINCTIVE and REDACTED not in text
    return verb == "contains" and is_distinctive and bool(baseline.name) and has_symbols(baseline.path)


def new_holder(baseline: Baseline, old: Source, now: Source, name: str | None) -> Part | None:
    """The symbol of `now` that has gained the quotation. `name` is the anchored one's, unless it is gone."""
    # A value that is worked out from another is not that one, so a constant can only be renamed.
    is_value = old.outline.value_of(baseline.name)
    candidates = _reached_from(now, name) if name and not is_value else _renamings(baseline, old, now, old)
    for symbol in islice(candidates, _MAX_TRIED):
        if _holds(baseline, now, symbol) and not _holds(baseline, old, symbol):
            return now.outline.find(symbol)
    return None


def holder_elsewhere(
    baseline: Baseline, old: Source, files: Iterable[Source], before: SourceAtBaseline
) -> Place | None:
    """For a symbol that is gone: the one much like it that has brought the quotation to another file."""
    if baseline.twins:  # any of them could pass for it
        return None
    namesakes = {namesake.selector for namesake in baseline.namesakes}
    for file in islice((file for file in files if may_hold(baseline, file)), _MAX_PARSED):
        with suppress(Unanchorable):
            earlier = before(file.path)
            for symbol in _renamings(baseline, old, file, earlier):
                if symbol not in namesakes and _holds(baseline, file, symbol):
                    return Place(file, file.part(symbol))
    return None


def has_spread(baseline: Baseline, files: Iterable[Source], before: SourceAtBaseline) -> bool:
    """Whether one of the files has gained the quotation. That is a hint of a move, and no proof."""

    def is_in(file: Source | None) -> bool:
        condition = baseline.condition
        return bool(file and condition and quotations.holds(condition, file, file.part(), baseline.outside))

    for file in islice((file for file in files if may_hold(baseline, file)), _MAX_PARSED):
        with suppress(Unanchorable):
            if is_in(file) and not is_in(before(file.path)):
                return True
    return False


def may_hold(baseline: Baseline, file: Source) -> bool:
    """As far as can be told without parsing it."""
    return can_follow(baseline) and all(map(file.has_word, quoted_words(baseline)))


def quoted_words(baseline: Baseline) -> list[str]:
    """The longest first."""
    return sorted(
        re.findall(r"\w+", baseline.condition.text if baseline.condition else ""), key=len, reverse=True
    )


def _holds(baseline: Baseline, file: Source, symbol: str) -> bool:
    part = file.outline.find(symbol)
    return bool(
        part and baseline.condition and quotations.holds(baseline.condition, file, part, baseline.outside)
    )


def _reached_from(source: Source, start: str) -> Iterator[str]:
    """The functions and constants that a symbol names, then those that they name."""
    unreached = defaultdict(list)
    for name in filter(source.outline.is_usable, source.outline.names()):
        word = name.rpartition(".")[2].rstrip("?!")
        unreached[word].append(name)
        if "." in name:  # `other.save()` may be a method, but is not the file's own `save`
            unreached[f".{word}"].append(name)
    level = [start]
    for _ in range(_MAX_CALL_DEPTH):
        words = [word for name in level for word in _words(source, name, _WORD_OR_MEMBER)]
        level = [name for word in words for name in unreached.pop(word, [])]
        yield from level


def _renamings(baseline: Baseline, old: Source, now: Source, earlier: Source | None) -> Iterator[str]:
    """The new symbols that are much like the one that is gone, and keep the names that its memory uses."""
    was, known = Counter(_words(old, baseline.name)), set(earlier.outline.names() if earlier else ())
    for name in now.outline.names():
        if name not in known and baseline.keeps_mentioned(name):
            words = Counter(_words(now, name))
            if (was & words).total() >= _RENAME_SIMILARITY * max(was.total(), words.total()):
                yield name


def _words(source: Source, name: str, pattern: str = r"\w+") -> list[str]:
    part = source.outline.find(name)
    readings = (source.outline.quotable(part) or [source.excerpt(part)]) if part else [""]
    return re.findall(pattern, readings[0])
