"""Finding a memory's text in other streams, and cutting it out of them.

A note or a reason loses whatever it quotes of the memory. Another memory's wording or a plan's definition
may share words with it innocently, as its clean replacement does, so those lose only the text that the admin
names as the secret.
"""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import TextField
from django.db.models.functions import Cast

from memories.events import MemoryRecorded, MemoryRevised
from plans.events import PlanSaved
from streams.models import Event

CUT = "REDACTED"  # a plain word, which breaks neither YAML nor Markdown
_DISTINCTIVE_LENGTH = 12  # a shorter title or slug turns up by chance
_SEARCHED_LENGTH = 40
_DOCUMENTS = {fact.stored_type for fact in (MemoryRecorded, MemoryRevised, PlanSaved)}
# What other events refer to, in a plan's nodes and a memory's baselines.
_STRUCTURE = {"id", "needs", "kind", "registry", "repository", "commit", "checkout"}


class Quote(NamedTuple):
    event: Event
    without: dict[str, Any] | None  # the event's text with the quote cut, or None if it is left as it is


def wordings(events: Collection[Event]) -> set[str]:
    """Every slug, title and body that a memory has had."""
    said = {(event.text or {}).get(field) or "" for event in events for field in ("slug", "title", "body")}
    return {text.strip() for text in said if len(text.strip()) >= _DISTINCTIVE_LENGTH}


def holds(value: Any, text: str) -> bool:
    return bool(_cut(value, _pattern([text])) != value)


def find_quotes(outside: Collection[UUID], said: Collection[str], secret: str) -> Iterator[Quote]:
    if not (sought := {*said, secret} - {""}):
        return
    any_of_it = _pattern(sought)
    # A rough search of the stored JSON, so that Postgres reads the log once and sends little.
    rough = "|".join(
        re.escape(json.dumps(text[:_SEARCHED_LENGTH], ensure_ascii=False)[1:-1]) for text in sought
    )
    events = Event.objects.alias(stored=Cast("text", TextField())).filter(stored__iregex=rough)
    for event in events.exclude(stream__in=outside).order_by("position"):
        without = _cut(event.text, any_of_it)
        if without == event.text:
            continue
        if event.type not in _DOCUMENTS:
            yield Quote(event, without)
        elif secret and holds(event.text, secret):
            yield Quote(event, _document_without(event.text, secret))
        elif not secret:
            yield Quote(event, None)


def _document_without(text: Any, secret: str) -> dict[str, Any]:
    without: dict[str, Any] = _cut(text, _pattern([secret]))
    if "slug" in text and (without["title"], without["slug"]) != (text["title"], text["slug"]):
        without["slug"] = ""  # made from the title, so it may spell the secret in another way
    return without


def _pattern(texts: Collection[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))), re.IGNORECASE)


def _cut(value: Any, pattern: re.Pattern[str]) -> Any:
    if isinstance(value, str):
        return pattern.sub(CUT, value)
    if isinstance(value, list):
        return [_cut(part, pattern) for part in value]
    if isinstance(value, dict):
        return {key: part if key in _STRUCTURE else _cut(part, pattern) for key, part in value.items()}
    return value
