"""The titles of a reStructuredText page, which have levels in the order that their styles first appear."""

import re
from collections.abc import Iterator
from typing import NamedTuple

SUFFIX = ".rst"

_TITLE = re.compile(
    r"""(?:\A|(?<=\n\n)|(?<=\A\n))(?P<over>([=*#~^+"'`_-])\2{2,}[ \t]*\n[ \t]*)?"""
    r"""(?P<text>\S.*)\n(?P<mark>[=*#~^+"'`_-])(?P=mark){2,}[ \t]*$""",
    re.MULTILINE,
)


class Title(NamedTuple):
    line: int
    level: int
    text: str


def titles(page: str) -> Iterator[Title]:
    styles: dict[tuple[str, bool], int] = {}
    line, position = 1, 0
    for title in _TITLE.finditer(page):
        line += page.count("\n", position, title.start())
        position = title.start()
        level = styles.setdefault((title["mark"], bool(title["over"])), len(styles) + 1)
        yield Title(line, level, title["text"].replace("``", "").strip())


def with_markdown_headings(page: str) -> str:
    """Every line keeps its number. The rest of the markup reads well enough as it is."""
    found = titles(page)

    def heading(match: re.Match[str]) -> str:
        title = next(found)
        return f"{'#' * min(title.level, 6)} {title.text}" + "\n" * match[0].count("\n")

    converted = _TITLE.sub(heading, page)
    return re.sub(r"^\.\. _[^:\n]+:[ \t]*$", "", converted, flags=re.MULTILINE)  # labels for links
