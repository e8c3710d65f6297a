"""CLAUDE.md, AGENTS.md and the like: a memory for each section, anchored to that section."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from stoat_client.anchors.baselines import hash_anchors
from stoat_client.errors import StoatError
from stoat_client.fingerprints import Source, Target, Unanchorable
from stoat_client.transfer.drafts import Destination, Draft, Item, Skipped, import_key, title_and_body
from stoat_client.transfer.front_matter import split_front_matter
from stoat_common.anchors.targets import line_selector

NAMES = frozenset({"claude.md", "agents.md", "agents.override.md", "gemini.md", "copilot-instructions.md"})

_OUR_BLOCK = re.compile(r"^<!-- stoat:begin\b.*?^<!-- stoat:end\b[^\n]*", re.MULTILINE | re.DOTALL)
_NOT_KNOWLEDGE = re.compile(r"<!--.*?(?:-->|\Z)|^@\S+$|^[-*_ ]+$", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"\A(?: {0,3}#{1,6}(?:[ \t].*)?|(?:.+\n)+? {0,3}(?:=+|-+)[ \t]*)(?:\n|\Z)")
_NESTING = " > "


class _Section(NamedTuple):
    name: str  # its own heading, after those above it; empty for the text before the first
    title: str
    body: str  # down to the next heading of any level
    selector: str


def read_instructions(path: Path, label: str, text: str, destination: Destination) -> Iterator[Item]:
    checkout, relative = destination.checkout, destination.relative(path)
    seen: Counter[str] = Counter()
    for section in _sections(path.name, _without_boilerplate(text)):
        source = f"{label}#{section.name}" if section.name else label
        if not _NOT_KNOWLEDGE.sub("", section.body).strip():
            if section.name and not Target(label, section.selector).lines:
                yield Skipped(source, "the section is empty.")
            continue
        seen[section.name] += 1
        arguments = title_and_body(section.title, section.body)
        origin: object = section.body
        if checkout and checkout.repository and relative:
            origin = (checkout.repository, relative, seen[section.name])
            try:
                arguments |= hash_anchors(checkout, [f"{relative}#{section.selector}"])
            except StoatError as problem:
                yield Skipped(source, str(problem))
                continue
        arguments |= {"kind": "convention", "repository": destination.repository}
        key = import_key(destination.repository, section.name, origin)
        yield Draft(source, {"key": key, "follows_source": True, "arguments": arguments})


def _without_boilerplate(text: str) -> str:
    """Front matter and Stoat's own policy are blanked and not cut out, so that lines keep their numbers."""
    _, rest = split_front_matter(text)
    rest = _OUR_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), rest)
    return "\n" * (text.count("\n") - rest.count("\n")) + rest


def _sections(file_name: str, text: str) -> Iterator[_Section]:
    source, lines = Source(file_name, text.encode()), text.split("\n")
    try:
        starts = sorted(
            (first, name) for name in source.outline.names() for first, _ in source.part(name).spans
        )
    except Unanchorable as problem:
        raise StoatError(str(problem)) from None
    names = Counter(name for _, name in starts)
    parents = {name.rpartition(_NESTING)[0] for name in names}
    headings = Counter(name.rpartition(_NESTING)[2] for name in names)
    # A document's one top heading is its title, and says nothing about a section.
    titled = len({name.partition(_NESTING)[0] for name in names}) == 1
    for (first, name), (following, _) in pairwise([(1, ""), *starts, (len(lines) + 1, "")]):
        own = "\n".join(lines[first - 1 : following - 1]).rstrip()
        *above, heading = name.split(_NESTING)
        if name and names[name] == 1 and name not in parents:
            selector = heading if headings[heading] == 1 else name
        else:  # its name would take in other sections, whose edits say nothing about this text
            selector = line_selector(first + len(own) - len(own.lstrip("\n")), first + own.count("\n"))
        title = ": ".join([*above[titled:], heading]) or file_name
        yield _Section(name, title, _HEADING.sub("", own, count=1) if name else own, selector)
