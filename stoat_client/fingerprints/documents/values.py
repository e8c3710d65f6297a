"""JSON, TOML and YAML as one kind of tree, and the keys in it."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from stoat_client.fingerprints.outlines import Outline, merge_spans
from stoat_client.fingerprints.parts import Part, Span
from stoat_common.anchors.digests import digest, fingerprint

MAX_SUGGESTED = 20_000
_COMMENT_LINE = re.compile(r"^[ \t]*#.*\n", re.MULTILINE)  # in a script such as a CI step


@dataclass(eq=False)
class Value:
    """Each value is hashed once, from its entries' hashes, so a YAML alias costs nothing however large."""

    digest: str
    entries: list[tuple[str, "Value"]] = field(default_factory=list, repr=False)  # a list's keys are "0", "1"
    text: str | None = None  # of a string
    spans: list[Span] = field(default_factory=list)
    merged: list["Value"] = field(default_factory=list, repr=False)  # by YAML's `<<`
    written: str = ""  # of any scalar

    def at(self, *keys: str) -> Iterator[tuple[tuple[str, ...], "Value"]]:
        """The values under a path of keys, each with its own path. `*` is any key."""
        if not keys:
            yield (), self
            return
        for key, value in self.entries:
            if keys[0] in ("*", key):
                yield from (((key, *path), found) for path, found in value.at(*keys[1:]))


def scalar(kind: str, text: str) -> Value:
    written = text.lower() if kind == "bool" else text
    return Value(digest(f"{kind} {text}"), text=text if kind == "string" else None, written=written)


def sequence(items: list[Value], tag: str = "") -> Value:
    entries = [(str(index), item) for index, item in enumerate(items)]
    return Value(digest(f"list {tag} " + "".join(item.digest for item in items)), entries)


def mapping(entries: list[tuple[str, Value]], tag: str = "", *, ordered: bool = False) -> Value:
    in_order = entries if ordered else sorted(entries, key=lambda entry: entry[0])
    return Value(digest(f"map {tag} {[(key, value.digest) for key, value in in_order]}"), entries)


class Keys(Outline):
    noun = "key"

    def __init__(self, scheme: str, documents: list[Value]) -> None:
        self._scheme, self._documents = scheme, documents

    def names(self) -> Iterable[str]:
        return dict.fromkeys(islice(self._paths(), MAX_SUGGESTED))

    def find(self, selector: str) -> Part | None:
        """Where dots allow several readings, or several documents have the key, all of them count."""
        matches = self._selected(selector)
        if not matches:
            return None
        content = ascii([self._scheme, *((keys, value.digest) for keys, value in matches)])
        spans = merge_spans(span for _, value in matches for span in value.spans)
        return Part(selector, fingerprint(self._scheme, content), spans)

    def quotable(self, part: Part) -> list[str]:
        """From the value, since its lines may hold other keys, or only an alias."""
        selected = self._selected(part.name) if part.name else []
        return [" ".join(_words(keys[-1], value)) for keys, value in selected]

    def _selected(self, selector: str) -> list[tuple[tuple[str, ...], Value]]:
        path = re.sub(r"""\[(\d+|"[^"]*"|'[^']*')\]""", r".\1", selector).removeprefix(".")
        return self._matches(selector) or self._matches(path)

    def _matches(self, selector: str) -> list[tuple[tuple[str, ...], Value]]:
        found = []
        pending = deque((document, f"{selector}.", tuple[str, ...]()) for document in self._documents)
        seen: set[tuple[Value, str]] = set()
        while pending:
            value, rest, keys = pending.popleft()
            if not rest:
                found.append((keys, value))
            elif (value, rest) not in seen:
                seen.add((value, rest))
                for key, inner in sorted(_own_and_merged(value), key=lambda entry: entry[0]):
                    spellings = filter(rest.startswith, (f"{key}.", f'"{key}".', f"'{key}'."))
                    pending += ((inner, rest.removeprefix(spelling), (*keys, key)) for spelling in spellings)
        return found

    def _paths(self) -> Iterator[str]:
        pending = deque(("", document) for document in self._documents)
        while pending:
            prefix, value = pending.popleft()
            for key, inner in value.entries:
                yield prefix + key
                pending.append((f"{prefix}{key}.", inner))


def _words(key: str, value: Value) -> Iterator[str]:
    """Keys and scalars in order. A list's indexes are left out, and an alias is expanded only once."""
    pending, seen = [("" if key.isdigit() else key, value)], set()
    while pending:
        key, value = pending.pop()
        yield from (key, _COMMENT_LINE.sub("", value.written))
        if id(value.entries) not in seen:
            seen.add(id(value.entries))
            entries = enumerate(_own_and_merged(value))
            pending += reversed(
                [("" if name == str(index) else name, inner) for index, (name, inner) in entries]
            )


def _own_and_merged(value: Value) -> Iterator[tuple[str, Value]]:
    """A mapping's entries, then those that it merges in and does not override."""
    taken: set[str] = set()
    pending, seen = [value], set()
    while pending:
        if (current := pending.pop()) not in seen:
            seen.add(current)
            yield from (entry for entry in current.entries if entry[0] not in taken)
            taken.update(key for key, _ in current.entries)
            pending += reversed(current.merged)
