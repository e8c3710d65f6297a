"""From a path to drafts, whatever kind of source it is."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from stoat_client.errors import StoatError
from stoat_client.transfer import histories, instruction_files, nutcracker
from stoat_client.transfer.drafts import Destination, Item, Skipped, read_markdown
from stoat_client.transfer.front_matter import split_front_matter
from stoat_client.transfer.notes import EXPORT_MARK, read_note

_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdc", ".mdx")
_AUTO_MEMORY_INDEX = "MEMORY.md"
_TEMPLATE = re.compile(r"(?:adr[-_]|\d+[-_])?template", re.IGNORECASE)


def read(path: Path, destination: Destination) -> Iterator[Item]:
    if path.name == nutcracker.FOLDER:
        path /= "memory.db"
    if path.is_dir():
        return _read_folder(path, destination)
    if not path.is_file():
        raise StoatError(f"There is no file or folder {path}.")
    if path.suffix.lower() in _MARKDOWN_SUFFIXES:
        return _read_file(path, path.name, destination)
    with path.open("rb") as file:
        start = file.read(len(nutcracker.SQLITE_HEADER))
    if start == nutcracker.SQLITE_HEADER:
        return nutcracker.read_episodes(path, destination)
    if path.suffix.lower() in histories.SUFFIXES or start.startswith(b"{"):
        return histories.read_histories(path)
    raise StoatError(f"{path} is not Markdown, a folder of it, a Nutcracker memory.db or a .jsonl export.")


def _read_folder(folder: Path, destination: Destination) -> Iterator[Item]:
    unreadable: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        linked = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in sorted([*files, *linked]) if not name.startswith(".")):
            label = path.relative_to(folder).as_posix()
            if path.is_symlink():
                yield Skipped(label, "it is a link. Import what it leads to by its own path.")
            elif path.suffix.lower() not in _MARKDOWN_SUFFIXES:
                yield Skipped(label, "it is not Markdown.")
            else:
                yield from _read_file(path, label, destination, left_out=_why_left_out(path))
    yield from (Skipped(str(error.filename), f"{error.strerror}.") for error in unreadable)


def _why_left_out(path: Path) -> str:
    if path.name == _AUTO_MEMORY_INDEX:
        return "it is the folder's index."
    personal_memory = path.name.startswith(("user_", "user-")) and path.with_name(_AUTO_MEMORY_INDEX).exists()
    if personal_memory or path.name.lower() == "claude.local.md":
        return "it is a personal note."
    return "it is a template." if _TEMPLATE.fullmatch(path.stem) else ""


def _read_file(path: Path, label: str, destination: Destination, left_out: str = "") -> Iterator[Item]:
    try:
        text = read_markdown(path)
        keys, rest = split_front_matter(text)
        named_for_its_slug = bool(keys.text(EXPORT_MARK))
        if left_out and not named_for_its_slug:
            yield Skipped(label, left_out)
        elif path.name.lower() in instruction_files.NAMES and not named_for_its_slug:
            yield from instruction_files.read_instructions(path, label, text, destination)
        else:
            yield read_note(path, label, keys, rest, destination)
    except StoatError as problem:
        yield Skipped(label, str(problem))
    except OSError as problem:
        yield Skipped(label, f"{problem.strerror}.")
