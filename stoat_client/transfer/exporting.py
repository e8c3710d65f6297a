"""Writes a team's memories as Markdown files or as JSON Lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError
from stoat_client.output import warn
from stoat_client.transfer.front_matter import split_front_matter, with_front_matter
from stoat_client.transfer.histories import FORMAT_VERSION
from stoat_client.transfer.notes import EXPORT_MARK, RELATIONS
from stoat_common.anchors.digests import digest
from stoat_common.text import shortened

_PAGE_SECONDS = 120
_MARK = {EXPORT_MARK: FORMAT_VERSION}
_SHOWN_KEYS = "slug title kind scope repository plan tags applies_to anchors immutable archived"


class Export:
    """Iterates over a team's memories, each with its whole history, though that may span pages."""

    def __init__(self, server: Server, repository: str | None) -> None:
        self.server, self.repository = server, repository
        self.redacted_times: list[str] = []  # known once the last page has arrived

    def __iter__(self) -> Iterator[Json]:
        arguments: Json = {"repository": self.repository, "after_version": 0}
        begun: list[Json] = []
        while (page := self.server.call("export_memories", arguments, _PAGE_SECONDS))["memories"]:
            memories = page["memories"]
            begun += memories[0]["history"]
            memories[0]["history"] = begun
            arguments |= {"after": memories[-1]["slug"], "after_version": page["next_version"]}
            begun = memories.pop()["history"] if page["next_version"] else []
            yield from memories
        self.redacted_times = page.get("redacted_times", [])


def write_lines(path: Path, export: Export) -> int:
    """The file is replaced only once the whole export has arrived."""
    _refuse_to_overwrite_others(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft, count = path.with_name(f".{path.name}.partial"), 0
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            for memory in tqdm(export, "Exporting", disable=None, leave=False):
                json.dump(_MARK | memory, file, ensure_ascii=False)
                file.write("\n")
                count += 1
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return count


def write_markdown(folder: Path, export: Export) -> int:
    if folder.exists() and not folder.is_dir():
        raise StoatError(f"{folder} is a file, and Markdown is exported into a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    count = 0
    left_over = {path for path in folder.glob("*.md") if path.is_file() and _is_export(path)}
    for memory in tqdm(export, "Exporting", disable=None, leave=False):
        path = folder / Path(f"{memory['slug']}.md").name
        _refuse_to_overwrite_others(path)
        text = with_front_matter(_keys(memory), memory["body"].strip("\n"))
        path.write_text(_with_checksum(text), encoding="utf-8", newline="\n")
        left_over.discard(path)
        count += 1
    for path in [path for path in left_over if _is_redacted_and_unedited(path, export)]:
        path.unlink()
        left_over.remove(path)
    if left_over:  # they may be another team's or repository's, and this may be their only copy
        names = shortened(", ".join(sorted(path.name for path in left_over)), 500)
        warn(f"stoat: these are from an earlier export, and may hold what has since been redacted: {names}")
    return count


def _with_checksum(text: str) -> str:
    """Adds a last key to the front matter, by which a later export can tell that nobody edited the file."""
    checksum = digest(text.replace("\r", ""))  # git may change the line endings
    return text.replace("\n---\n", f"\nchecksum: {checksum}\n---\n", 1)


def _is_redacted_and_unedited(path: Path, export: Export) -> bool:
    """Redaction erases a memory's slug, so its file is recognised by when the memory was recorded."""
    text = path.read_bytes().decode(errors="replace").replace("\r", "")
    original = re.sub(r"^checksum: \w+\n", "", text, count=1, flags=re.MULTILINE)
    if path.is_symlink() or original == text or _with_checksum(original) != text:
        return False
    keys, _ = split_front_matter(text)
    in_this_export = export.repository in (None, keys.text("repository"))
    is_renamed = path.stem != keys.text("slug")
    return in_this_export and not is_renamed and keys.text("created") in export.redacted_times


def _keys(memory: Json) -> Json:
    recorded = memory["history"][0]
    links = {
        relation: [link["target"] for link in memory["links"] if link["relation"] == relation]
        for relation in RELATIONS
    }
    author = {name: value for name, value in recorded["author"].items() if value}
    keys = (
        _MARK
        | {name: memory.get(name) for name in _SHOWN_KEYS.split()}
        | links
        | {"author": author, "created": recorded["at"]}
    )
    return {name: value for name, value in keys.items() if value}


def _refuse_to_overwrite_others(path: Path) -> None:
    if path.is_symlink():
        raise StoatError(f"{path} is a link. Export to another place.")
    if path.exists() and path.stat().st_size and not _is_export(path):
        raise StoatError(f"{path} exists and is no export of Stoat's. Move it, or export to another place.")


def _is_export(path: Path) -> bool:
    with path.open("rb") as file:
        return EXPORT_MARK.encode() in file.read(40)
