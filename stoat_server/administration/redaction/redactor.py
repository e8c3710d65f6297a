"""Cutting text out of stored values.

The secret that an admin names is cut from everything. A redacted memory's wording is cut only from notes and
reasons: another memory or a plan may share it innocently, as its clean replacement does.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from itertools import groupby
from typing import Any
from urllib.parse import quote
from uuid import UUID

from memories.events import MemoryChangeProposed, MemoryRecorded, MemoryRevised
from memories.slugs import slug_from
from plans.events import PlanSaved
from stoat_common.anchors.conditions import REDACTED
from stoat_common.text import visible
from streams.models import Event

REPLACEMENT = REDACTED
DOCUMENT_TYPES = {
    payload.stored_type for payload in (MemoryRecorded, MemoryRevised, MemoryChangeProposed, PlanSaved)
}

_PREFIX_LENGTH = 40  # enough for Postgres to pass over nearly everything else
_PREFIXES_PER_PATTERN = 100
_DISTINCTIVE_SLUG_LENGTH = 8
_NAME_COLUMNS = ("data", "actor", "session", "repository", "plan")
# Stoat's own vocabulary, hashes, and the addresses that people sign in with.
_KEPT_FIELDS = {
    *("kind", "state", "scope", "relation", "role", "access", "registry", "service", "trust", "origin"),
    *("commit", "commits", "checkout", "fingerprint", "file", "retry_key", "digest"),
    *("blob", "blobs", "earlier_blobs", "ancestors"),
    *("action", "base"),
    *("email", "person", "at", "since", "expires_at"),
}
_ANCHOR_FIELDS = {"anchoring", "anchor", "moved_to"}  # a path may read like a slug by chance
_FIELDS_KEYED_BY_NAME = {"uses"}


class Redactor:
    def __init__(self, secret: str, wordings: Collection[str] = (), replacement: str = REPLACEMENT) -> None:
        self._spellings = _spellings(secret) if secret else []
        self._secret = re.compile("|".join(map(_pattern, self._spellings))) if secret else None
        self._wordings = sorted({wording.lower() for wording in wordings}, key=len, reverse=True)
        self._replacement = replacement

    def search_patterns(self) -> list[str]:
        """Postgres regular expressions that match the JSON of whatever there is to cut, and little else."""
        prefixes = sorted({text[:_PREFIX_LENGTH] for text in (*self._spellings, *self._wordings)})
        return [
            "|".join(map(_pattern, prefixes[start : start + _PREFIXES_PER_PATTERN]))
            for start in range(0, len(prefixes), _PREFIXES_PER_PATTERN)
        ]

    def without_secret(self, value: Any) -> Any:
        return self._cut(value, "", wordings=False)

    def matches(self, value: Any) -> bool:
        """Whether it holds the secret or a wording."""
        return bool(self._cut(value, "", wordings=True) != value)

    def changes_to(self, event: Event) -> dict[str, Any]:
        """The event's columns that lose something, as they are afterwards."""
        after = {column: self.without_secret(getattr(event, column)) for column in _NAME_COLUMNS}
        after["data"] |= {key: value for key, value in event.data.items() if key == "slug" or _is_id(value)}
        after["actor"] |= {key: value for key, value in event.actor.items() if key == "token"}
        if event.text and event.type in DOCUMENT_TYPES:
            after["text"] = self._document_without_secret(event.text)
        elif event.text:
            after["text"] = self._cut(event.text, "", wordings=True)
        return {column: value for column, value in after.items() if value != getattr(event, column)}

    def _document_without_secret(self, before: dict[str, Any]) -> dict[str, Any]:
        after: dict[str, Any] = self.without_secret(before)
        if before.get("tags") != after.get("tags"):
            after["tags"] = list(dict.fromkeys(tag.lower() for tag in after["tags"]))
        if slug := before.get("slug"):
            # A slug that was made from the title may spell the secret in another way.
            from_cut_title = before["title"] != after["title"] and slug.startswith(slug_from(before["title"]))
            if from_cut_title or slug != after["slug"]:
                after["slug"] = ""
        return after

    def _cut(self, value: Any, field: str, *, wordings: bool) -> Any:
        if field in _KEPT_FIELDS:
            return value
        if isinstance(value, str):
            return self._cut_text(value, wordings=wordings)
        if isinstance(value, list):
            return [self._cut(part, "", wordings=wordings) for part in value]
        if isinstance(value, dict) and field in _FIELDS_KEYED_BY_NAME:
            return {self.without_secret(name): self.without_secret(part) for name, part in value.items()}
        if isinstance(value, dict):
            return {
                key: self._cut(part, key, wordings=wordings and key not in _ANCHOR_FIELDS)
                for key, part in value.items()
            }
        return value

    def _cut_text(self, text: str, *, wordings: bool) -> str:
        if wordings:
            lower_case = text.lower()
            for wording in self._wordings:
                if wording in lower_case:
                    text = re.sub(re.escape(wording), self._replacement, text, flags=re.IGNORECASE)
        return self._secret.sub(self._replacement, text) if self._secret else text


def _is_id(value: Any) -> bool:
    with suppress(ValueError):
        return isinstance(value, str) and str(UUID(value)) == value
    return False


def _spellings(secret: str) -> list[str]:
    """As it was given, as it was stored, in a URL and in a slug. Longest first."""
    spellings = {secret, visible(secret) or secret, quote(secret, safe="")}
    slug = slug_from(secret)
    if len(slug) >= _DISTINCTIVE_SLUG_LENGTH and re.search(r"\d", slug):  # without a digit it may be a word
        spellings.add(slug)
    return sorted(spellings, key=len, reverse=True)


def _pattern(text: str) -> str:
    """Matches `text` in any case, however it is wrapped, and as YAML and JSON escape it.

    Python and Postgres both read this. Cases are spelt out, because Postgres folds them by its locale.
    """
    parts = []
    for character, run in groupby(re.sub(r"[ \t\r\n]+", " ", text)):
        count = len(list(run))
        cases = {case for case in (character, character.lower(), character.upper()) if len(case) == 1}
        if character == " ":
            parts.append(r"(?:[ \t\r\n]|\\{1,2}[nrt])+")
        elif character == "\\":
            parts.append(rf"\\{{{count},{4 * count}}}")
        elif character == "'":
            parts.append(f"'{{{count},{2 * count}}}")
        elif character == '"':
            parts.append(r'\\{0,3}"' * count)
        elif len(cases) > 1:
            parts.append(f"[{''.join(sorted(cases))}]" * count)
        else:
            parts.append(re.escape(character) * count)
    return "".join(parts)
