"""Recognises credentials in text, so that the server can refuse them and the client can keep them home."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from stoat_common.secrets.formats import is_documented_example, known_keys
from stoat_common.secrets.labels import labelled_values

# Lets a line through, unless it holds a key of a known format. As part of the text, it stays in the history
# under its author's name, and goes wherever the text goes.
NOT_A_SECRET = "stoat:not-a-secret"


class Secret(NamedTuple):
    start: int
    end: int
    line: int
    known_format: str | None = None


def find_secrets(text: str) -> Iterator[Secret]:
    line_starts = [0, *(newline.end() for newline in re.finditer("\n", text))]
    for kind, start, end in known_keys(text):
        yield Secret(start, end, bisect(line_starts, start), kind)
    marked = {bisect(line_starts, mark.start()) for mark in re.finditer(NOT_A_SECRET, text)}
    for start, end in labelled_values(text):
        line = bisect(line_starts, start)
        if line not in marked and not is_documented_example(text[start:end]):
            yield Secret(start, end, line)


def describe_secret(text: str, *, known_formats_only: bool = False) -> str | None:
    """Why the text is refused and what to do, without repeating the secret. None if it holds none."""
    if known_formats_only and not any(known_keys(text)):
        return None
    secret = next(find_secrets(text), None)
    if secret is None:
        return None
    way_round = "" if secret.known_format else f" If it is no secret, write {NOT_A_SECRET} on that line."
    return (
        f"line {secret.line} holds what looks like {secret.known_format or 'a password or key'}. "
        f"Say where the secret is kept instead; nothing was stored.{way_round}"
    )


def scrubbed(text: str) -> str:
    """`text` with a space in place of every secret."""
    kept, position = [], 0
    for secret in sorted(find_secrets(text), key=lambda secret: secret.start):
        kept.append(text[position : secret.start])
        position = max(position, secret.end)
    return " ".join([*kept, text[position:]])
