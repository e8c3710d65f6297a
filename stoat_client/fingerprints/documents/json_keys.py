"""Keys in JSON, which may have comments and trailing commas as tsconfig.json does."""

import posixpath
import re
from bisect import bisect

from stoat_client import jsonc
from stoat_client.fingerprints.documents.pins import WithPins, composer_pins, npm_pins
from stoat_client.fingerprints.documents.values import Keys, Value, mapping, scalar, sequence
from stoat_client.fingerprints.outlines import Outline, decoded
from stoat_client.fingerprints.parts import Unreadable

_DIALECT = jsonc.Dialect.COMMENTS | jsonc.Dialect.TRAILING_COMMAS | jsonc.Dialect.LENIENT
# Node tries the conditions under these keys in order. Elsewhere JSON gives order no meaning.
_ORDERED_NPM_KEYS = ("exports", "imports", "typesVersions")


def read(path: str, text: bytes) -> Outline:
    is_npm = posixpath.basename(path) == "package.json"
    document = _document(decoded(text), _ORDERED_NPM_KEYS if is_npm else ())
    keys = Keys("json.1", [document])
    if posixpath.basename(path) == "composer.json":
        return WithPins(keys, composer_pins(document), str.lower)
    return WithPins(keys, npm_pins(document)) if is_npm else keys


def _document(text: str, ordered_keys: tuple[str, ...]) -> Value:
    line_starts = [0, *(newline.end() for newline in re.finditer("\n", text))]

    def convert(node: jsonc.Node, ordered: bool) -> Value:
        ordered = ordered or node.key in ordered_keys
        if isinstance(node.value, dict):
            entries = [(child.key or "", convert(child, ordered)) for child in node.children]
            value = mapping(entries, ordered=ordered)
        elif isinstance(node.value, list):
            value = sequence([convert(child, ordered) for child in node.children])
        elif isinstance(node.value, str):
            value = scalar("string", node.value)
        else:  # as written, since a float loses digits
            value = scalar("literal", text[node.opening : node.end].lower())
        value.spans.append((bisect(line_starts, node.start), bisect(line_starts, node.end - 1)))
        return value

    try:
        return convert(jsonc.parse(text, _DIALECT), ordered=False)
    except jsonc.InvalidJson as problem:
        raise Unreadable(f"it {problem}") from None
