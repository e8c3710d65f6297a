"""CLAUDE.md, AGENTS.md and the like: a memory for each section, anchored to that section."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from stoat_client.agent_files import INSTRUCTION_FILES
from stoat_client.errors import StoatError
from stoat_client.transfer import rules
from stoat_client.transfer.drafts import (
    Destination,
    Draft,
    Item,
    Skipped,
    import_key,
    read_markdown,
    title_and_body,
)
from stoat_client.transfer.notes import note_key
from stoat_client.transfer.sections import Section, says_something, sections_of

PLACES = [
    name
    for name in dict.fromkeys(name for names in INSTRUCTION_FILES.values() for name in names)
    if name != "CLAUDE.local.md"
]
NAMES = frozenset(Path(name).name.lower() for name in PLACES)

_COMMAND = re.compile(r"(?:always|avoid|do|don['’]t|keep|never|no|only|prefer|run|use)\s", re.IGNORECASE)
_LONGEST_TOPIC = 3  # words, in a heading that names a subject and lays down nothing


def read_instructions(
    path: Path, label: str, text: str, destination: Destination, folder: str
) -> Iterator[Item]:
    """`folder` is the one that they govern, or empty for the whole repository."""
    copies = _copies_in_other_files(path, destination, folder)
    for identity, item in _drafts(path, label, text, destination):
        if isinstance(item, Draft):
            item.first["arguments"]["applies_to"] = rules.everything_in(folder)
            item.first["page"] = note_key(path, destination)
            for copy in copies.get(identity, []):
                item.first.setdefault("other_keys", []).append(copy.first["key"])
                item.places += copy.places
            # A title such as CLAUDE.md must not depend on which of the files was imported last.
            titles = [draft.first["arguments"]["title"] for draft in (item, *copies.get(identity, []))]
            item.first["arguments"]["title"] = min(titles)
        yield item


def _drafts(path: Path, label: str, text: str, destination: Destination) -> Iterator[tuple[str, Item]]:
    """Each with what it says, by which its copy in another file is known."""
    checkout, relative = destination.checkout, destination.relative(path)
    seen: Counter[str] = Counter()
    for section in sections_of(path, text):
        source = f"{label}#{section.name}" if section.name else label
        name = section.name
        if not says_something(section.body):
            if not name or section.has_subsections:
                continue
            if not _is_a_rule(section.heading):
                yield "", Skipped(source, "the section is empty.")
                continue
            name, section = f"# {name}", section._replace(body=section.heading)
        seen[name] += 1
        arguments = title_and_body(_title(section, path), section.body)
        arguments |= {"kind": "convention", "repository": destination.repository}
        is_anchorable = checkout and checkout.repository and relative
        origin = (checkout.repository, relative, seen[name]) if checkout and is_anchorable else section.body
        key = import_key(destination.repository, name, origin)
        draft = Draft(source, {"key": key, "follows_source": True, "document": True, "arguments": arguments})
        draft.places = [[f"{relative}#{selector}" for selector in section.selectors]] if is_anchorable else []
        heading = "" if section.heading.lower() in NAMES else section.heading
        yield f"{heading}\n{' '.join(arguments['body'].split())}", draft


def _title(section: Section, path: Path) -> str:
    title = ": ".join(section.headings) or path.name
    return f"{title} ({section.part})" if section.part else title


def _is_a_rule(heading: str) -> bool:
    return bool(_COMMAND.match(heading)) or len(heading.split()) > _LONGEST_TOPIC


def _copies_in_other_files(path: Path, destination: Destination, folder: str) -> dict[str, list[Draft]]:
    """Teams keep the same text for several agents. It becomes one memory, anchored in each file."""
    copies = defaultdict(list)
    relative = destination.relative(path)
    if destination.checkout and relative:
        names = {destination.relative(destination.checkout.root / folder / name) for name in PLACES}
        for name in sorted(filter(None, names - {relative})):
            other = destination.checkout.root / name
            with suppress(StoatError, OSError):
                for identity, item in _drafts(other, name, read_markdown(other), destination):
                    if isinstance(item, Draft):
                        copies[identity].append(item)
    return {identity: drafts[: len(PLACES)] for identity, drafts in copies.items()}
