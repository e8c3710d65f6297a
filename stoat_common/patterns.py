"""A memory's `applies_to`: folders and gitignore-style patterns, from the top of a repository.

Each name in a path is matched with `fnmatch`, which does not backtrack. Libraries that turn a whole pattern
into one regular expression take minutes over `*a*a*a*a*a*b`.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

_MAX_ALTERNATIVES = 16
_BRACES = re.compile(r"\{([^{},]*(?:,[^{},]*)+)\}")
_ANY_FOLDERS = "**"


def check_pattern(pattern: str) -> str:
    """Returns the pattern as it is stored, or raises ValueError."""
    if "\\" in pattern:
        raise ValueError("must have / between folders, and no backslash. Write [*] for a literal *.")
    if ".." in pattern.split("/") or re.match(r"!?(~|[A-Za-z]:)/", pattern):
        raise ValueError("must be inside the repository, such as packages/web or *.test.ts.")
    if not pattern.strip("!/"):
        raise ValueError("must name a folder or a pattern. Leave applies_to empty for everywhere.")
    _alternatives(pattern)
    return pattern


def matches(patterns: Sequence[str], path: str) -> bool:
    """Whether they cover this file or folder. The last one that matches decides, and `!` excludes."""
    is_covered = False
    for pattern in patterns:
        if any(len(parts) in _progress(parts, path) for parts in _parsed(pattern)):
            is_covered = not pattern.startswith("!")
    return is_covered


def may_match_in(patterns: Sequence[str], folder: str) -> bool:
    """Whether they could cover some file in this folder."""
    is_possible = False
    for pattern in patterns:
        if not pattern.startswith("!"):
            is_possible |= any(_progress(parts, folder) for parts in _parsed(pattern))
        elif matches([pattern[1:]], folder):
            is_possible = False
    return is_possible


def names_folder(patterns: Sequence[str], folder: str) -> bool:
    """Whether one is about this folder in particular, as `web/**/*.ts` is about `web` and `*.ts` is not."""
    return (
        bool(_names(folder))
        and may_match_in(patterns, folder)
        and any(
            _progress(parts, folder) - ({0, 1} if parts[0] == _ANY_FOLDERS else {0})
            for pattern in patterns
            if not pattern.startswith("!")
            for parts in _parsed(pattern)
        )
    )


def _progress(parts: tuple[str, ...], path: str) -> set[int]:
    """Each number of the pattern's parts that the path can use up. What is in a matched folder matches."""

    def skipping_any_folders(counts: set[int]) -> set[int]:
        return counts | {count + 1 for count in counts if parts[count : count + 1] == (_ANY_FOLDERS,)}

    counts = skipping_any_folders({0})
    for name in _names(path):
        following = set()
        for count in counts:
            if count == len(parts) or parts[count] == _ANY_FOLDERS:
                following.add(count)
            elif name == parts[count] or fnmatchcase(name, parts[count]):  # a folder may be called [id]
                following.add(count + 1)
        counts = skipping_any_folders(following)
    return counts


def _names(path: str) -> list[str]:
    return [name for name in path.split("/") if name not in ("", ".")]


@lru_cache(maxsize=4096)
def _parsed(pattern: str) -> list[tuple[str, ...]]:
    """The parts of each alternative. With no slash before its end, a pattern matches at any depth."""
    parsed = []
    for text in _alternatives(pattern.removeprefix("!").replace("[^", "[!")):
        parts = [] if "/" in text.rstrip("/") else [_ANY_FOLDERS]
        for part in _names(text):
            if part != _ANY_FOLDERS or parts[-1:] != [_ANY_FOLDERS]:
                parts.append(part)
        parsed.append(tuple(parts or [_ANY_FOLDERS]))
    return parsed


def _alternatives(pattern: str) -> list[str]:
    """Spells out `*.{ts,tsx}`, which git does not know and agents' rule files use."""
    done: list[str] = []
    waiting = [pattern]
    while waiting:
        text = waiting.pop()
        if braces := _BRACES.search(text):
            waiting += [text[: braces.start()] + one + text[braces.end() :] for one in braces[1].split(",")]
        else:
            done.append(text)
        if len(done) + len(waiting) > _MAX_ALTERNATIVES:
            raise ValueError(f"has more than {_MAX_ALTERNATIVES} alternatives in braces. Split it.")
    return done
