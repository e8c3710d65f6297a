"""Pins in pip's requirements and constraints files."""

import re
from collections.abc import Iterator

from stoat_client.fingerprints.documents.pins import Pin, WithPins, python_name, requirement_pins
from stoat_client.fingerprints.documents.values import Keys
from stoat_client.fingerprints.outlines import Outline, decoded
from stoat_client.fingerprints.statements import continued_lines

_IGNORED = re.compile(r"(?<!\S)(#.*|--hash[= ]\S+)")
_EGG = re.compile(r"[#&]egg=([\w.-]+)")
_NAMED = re.compile(r"\w[\w.-]*+\s*+($|[\[(<>=!~;@]|--)")


def read(path: str, text: bytes) -> Outline:
    return WithPins(Keys("requirements.1", []), _pins(decoded(text)), python_name)


def _pins(text: str) -> Iterator[Pin]:
    # A backslash at the end of a comment continues nothing.
    for line, span in continued_lines(re.sub(r"(?m)^[ \t]*#.*", "", text)):
        requirement = _IGNORED.sub("", line.replace("\\\n", "")).strip()
        if _NAMED.match(requirement):
            yield from requirement_pins("", requirement, [span])
        elif egg := _EGG.search(requirement):
            yield Pin(egg[1], requirement, [span])
