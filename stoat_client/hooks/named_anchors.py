"""A prompt that names anchored code is about that code, whatever its other words are."""

import re
from typing import Any

from stoat_client.anchors import cache
from stoat_client.git import Checkout
from stoat_client.hooks.queries import scanned_part
from stoat_client.logins import Login
from stoat_common.anchors.targets import Target, parse_target

_WORD = re.compile(r"\w+")
_LAST_WORDS = re.compile(r"\b\w+(?=#|$)")  # of a path, and of a selector


def named_anchors(login: Login, checkout: Checkout, prompt: str) -> list[Target]:
    """Among those of the last sync, so the prompt itself need not be sent."""
    text = scanned_part(prompt)
    words = set(_WORD.findall(text))
    # A rough first pass, since there may be thousands.
    possible = [
        target
        for target in cache.anchored_targets(login, checkout)
        if not words.isdisjoint(_LAST_WORDS.findall(target))
    ]
    if not possible:
        return []
    from stoat_client.anchors.naming import named_among  # slow to import

    return named_among([parse_target(target) for target in possible], text)


def anchored_to(named: list[Target], memories: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """In the order of `named`."""
    by_target: dict[Target, list[dict[str, Any]]] = {target: [] for target in named}
    for memory in memories:
        for anchor in memory["anchors"]:
            by_target.get(parse_target(anchor["target"]), []).append(memory)
    return [memory for anchored in by_target.values() for memory in anchored]
