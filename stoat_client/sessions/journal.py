"""A short log of what happened in a session. Hooks append a line each, so concurrent ones need no lock."""

import json
import re
import time
from contextlib import suppress
from typing import Literal, NamedTuple

from stoat_client.home import home, write_private
from stoat_client.sessions.folders import session_folder

KEPT_SECONDS = 24 * 3600
MAX_BYTES = 64_000
_MAX_STEMS = 150
_COMMON_STEMS = """the and for that this with not are was has have from but you your our its when then than
    all any can use error fail faile alway never remem pleas shoul must here there"""

Kind = Literal["prompt", "rule", "edited", "failed", "passed", "matched", "recorded"]


class Entry(NamedTuple):
    kind: Kind
    time: float
    text: str = ""  # a scrubbed sentence or error, a path, or a record's word stems
    command: str = ""  # a digest, as is `options`
    options: str = ""


class Journal:
    def __init__(self, session: str) -> None:
        self._file = home() / "journals" / session_folder(session).name

    @classmethod
    def of_records(cls) -> "Journal":
        """One for the machine, since most agents give their tools and their hooks different session ids."""
        return cls("\nrecords")

    def add(self, kind: Kind, text: str = "", command: str = "", options: str = "") -> None:
        line = json.dumps(Entry(kind, time.time(), text, command, options))
        with suppress(OSError):  # a sandbox may have no writable home
            if not self._file.exists() or self._file.stat().st_size > MAX_BYTES:
                self._keep_newer_half()
            with self._file.open("a", encoding="utf-8") as file:
                file.write(f"{line}\n")

    def entries(self) -> list[Entry]:
        entries = []
        with suppress(OSError):
            for line in self._file.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # cut short by a full disk
                    entries.append(Entry(*json.loads(line)))
        return [entry for entry in entries if entry.time > time.time() - KEPT_SECONDS]

    def delete(self) -> None:
        self._file.unlink(missing_ok=True)

    def _keep_newer_half(self) -> None:
        lines = [f"{json.dumps(entry)}\n" for entry in self.entries()]
        write_private(self._file, "".join(lines[len(lines) // 2 :]))


def delete_old_journals() -> None:
    for file in (home() / "journals").glob("*"):
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - KEPT_SECONDS:
                file.unlink()


def note_record(arguments: dict[str, object]) -> None:
    """Keeps the subject of a memory that was recorded or reworded, so that no hook asks for it."""
    if words := stems(f"{arguments.get('title', '')} {arguments.get('body', '')}"):
        Journal.of_records().add("recorded", " ".join(sorted(words[:_MAX_STEMS])))


def stems(text: str) -> list[str]:
    """The starts of its words, which are enough to tell whether two texts have one subject."""
    common = set(_COMMON_STEMS.split())
    starts = (word[:5] for word in re.findall(r"[^\W_]{3,}", text.casefold()))
    return [start for start in dict.fromkeys(starts) if start not in common]
