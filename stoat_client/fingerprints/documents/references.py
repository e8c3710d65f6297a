"""Versions that a TOML file states once and refers to: in a Gradle catalog, or a Cargo workspace."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from stoat_client.fingerprints.documents.pins import Elsewhere, Pin
from stoat_client.fingerprints.documents.values import Keys, Value, mapping
from stoat_client.fingerprints.outlines import merge_spans
from stoat_client.fingerprints.parts import Part

Reference = tuple[tuple[str, ...], Value]  # the keys of a value, and the value that it stands for

CATALOG_TABLES = ("libraries", "plugins", "bundles")
CARGO_TABLES = ("dependencies", "dev-dependencies", "build-dependencies", "target")
_MAX_QUOTABLE = 1000


class ResolvedKeys(Keys):
    """Keys in `tables` get a method of their own, so an older baseline is hashed again to be judged."""

    def __init__(self, document: Value, tables: tuple[str, ...]) -> None:
        super().__init__("toml.1", [document])
        self._tables = tables

    def find(self, selector: str) -> Part | None:
        part, table = super().find(selector), re.search(r"[\w-]+", selector)
        if part and table and table[0] in self._tables:
            return replace(part, fingerprint=part.fingerprint.replace(":", "@resolved:", 1))
        return part


def resolve_catalog(document: Value) -> None:
    versions = _by_alias(document, "versions")
    references = [
        ((*keys, "version"), versions[name])
        for table in ("libraries", "plugins")
        for keys, entry in document.at(table, "*")
        for _, reference in entry.at("version", "ref")
        if (name := alias(reference.text or "")) in versions
    ]
    _resolve(document, references)
    libraries = _by_alias(document, "libraries")
    members = ((keys, alias(member.text or "")) for keys, member in document.at("bundles", "*", "*"))
    _resolve(document, [(keys, libraries[name]) for keys, name in members if name in libraries])


def resolve_workspace(document: Value) -> None:
    shared = {keys[-1]: value for keys, value in document.at("workspace", "dependencies", "*")}
    inherited = [
        keys
        for table in CARGO_TABLES
        for keys, _ in document.at(table, *["*"] * (3 if table == "target" else 1), "workspace")
    ]
    _resolve(document, [(keys, shared[keys[-2]]) for keys in inherited if keys[-2] in shared])


def catalog_pins(document: Value) -> Iterator[Pin]:
    """Each library and plugin by its alias and its coordinates, and each entry as a script names it."""
    for table in ("versions", "bundles"):
        for keys, entry in document.at(table, "*"):
            yield Pin(f"libs.{table}.{keys[-1]}", f"{table} {entry.digest}", entry.spans)
    for table in ("libraries", "plugins"):
        for keys, entry in document.at(table, "*"):
            fields = {key: value.text or "" for key, value in entry.entries}
            written = (entry.text or "").split(":")[: 2 if table == "libraries" else 1]
            module = ":".join(written) or fields.get("module") or fields.get("id")
            module = module or f"{fields.get('group')}:{fields.get('name')}"
            has_version = "version" in fields or (entry.text or module) != module
            elsewhere = None if has_version else Elsewhere("the entry of its platform (BOM)")
            accessor = f"libs.plugins.{keys[-1]}" if table == "plugins" else f"libs.{keys[-1]}"
            for name in (keys[-1], module, accessor):
                yield Pin(name, f"{table} {entry.digest}", entry.spans, elsewhere)


def alias(name: str) -> str:
    """Gradle reads the three separators alike."""
    return re.sub(r"[-_]", ".", name)


def _by_alias(document: Value, table: str) -> dict[str, Value]:
    return {alias(keys[-1]): value for keys, value in document.at(table, "*")}


def _resolve(document: Value, references: Iterable[Reference]) -> None:
    """Gives each reference the hash and lines of what it stands for, and hashes the tables above it again."""
    entries: dict[Value, dict[str, Value]] = {}
    depths: dict[Value, int] = {}
    for keys, meant in references:
        value, spans = document, merge_spans(meant.spans)
        for depth, key in enumerate(keys):
            if value not in entries:
                entries[value], depths[value] = dict(value.entries), depth
            value = entries[value][key]
            value.spans += spans
        leaf = dict(value.entries).get("ref", value)
        value.digest = leaf.digest = meant.digest
        leaf.spans += spans
        leaf.written += f" {_written(meant)}"  # so that a quotation can name the version
    for table in sorted(depths, key=lambda table: -depths[table]):
        table.digest = mapping(table.entries).digest


def _written(value: Value) -> str:
    return " ".join([value.written, *(_written(inner) for _, inner in value.entries)])[:_MAX_QUOTABLE]
