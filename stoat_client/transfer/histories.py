"""Stoat's JSON Lines export: a memory a line, made again from its `history`."""

import json
from collections.abc import Iterator
from pathlib import Path

from stoat_client.connection import Json
from stoat_client.decoding import decode_text
from stoat_client.errors import StoatError
from stoat_client.transfer.drafts import Draft, Item, Skipped, import_key
from stoat_client.transfer.notes import EXPORT_MARK
from stoat_client.transfer.ordering import with_occurrences

SUFFIXES = (".jsonl", ".ndjson")
FORMAT_VERSION = 1


def read_histories(path: Path) -> Iterator[Item]:
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        if number == 1 and line.lstrip().startswith("["):
            raise StoatError(
                f"{path} is a JSON array. An export has one memory a line, as `jq -c '.[]'` writes."
            )
        label = f"line {number}"
        try:
            yield _draft(label, json.loads(line.rstrip()))
        except StoatError as problem:
            yield Skipped(label, str(problem))
        except json.JSONDecodeError as error:
            yield Skipped(label, f"it is not JSON: {error.msg}, at column {error.colno}.")
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
            yield Skipped(label, "it is not a memory as `stoat export` writes one.")


def _lines(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    try:
        with path.open(encoding=encoding) as text:
            yield from text
    except UnicodeError:
        decode_text(path.read_bytes(), str(path))  # refuses it, naming the line
        raise


def _draft(label: str, memory: Json) -> Draft:
    if int(memory[EXPORT_MARK]) > FORMAT_VERSION:
        raise StoatError("a newer Stoat wrote it. Upgrade this client.")
    first, *later = with_occurrences(memory["history"])
    if first["type"] != "MemoryRecorded":
        raise StoatError("its history does not start with MemoryRecorded.")
    for name in ("title", "body", "kind", "tags", "applies_to"):
        last = next(
            (step["arguments"][name] for step in reversed([first, *later]) if name in step["arguments"]), None
        )
        if memory.get(name, last) != last:
            raise StoatError(f"its {name} is not the last one in its history. Change both, or neither.")
    slug = memory["slug"].lower()
    first["arguments"]["slug"] = slug
    return Draft(f"{label} ({slug})", {**first, "key": import_key(slug, first.get("at"))}, later, [slug])
