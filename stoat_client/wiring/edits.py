"""The interface of an edit to an agent's file, and helpers for its text."""

import re
from importlib.resources import files
from typing import Protocol


class UnusableFile(Exception):
    """The file cannot be edited safely. The message reads on from the file's name."""


class Edit(Protocol):
    """Stoat's part of one file. An absent file is empty text, and both directions are safe to repeat."""

    def added(self, text: str) -> str: ...

    def removed(self, text: str) -> str: ...


BOM = "\ufeff"
LINE_BREAK = r"(?>\r\n|\r|\n)"


def packaged_text(name: str) -> str:
    return files("stoat_client.wiring").joinpath("texts", name).read_text(encoding="utf-8")


def line_ending(text: str) -> str:
    first = re.search(LINE_BREAK, text)
    return first[0] if first else "\n"


def is_blank(text: str) -> bool:
    return not text.removeprefix(BOM).strip()
