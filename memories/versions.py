"""What a memory was at each version, worked out from summaries of its events, so that little text is read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import MD5

from memories import events
from memories.fields import EDITABLE_FIELDS
from streams.models import Event

_COLUMNS = {name: editable.column for name, editable in EDITABLE_FIELDS.items()} | {"anchoring": "text"}
_ARCHIVINGS = (events.MemoryArchived.stored_type, events.MemoryRestored.stored_type)


class Value(NamedTuple):
    """A field's value as a digest, to compare it, and a version, to load it."""

    digest: str
    version: int  # of the event that holds it


class LinkEnd(NamedTuple):
    relation: events.Relation
    target: UUID


class Outline(NamedTuple):
    """An event with a digest in place of each editable field, and of the anchoring, that it sets."""

    stream: UUID
    version: int
    position: int
    type: str
    actor: dict[str, Any]
    data: dict[str, Any]
    digests: dict[str, str]

    @property
    def link(self) -> LinkEnd | None:
        return LinkEnd(self.data["relation"], UUID(self.data["target"])) if "target" in self.data else None

    @property
    def is_confirmation(self) -> bool:
        return self.type == events.MemoryConfirmed.stored_type


def outlines(stored: QuerySet[Event]) -> Iterator[Outline]:
    """In the order of each memory's history."""
    columns = [MD5(KT(f"{column}__{name}")) for name, column in _COLUMNS.items()]
    rows = stored.order_by("version").values_list(*Outline._fields[:-1], *columns)
    for stream, version, position, event_type, actor, data, *hashes in rows:
        digests = {name: digest for name, digest in zip(_COLUMNS, hashes, strict=True) if digest}
        yield Outline(stream, version, position, event_type, actor, data, digests)


@dataclass
class MemoryState:
    """A memory at one point in its history."""

    # A field that is newer than the memory has the default that its first event is read with.
    values: dict[str, Value] = field(default_factory=lambda: dict.fromkeys(EDITABLE_FIELDS, Value("", 1)))
    anchored_at: int = 0  # the version that last replaced the anchors
    confirmations: list[int] = field(default_factory=list)  # versions that added a baseline since, and stand
    outdated: set[int] = field(default_factory=set)  # versions whose baselines are older than the words
    place: dict[str, str] = field(default_factory=dict)
    archived: bool = False
    links: set[LinkEnd] = field(default_factory=set)
    proposals: set[int] = field(default_factory=set)  # the versions of the changes that await a merge

    @classmethod
    def after(cls, history: Iterable[Outline]) -> "MemoryState":
        state = cls()
        for event in history:
            state.apply(event)
        return state

    def apply(self, event: Outline) -> None:
        for name, digest in event.digests.items():
            if name != "anchoring":
                self.values[name] = Value(digest, event.version)
            elif event.is_confirmation:
                self.confirmations.append(event.version)
            else:
                self.anchored_at, self.confirmations = event.version, []
        if event.data.get("outdates_baselines"):
            self.outdated.update(self.anchor_versions)
        elif event.data.get("outdates_baselines") is False:
            self.outdated.difference_update(self.anchor_versions[-1:])
        if event.data.get("confirmation") in self.confirmations:
            self.confirmations.remove(event.data["confirmation"])
        self.proposals -= {event.data.get("replaces"), event.data.get("change")}
        if event.type == events.MemoryChangeProposed.stored_type:
            self.proposals.add(event.version)
        self.place = event.data.get("place", self.place)
        if event.type in _ARCHIVINGS:
            self.archived = event.type == events.MemoryArchived.stored_type
        if event.link and event.type == events.MemoryLinked.stored_type:
            self.links.add(event.link)
        elif event.link:
            self.links.discard(event.link)

    def differing_values(self, other: "MemoryState") -> set[str]:
        return {name for name, value in self.values.items() if value.digest != other.values[name].digest}

    @property
    def has_outdated_baselines(self) -> bool:
        return not self.outdated.isdisjoint(self.anchor_versions[-1:])

    @property
    def anchor_versions(self) -> list[int]:
        return [self.anchored_at, *self.confirmations] if self.anchored_at else []
