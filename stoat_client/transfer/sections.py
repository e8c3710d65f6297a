"""Splits a page at its headings, into pieces that can each be anchored."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from stoat_client.agent_files import MARKDOWN_SUFFIXES
from stoat_client.errors import StoatError
from stoat_client.fingerprints import Source, Unanchorable
from stoat_client.fingerprints.documents.markdown import POLICY_BLOCK
from stoat_client.transfer import restructured_text
from stoat_client.transfer.front_matter import split_front_matter
from stoat_common.anchors.targets import line_selector

LONG_PAGE = 4_000  # characters
MAX_BODY = 32_000

_NOT_KNOWLEDGE = re.compile(
    r"<!--(?s:.*?)(?:-->|\Z)|^@\S+$|^[-*_ ]+$"
    r"|^\.\. (?:toctree|include|contents|auto\w+)::.*(?:\n+[ \t]+.*)*",  # what Sphinx fills in
    re.MULTILINE,
)
_HEADING = re.compile(r"\A(?: {0,3}#{1,6}(?:[ \t].*)?|(?:.+\n)+? {0,3}(?:=+|-+)[ \t]*)(?:\n|\Z)")
_NESTING = " > "


class Section(NamedTuple):
    name: str  # its own heading, after those above it; empty for the text before the first
    headings: list[str]  # the same, without the page's title above them
    body: str  # down to the next heading of any level
    selectors: list[str]  # the ways to anchor it, the best first
    has_subsections: bool
    part: int = 0  # from 1, if it was too long for one memory

    @property
    def heading(self) -> str:
        return self.name.rpartition(_NESTING)[2]


def says_something(text: str) -> bool:
    return bool(_NOT_KNOWLEDGE.sub("", text).strip())


def without_policy(text: str) -> str:
    """Stoat's own policy is blanked and not cut out, so that lines keep their numbers."""
    return POLICY_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), text)


def sections_of(path: Path, text: str) -> Iterator[Section]:
    _, rest = split_front_matter(text)
    text = "\n" * (text.count("\n") - rest.count("\n")) + without_policy(rest)
    if path.suffix.lower() == restructured_text.SUFFIX:
        starts, text = list(_rst_starts(text)), restructured_text.with_markdown_headings(text)
    else:
        starts = _markdown_starts(text)
    lines = text.split("\n")
    names = Counter(name for _, name in starts)
    parents = {name.rpartition(_NESTING)[0] for name in names}
    headings = Counter(name.rpartition(_NESTING)[2] for name in names)
    # A document's one top heading is its title, and says nothing about a section.
    titled = len({name.partition(_NESTING)[0] for name in names}) == 1
    for (first, name), (following, _) in pairwise([(1, ""), *starts, (len(lines) + 1, "")]):
        own = "\n".join(lines[first - 1 : following - 1]).rstrip()
        *above, heading = name.split(_NESTING)
        selectors = [_lines_of(own, first)]
        # Any other name would take in other sections, whose edits say nothing about this text.
        if name and names[name] == 1 and name not in parents and path.suffix.lower() in MARKDOWN_SUFFIXES:
            selectors.insert(0, heading if headings[heading] == 1 else name)
        body = _HEADING.sub("", own, count=1) if name else own
        section = Section(name, [*above[titled:], heading] if name else [], body, selectors, name in parents)
        if len(body.strip("\n")) <= MAX_BODY:
            yield section
        else:
            yield from _parts(section, first + own.count("\n") - body.count("\n"))


def _markdown_starts(text: str) -> list[tuple[int, str]]:
    source = Source("page.md", text.encode())
    try:
        return sorted(
            (first, name) for name in source.outline.names() for first, _ in source.part(name).spans
        )
    except Unanchorable as problem:
        raise StoatError(str(problem)) from None


def _rst_starts(text: str) -> Iterator[tuple[int, str]]:
    above: list[str] = []
    for title in restructured_text.titles(text):
        above[title.level - 1 :] = [title.text]
        yield title.line, _NESTING.join(above)


def _parts(section: Section, line: int) -> Iterator[Section]:
    """Cut at the first blank line after each stretch that would make a long page."""
    pieces = re.findall(rf".{{{LONG_PAGE}}}.*?\n\n|.+", section.body, re.DOTALL)
    for number, piece in enumerate(pieces, 1):
        yield section._replace(body=piece, selectors=[_lines_of(piece.rstrip(), line)], part=number)
        line += piece.count("\n")


def _lines_of(text: str, first: int) -> str:
    return line_selector(first + len(text) - len(text.lstrip("\n")), first + text.count("\n"))
