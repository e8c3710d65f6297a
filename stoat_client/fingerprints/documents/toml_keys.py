"""TOML. `tomllib` gives the values, and a scan for where statements begin and end gives their lines."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from functools import cache

from stoat_client.fingerprints.documents.pins import (
    WithPins,
    cargo_name,
    cargo_pins,
    python_name,
    python_pins,
)
from stoat_client.fingerprints.documents.references import (
    CARGO_TABLES,
    CATALOG_TABLES,
    ResolvedKeys,
    alias,
    catalog_pins,
    resolve_catalog,
    resolve_workspace,
)
from stoat_client.fingerprints.documents.values import Keys, Value, mapping, scalar, sequence
from stoat_client.fingerprints.outlines import Outline, decoded, limit_depth
from stoat_client.fingerprints.parts import Span, Unreadable

_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?"""
_LONG_STRING = r'''"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}''' + r"""|'''(?:[^']|'(?!''))*+'{0,5}"""
_TOKEN = re.compile(rf"#[^\n]*|{_LONG_STRING}|{_STRING}|[\w-]+|[^ \t]", re.DOTALL)


def read(path: str, text: bytes) -> Outline:
    statements = list(_statements(decoded(text)))  # first, as it refuses the nesting that tomllib is slow on
    try:
        document = _value(tomllib.loads(decoded(text)), 0)
    except (ValueError, RecursionError) as problem:
        raise Unreadable(f"it is not valid TOML: {problem}") from None
    _assign_spans(document, statements)
    keys = Keys("toml.1", [document])
    match posixpath.basename(path):
        case "pyproject.toml":
            return WithPins(keys, python_pins(document), python_name)
        case "Cargo.toml":
            pins = list(cargo_pins(document))  # a pin already holds the workspace's entry
            resolve_workspace(document)
            return WithPins(ResolvedKeys(document, CARGO_TABLES), pins, cargo_name)
        case name if name.endswith("versions.toml"):
            resolve_catalog(document)
            return WithPins(ResolvedKeys(document, CATALOG_TABLES), catalog_pins(document), alias)
    return keys


def _value(data: object, depth: int) -> Value:
    limit_depth(depth)
    if isinstance(data, dict):
        return mapping([(key, _value(item, depth + 1)) for key, item in data.items()])
    if isinstance(data, list):
        return sequence([_value(item, depth + 1) for item in data])
    return scalar("string" if isinstance(data, str) else type(data).__name__, str(data))


def _statements(text: str) -> Iterator[tuple[list[str], Span]]:
    """The tokens and lines of each table header and each `key = value`."""
    tokens: list[str] = []
    line = first = 1
    depth = dots = 0
    for token in _TOKEN.findall(text + "\n"):
        if token == "\n" and not depth:
            if tokens:
                yield tokens, (first, line)
            tokens, first = [], line + 1
        elif not token.startswith("#"):
            tokens.append(token)
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        dots = 0 if token in ("=", ",", "\n") else dots + (token == ".")
        limit_depth(depth + dots)
        line += token.count("\n")


def _assign_spans(document: Value, statements: list[tuple[list[str], Span]]) -> None:
    entries = cache(lambda value: dict(value.entries))
    latest: dict[Value, int] = {}  # for each array of tables, the index of the one being filled
    table = [document]
    for tokens, span in statements:
        is_header = tokens[0] == "["
        path = [document] if is_header else [*table]
        keys = [
            token for token in (tokens if is_header else tokens[: tokens.index("=")]) if token not in "[.]"
        ]
        for count, key in enumerate(keys, 1):
            path.append(entries(path[-1])[tomllib.loads(f"key = {key}")["key"] if key[0] in "\"'" else key])
            if tokens[:2] == ["[", "["] and count == len(keys):
                latest[path[-1]] = latest.get(path[-1], -1) + 1
            if path[-1] in latest:
                path.append(path[-1].entries[latest[path[-1]]][1])
        for value in path:
            value.spans.append(span)
        if is_header:
            table = path
        else:
            _assign_inner_spans(path[-1], span)


def _assign_inner_spans(value: Value, span: Span) -> None:
    for _, inner in value.entries:
        inner.spans.append(span)
        _assign_inner_spans(inner, span)
