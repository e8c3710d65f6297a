"""Follows a quotation that has left its symbol: into a helper, or because the symbol was renamed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from stoat_client.fingerprints import quotations
from stoat_client.fingerprints.formats import has_symbols
from stoat_client.fingerprints.parts import Part
from stoat_client.fingerprints.sources import Source
from stoat_common.anchors.conditions import REDACTED
from stoat_common.anchors.records import Baseline

_LEAST_DISTINCTIVE = 6  # characters: a shorter quotation could be in other code by chance
_MAX_CALL_DEPTH, _MAX_TRIED = 3, 100
_RENAME_SIMILARITY = 0.6


def can_follow(baseline: Baseline) -> bool:
    verb, text = baseline.condition or ("", "")
    is_distinctive = len(text) >= _LEAST_DISTINCTIVE and REDACTED not in text
    return verb == "contains" and is_distinctive and bool(baseline.name) and has_symbols(baseline.path)


def new_holder(baseline: Baseline, old: Source, now: Source, name: str | None) -> Part | None:
    """The symbol of `now` that has gained the quotation. `name` is the anchored one's, unless it is gone."""

    def holds(file: Source, symbol: str) -> bool:
        part = file.outline.find(symbol)
        return bool(part and baseline.condition and quotations.holds(baseline.condition, file, part))

    # A value that is worked out from another is not that one, so a constant can only be renamed.
    is_value = old.outline.value_of(baseline.name)
    candidates = _reached_from(now, name) if name and not is_value else _renamings(baseline, old, now)
    for symbol in islice(candidates, _MAX_TRIED):
        if holds(now, symbol) and not holds(old, symbol):
            return now.outline.find(symbol)
    return None


def _reached_from(source: Source, start: str) -> Iterator[str]:
    """The functions and constants that a symbol names, then those that they name."""
    unreached = defaultdict(list)
    for name in filter(source.outline.is_usable, source.outline.names()):
        unreached[name.rpartition(".")[2].rstrip("?!")].append(name)
    level = [start]
    for _ in range(_MAX_CALL_DEPTH):
        words = [word for name in level for word in _words(source, name)]
        level = [name for word in words for name in unreached.pop(word, [])]
        yield from level


def _renamings(baseline: Baseline, old: Source, now: Source) -> Iterator[str]:
    """The new symbols that are much like the one that is gone, and keep the names that its memory uses."""
    was, known = Counter(_words(old, baseline.name)), set(old.outline.names())
    for name in now.outline.names():
        if name not in known and set(baseline.mentioned) <= set(name.split(".")):
            words = Counter(_words(now, name))
            if (was & words).total() >= _RENAME_SIMILARITY * max(was.total(), words.total()):
                yield name


def _words(source: Source, name: str) -> list[str]:
    part = source.outline.find(name)
    return re.findall(r"\w+", source.outline.quotable(part)[0]) if part else []
