"""Repository names that may be one repository, before and after a rename or a move."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from stoat_common.remotes import without_host

_ALIKE = 0.8
_MOST = 3


def lookalikes(name: str, known: Iterable[str]) -> list[str]:
    """The few of `known` that are much like `name`, the closest first."""
    alike = [other for other in known if _are_alike(name, other)]
    return sorted(alike, key=lambda other: -SequenceMatcher(None, name, other).ratio())[:_MOST]


def _are_alike(one: str, other: str) -> bool:
    owner, _, name = without_host(one).rpartition("/")
    other_owner, _, other_name = without_host(other).rpartition("/")
    if name == other_name or owner != other_owner:
        return name == other_name
    words, other_words = (set(re.split(r"[\W_]+", each)) for each in (name, other_name))
    if words <= other_words or other_words <= words:
        return True
    return SequenceMatcher(None, name, other_name).ratio() >= _ALIKE
