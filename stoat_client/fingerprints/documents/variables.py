"""Pins in build scripts, where a version may come from a variable."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from stoat_client.fingerprints.documents.pins import Pin
from stoat_client.fingerprints.parts import Span, Unreadable
from stoat_common.anchors.digests import digest

_MAX_RELATED = 200


class Code(NamedTuple):
    terms: str  # a hash of its normal form, and of the blocks around it
    words: Sequence[str]  # any of which may be a variable
    span: Span


def pin_with_variables(package: str, code: Sequence[Code], assignments: Mapping[str, list[Code]]) -> Pin:
    """The code together with every assignment to the variables that it uses, directly or not."""
    pending, seen = list(code), set()
    for each in pending:
        if len(pending) > _MAX_RELATED:
            raise Unreadable(f"one of its values depends on more than {_MAX_RELATED} assignments")
        for word in each.words:
            if word not in seen:
                seen.add(word)
                pending += assignments.get(word, [])
    return Pin(package, digest("".join(each.terms for each in pending)), [each.span for each in pending])
