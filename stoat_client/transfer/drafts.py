"""The result of reading a file for import: drafts of memories, and skipped items."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from stoat_client.connection import Json
from stoat_client.decoding import decode_text
from stoat_client.errors import StoatError
from stoat_client.git import Checkout
from stoat_common.text import one_line, shortened

_MAX_FILE_BYTES = 5_000_000
_MAX_TITLE_LENGTH = 200


@dataclass
class Draft:
    """One memory as steps: how it was recorded, and what happened to it afterwards."""

    source: str  # for the report
    first: Json
    later: list[Json] = field(default_factory=list)
    names: Sequence[str] = ()  # what other drafts' links may call it
    # Where its text stands in the checkout. Each place has the anchors to try, the best first.
    places: list[list[str]] = field(default_factory=list)


class Skipped(NamedTuple):
    source: str
    reason: str


Item = Draft | Skipped


class Destination(NamedTuple):
    """Where memories go unless their file says otherwise, and the checkout that their anchors are in."""

    repository: str | None
    checkout: Checkout | None

    def relative(self, path: Path) -> str | None:
        """The file's name in the checkout, if it is in it."""
        if self.checkout is None:
            return None
        root, path = self.checkout.root.resolve(), path.resolve()
        return path.relative_to(root).as_posix() if path.is_relative_to(root) else None


def import_key(*identity: Any) -> str:
    """The same for the same source on any machine, so that a second import knows its memories."""
    return hashlib.sha256(ascii(identity).encode()).hexdigest()


def title_and_body(title: str, body: str) -> Json:
    """A title that is too long is cut, and kept whole in the body."""
    title, body = one_line(title), body.strip("\n").rstrip()
    if len(title) > _MAX_TITLE_LENGTH and title not in body:
        body = f"{title}\n\n{body}".rstrip()
    return {"title": shortened(title, _MAX_TITLE_LENGTH), "body": body or title}


def parse_time(text: str) -> str | None:
    """An ISO 8601 date or time, taken as UTC if it names no zone. None for any other spelling."""
    try:
        parsed = datetime.fromisoformat(text.strip().replace("/", "-"))
    except ValueError:
        return None
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).isoformat()


def read_markdown(path: Path) -> str:
    if not path.is_file():
        raise StoatError("it is not an ordinary file.")
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise StoatError(f"it is larger than {_MAX_FILE_BYTES // 1_000_000} MB.")
    text = decode_text(path.read_bytes(), "it")
    if "\0" in text:
        raise StoatError("it is not text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
