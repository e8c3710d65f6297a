"""The form of a memory's slug, a plan's slug and a node's id."""

import re


def check_slug(text: str, example: str) -> str:
    """Returns `text`, or raises ValueError with `example` in its message."""
    if not re.fullmatch(r"[^\W_]+(?:[-_.][^\W_]+)*", text):
        raise ValueError(f"must be letters and digits joined by hyphens, such as {example}.")
    return text
