"""From a path to drafts, whatever kind of source it is."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from stoat_client.agent_files import RULE_FOLDERS, included_by, is_page
from stoat_client.errors import StoatError
from stoat_client.transfer import histories, instruction_files, nutcracker, rules
from stoat_client.transfer.anchoring import anchored
from stoat_client.transfer.drafts import Destination, Item, Skipped, read_markdown
from stoat_client.transfer.front_matter import split_front_matter
from stoat_client.transfer.notes import EXPORT_MARK, read_note

_HIDDEN_PLACES = dict.fromkeys(
    place for place in (*instruction_files.PLACES, *RULE_FOLDERS.values()) if place.startswith(".")
)
_AUTO_MEMORY_INDEX = "MEMORY.md"
_NO_NOTE = re.compile(r"change(?:log|s)|licen[cs]e|code[-_]of[-_]conduct", re.IGNORECASE)
_TEMPLATE = re.compile(r"(?:adr[-_]|\d+[-_])?template", re.IGNORECASE)


def read(path: Path, destination: Destination) -> Iterator[Item]:
    items = read_without_anchoring(path, destination)
    return anchored(items, destination.checkout) if destination.checkout else items


def read_without_anchoring(path: Path, destination: Destination) -> Iterator[Item]:
    if path.name == nutcracker.FOLDER:
        path /= "memory.db"
    if path.is_dir():
        return _Pages(path, destination).in_folder(path)
    if not path.is_file():
        raise StoatError(f"There is no file or folder {path}.")
    if is_page(path.name):
        return _Pages(path.parent, destination).in_file(path, path.name)
    with path.open("rb") as file:
        start = file.read(len(nutcracker.SQLITE_HEADER))
    if start == nutcracker.SQLITE_HEADER:
        return nutcracker.read_episodes(path, destination)
    if path.suffix.lower() in histories.SUFFIXES or start.startswith(b"{"):
        return histories.read_histories(path)
    raise StoatError(f"{path} is not Markdown, a folder of it, a Nutcracker memory.db or a .jsonl export.")


def _is_really_in(folder: Path, place: str) -> bool:
    """It exists, and not by way of a link."""
    return (folder / place).exists() and (folder / place).resolve() == folder.resolve() / place


class _Pages:
    """Reads each file once, however many others include it."""

    def __init__(self, top: Path, destination: Destination) -> None:
        self._top, self._destination = top, destination
        self._read: set[Path] = set()
        checkout = destination.checkout
        self._root = checkout.root if checkout and destination.relative(top) else top
        # These are instructions whichever way they are reached, or they would arrive in two forms.
        self._included = set(
            included_by((self._root / name for name in instruction_files.PLACES), self._root)
        )

    def in_folder(self, folder: Path) -> Iterator[Item]:
        unreadable: list[OSError] = []
        for parent, folders, files in os.walk(folder, onerror=unreadable.append):
            folders[:] = sorted(
                name for name in folders if not name.startswith(".") and name != "node_modules"
            )
            linked = [name for name in folders if Path(parent, name).is_symlink()]
            names = [name for name in sorted([*files, *linked]) if not name.startswith(".")]
            hidden = [place for place in _HIDDEN_PLACES if _is_really_in(Path(parent), place)]
            for path in (Path(parent, name) for name in (*names, *hidden)):
                label = path.relative_to(self._top).as_posix()
                if path.is_symlink():
                    yield Skipped(label, "it is a link. Import what it leads to by its own path.")
                elif path.is_dir():
                    yield from self.in_folder(path)
                elif not is_page(path.name):
                    yield Skipped(label, "it is not Markdown.")
                else:
                    yield from self.in_file(path, label, left_out=_why_left_out(path))
        yield from (Skipped(str(error.filename), f"{error.strerror}.") for error in unreadable)

    def in_file(
        self, path: Path, label: str, left_out: str = "", governs: str | None = None
    ) -> Iterator[Item]:
        """`governs` is the folder of the instruction file that includes this one."""
        if path.resolve() in self._read:
            return
        self._read.add(path.resolve())
        try:
            text = read_markdown(path)
            if split_front_matter(text)[0].text(EXPORT_MARK):  # named for its slug, which may be anything
                yield from read_note(path, label, text, self._destination)
            elif left_out:
                yield Skipped(label, left_out)
            elif path.name.lower() in instruction_files.NAMES and governs is None:
                yield from self._with_includes(path, label, text)
            elif governs is not None or path.resolve() in self._included:
                yield from instruction_files.read_instructions(
                    path, label, text, self._destination, governs or ""
                )
            else:
                yield from read_note(path, label, text, self._destination)
        except StoatError as problem:
            yield Skipped(label, str(problem))
        except OSError as problem:
            yield Skipped(label, f"{problem.strerror}.")

    def _with_includes(self, path: Path, label: str, text: str) -> Iterator[Item]:
        folder = rules.governed_folder(self._destination.relative(path))
        yield from instruction_files.read_instructions(path, label, text, self._destination, folder)
        for included in included_by([path], self._root):
            name = included.relative_to(self._root.resolve()).as_posix()
            governs = "" if included in self._included else folder
            yield from self.in_file(included, name, _why_left_out(included), governs)


def _why_left_out(path: Path) -> str:
    if path.name == _AUTO_MEMORY_INDEX:
        return "it is the folder's index."
    personal_memory = path.name.startswith(("user_", "user-")) and path.with_name(_AUTO_MEMORY_INDEX).exists()
    if personal_memory or path.name.lower() == "claude.local.md":
        return "it is a personal note."
    if _NO_NOTE.fullmatch(path.stem):
        return "it is a changelog or boilerplate. Import it by its own path if you want it."
    return "it is a template." if _TEMPLATE.fullmatch(path.stem) else ""
