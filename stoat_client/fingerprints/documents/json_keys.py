"""JSON, with the comments and trailing commas of tsconfig.json. The `json` module gives no line numbers."""

import json
import posixpath
import re
from collections.abc import Iterator

from stoat_client.fingerprints.documents.pins import WithPins, npm_pins
from stoat_client.fingerprints.documents.values import Keys, Value, mapping, scalar, sequence
from stoat_client.fingerprints.outlines import Outline, decoded, limit_depth
from stoat_common.anchors.records import Unreadable

_TOKEN = re.compile(r'(\s+|//[^\n]*|/\*.*?(?:\*/|\Z))|"(?:[^"\\\n]|\\.)*+"|[\w.+-]+|.', re.DOTALL)
_LITERAL = re.compile(r"true|false|null|NaN|-?Infinity|-?\d+(\.\d+)?([eE][+-]?\d+)?")
_STRINGS = json.JSONDecoder(strict=False)


def read(path: str, text: bytes) -> Outline:
    is_npm = posixpath.basename(path) == "package.json"
    # Node tries the conditions under these keys in order. Elsewhere JSON gives order no meaning.
    document = _Reader(decoded(text), ("exports", "imports", "typesVersions") if is_npm else ()).document()
    keys = Keys("json.1", [document])
    return WithPins(keys, npm_pins(document)) if is_npm else keys


class _Reader:
    def __init__(self, text: str, ordered_keys: tuple[str, ...]) -> None:
        self._ordered_keys = ordered_keys
        self._tokens = _tokens(text)
        self._token, self._line = next(self._tokens)
        self._last_line = self._line

    def document(self) -> Value:
        value = self._value(self._line, 0, ordered=False)
        self._expect("")
        return value

    def _value(self, first_line: int, depth: int, ordered: bool) -> Value:
        limit_depth(depth)
        if self._token == "{":
            entries = []
            for line in self._items("}"):
                key = self._string()
                self._expect(":")
                entries.append((key, self._value(line, depth + 1, ordered or key in self._ordered_keys)))
            value = mapping(entries, ordered=ordered)
        elif self._token == "[":
            value = sequence([self._value(line, depth + 1, ordered) for line in self._items("]")])
        elif _LITERAL.fullmatch(self._token):
            value = scalar("literal", self._take().lower())
        else:
            value = scalar("string", self._string())
        value.spans.append((first_line, self._last_line))
        return value

    def _items(self, closer: str) -> Iterator[int]:
        """Stops at the start of each item, giving its line."""
        self._take()
        while self._token != closer:
            yield self._line
            if self._token != closer:
                self._expect(",")
        self._take()

    def _string(self) -> str:
        try:
            text = _STRINGS.decode(self._token if self._token[:1] == '"' else "")
        except ValueError:
            raise self._fault() from None
        self._take()
        return str(text)

    def _expect(self, token: str) -> None:
        if self._token != token:
            raise self._fault()
        self._take()

    def _take(self) -> str:
        taken, self._last_line = self._token, self._line
        self._token, self._line = next(self._tokens, ("", self._line))
        return taken

    def _fault(self) -> Unreadable:
        return Unreadable(f"it is not valid JSON at line {self._line}")


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for token in _TOKEN.finditer(text):
        if token[1]:
            line += token[1].count("\n")
        else:
            yield token[0], line
    yield "", line
