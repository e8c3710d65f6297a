"""Pins in go.mod: what it requires, replaces and excludes, and the `go` and `toolchain` versions."""

import re
from collections.abc import Iterator

from stoat_client.fingerprints.documents.pins import Pin, WithPins
from stoat_client.fingerprints.documents.values import Keys
from stoat_client.fingerprints.outlines import Outline, decoded

_WORD = re.compile(r'//.*|"[^"]*"|=>|[()]|(?:(?!//|=>)[^\s()])+')


def read(path: str, text: bytes) -> Outline:
    return WithPins(Keys("go-mod.1", []), _pins(decoded(text)))


def _pins(text: str) -> Iterator[Pin]:
    block: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        words = [word.strip('"') for word in _WORD.findall(line) if not word.startswith("//")]
        match block + words:
            case [verb, "("]:
                block = [verb]
            case [*_, ")"]:
                block = []
            case ["require" | "replace" | "exclude", package, *_]:
                yield Pin(package, " ".join(block + words), [(number, number)])
            case ["module" | "go" | "toolchain" as package, _]:
                yield Pin(package, " ".join(block + words), [(number, number)])
