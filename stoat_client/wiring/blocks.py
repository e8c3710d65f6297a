"""Stoat's part of files that are not JSON: a block between two marks, or a whole file."""

import re
import tomllib
from dataclasses import dataclass
from typing import Any

from stoat_client.wiring.edits import BOM, LINE_BREAK, UnusableFile, is_blank, line_ending

BEGIN, END = "stoat:begin", "stoat:end"
_MARKER = re.compile(rf"(?:^|(?<=[{BOM}\r]))(?:<!--|#) ({BEGIN}|{END})\b[^\r\n]*", re.MULTILINE)
_OTHER_TABLE = re.compile(r"^\[(?!mcp_servers\.stoat[.\]])", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    content: str
    comment: str = "<!-- {} -->"

    def added(self, text: str) -> str:
        ending = line_ending(text)
        begin = self.comment.format(f"{BEGIN} (written by `stoat setup`; `--remove` takes it out)")
        block = f"{begin}\n{self.content}{self.comment.format(END)}".replace("\n", ending)
        if span := _block_span(text):
            return text[: span[0]] + block + text[span[1] :]
        if is_blank(text):
            return text + block + ending
        # The file goes on ending as it did, with a line break or without.
        return text + ending + block + ending if text.endswith(ending) else text + ending * 2 + block

    def removed(self, text: str) -> str:
        if not (span := _block_span(text)):
            return text
        before, after = text[: span[0]], text[span[1] :]
        if not after:
            return re.sub(rf"{LINE_BREAK}{{1,2}}\Z", "", before)
        return re.sub(rf"({LINE_BREAK}){LINE_BREAK}\Z", r"\1", before) + re.sub(rf"\A{LINE_BREAK}", "", after)


def _block_span(text: str) -> tuple[int, int] | None:
    marks = list(_MARKER.finditer(text))
    if not marks:
        return None
    if [mark[1] for mark in marks] != [BEGIN, END]:
        raise UnusableFile(f"needs one {BEGIN} line and then one {END} line, or neither")
    return marks[0].start(), marks[1].end()


@dataclass(frozen=True)
class TomlServer:
    """The table `mcp_servers.stoat`. An edit that would change any other setting is refused."""

    block: Block
    former: str = ""  # the table that an earlier release wrote

    def added(self, text: str) -> str:
        servers = _parsed(text)["mcp_servers"]
        if "stoat" in servers:
            return self._upgraded(text, servers["stoat"])
        fault = "writes mcp_servers as an inline table. Give each server a [mcp_servers.NAME] table"
        return _checked_edit(text, self.block.added(text), fault)

    def removed(self, text: str) -> str:
        fault = f"has other settings in Stoat's block, or Stoat's after its {END} line. Move them"
        try:
            return _checked_edit(text, self.block.removed(text), fault)
        except UnusableFile:
            edited = _checked_edit(text, self.block.removed(_closed_early(text)), fault)
            if "stoat" in _parsed(edited)["mcp_servers"]:
                raise
            return edited

    def _upgraded(self, text: str, table: Any) -> str:
        """Only the table's own lines are replaced: Codex may have put others between the marks."""
        if not self.former or table != _parsed(self.former)["mcp_servers"]["stoat"]:
            return text
        however_spaced = r"\s+".join(map(re.escape, self.former.split()))
        current = self.block.content.strip().replace("\n", line_ending(text))
        return re.sub(however_spaced, lambda _: current, text)


def _closed_early(text: str) -> str:
    """Codex adds its tables above a file's last comment, and so within the block. This moves the end mark."""
    begin, end = _block_span(text) or (0, 0)
    if not (other := _OTHER_TABLE.search(text, begin, end)):
        return text
    mark = text.rindex("#", 0, text.rindex(END, begin, end))
    tables = text[other.start() : mark].rstrip()
    return text[: other.start()] + text[mark:end] + line_ending(text) + tables + text[end:]


def _parsed(text: str) -> dict[str, Any]:
    try:
        settings = tomllib.loads(text.removeprefix(BOM))
    except (ValueError, RecursionError) as error:
        raise UnusableFile(f"is not valid TOML: {error}") from None
    if not isinstance(settings.setdefault("mcp_servers", {}), dict):
        raise UnusableFile("has an mcp_servers that is not a table")
    return settings


def _other_settings(text: str) -> str:
    settings = _parsed(text)
    settings["mcp_servers"].pop("stoat", None)
    return repr((settings.pop("mcp_servers"), settings))  # as text, since nan equals nothing


def _checked_edit(text: str, edited: str, fault: str) -> str:
    others = _other_settings(text)
    try:
        if _other_settings(edited) == others:
            return edited
    except UnusableFile:
        pass
    raise UnusableFile(fault)


@dataclass(frozen=True)
class WholeFile:
    """A file that Stoat writes whole. It is replaced or removed only while it contains `signature`."""

    content: str
    signature: str = "Written by `stoat setup`"

    def added(self, text: str) -> str:
        ours = is_blank(text) or self.signature in text
        return self.content.replace("\n", line_ending(text)) if ours else text

    def removed(self, text: str) -> str:
        return "" if self.signature in text else text
