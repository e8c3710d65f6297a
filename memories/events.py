"""What can happen to a memory. An event's first subject is the memory; a link's second is its target."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from memories.baselines import Anchoring, StoredCode
from memories.fields import ERASABLE_FIELDS
from streams.log.payloads import EVENT_TYPES, EventPayload, stored_as
from streams.models import Subject
from streams.tenancy.viewer import Viewer

Kind = Literal["decision", "gotcha", "convention", "how-to", "reference", "todo"]
Scope = Literal["global", "repository", "plan", "session", "personal"]
Relation = Literal["example-of", "supersedes", "explains", "contradicts"]
ChangeAction = Literal["revise", "archive", "supersede"]


class Place(BaseModel, frozen=True):
    """Where a memory is filed."""

    scope: Scope
    repository: str = ""
    plan: str = ""
    session: str = ""
    owner: int = Field(default=0, exclude_if=lambda owner: not owner)  # stored digests lack it

    def shown(self, viewer: Viewer) -> dict[str, str]:
        named = (
            {"repository": self.repository, "plan": self.plan}
            if viewer.sees(self.repository, self.plan)
            else {}
        )
        return {"scope": self.scope, **{key: name for key, name in named.items() if name}}


class MemoryEvent(EventPayload, frozen=True):
    def shown(self, viewer: Viewer, subjects: Sequence[Subject]) -> dict[str, Any]:
        # Slugs come from the subjects, so that redacting a memory takes its slug out of other streams too.
        slugs = dict(zip(("slug", "target"), (subject.name for subject in subjects), strict=False))
        data = self.model_dump(mode="json", exclude_none=True, exclude={"place", "anchoring", "retry_key"})
        for part in filter(None, (getattr(self, "place", None), getattr(self, "anchoring", None))):
            data |= part.shown(viewer)
        return {**data, **slugs}


@stored_as("MemoryRecorded", version=1)
class MemoryRecorded(MemoryEvent, frozen=True):
    erasable = frozenset({*ERASABLE_FIELDS, "slug", "anchoring"})

    slug: str = ""
    title: str = ""
    body: str = ""
    tags: list[str] = []
    applies_to: list[str] = []
    anchoring: Anchoring | None = None
    kind: Kind
    place: Place
    immutable: bool = False
    retry_key: str = ""
    anchors_inferred: bool = False

    def digest(self) -> str:
        """Identifies the content. It is stored, so it must stay the same for events that exist."""
        content = [
            self.title,
            self.body,
            sorted(self.tags),
            self.kind,
            self.place.model_dump(),
            self.immutable,
        ]
        if self.applies_to:
            content.append(self.applies_to)
        # A retry may infer other anchors, if the code has changed meanwhile.
        targets = self.anchoring.targets if self.anchoring and not self.anchors_inferred else []
        return hashlib.sha256(json.dumps([*content, *targets]).encode()).hexdigest()[:32]


@stored_as("MemoryRevised", version=1)
class MemoryRevised(MemoryEvent, frozen=True):
    """Holds only what changed."""

    erasable = frozenset({*ERASABLE_FIELDS, "reason", "anchoring"})

    title: str | None = None
    body: str | None = None
    tags: list[str] | None = None
    applies_to: list[str] | None = None
    anchoring: Anchoring | None = None
    kind: Kind | None = None
    reworded: bool = False  # outlives erasure, unlike the title and the body
    reason: str | None = None
    # True: the words are for later code than the baselines. False: it brings back the baselines' own words.
    outdates_baselines: bool | None = None
    restored_version: int | None = None  # the version whose text and anchors it brings back
    recovery: bool | None = None  # it undoes a token's or a session's changes


@stored_as("MemoryRefiled", version=1)
class MemoryRefiled(MemoryEvent, frozen=True):
    place: Place


@stored_as("MemoryRenamed", version=1)
class MemoryRenamed(MemoryEvent, frozen=True):
    """A personal memory leaves its slug to a shared one."""


@stored_as("MemoryLinked", version=1)
class MemoryLinked(MemoryEvent, frozen=True):
    relation: Relation
    target: UUID


@stored_as("MemoryUnlinked", version=1)
class MemoryUnlinked(MemoryEvent, frozen=True):
    relation: Relation
    target: UUID


@stored_as("MemoryArchived", version=1)
class MemoryArchived(MemoryEvent, frozen=True):
    erasable = frozenset({"reason"})

    reason: str | None = None


@stored_as("MemoryRestored", version=1)
class MemoryRestored(MemoryEvent, frozen=True):
    erasable = frozenset({"reason"})

    reason: str | None = None


@stored_as("MemoryConfirmed", version=1)
class MemoryConfirmed(MemoryEvent, frozen=True):
    """The actor found the memory true of the code in this baseline."""

    erasable = frozenset({"reason", "anchoring"})

    reason: str | None = None
    anchoring: Anchoring | None = None


@stored_as("MemoryConfirmationWithdrawn", version=1)
class MemoryConfirmationWithdrawn(MemoryEvent, frozen=True):
    erasable = frozenset({"reason"})

    confirmation: int  # its version
    reason: str | None = None


class Proposal(BaseModel, frozen=True):
    edits: dict[str, Any]  # of the editable fields
    anchoring: Anchoring | None
    code: StoredCode


@stored_as("MemoryChangeProposed", version=1)
class MemoryChangeProposed(MemoryEvent, frozen=True):
    """A change that applies only where a branch's code is. A successor is the event's second subject."""

    erasable = frozenset({"proposal", "reason"})

    action: ChangeAction
    successor: UUID | None = None
    replaces: int | None = None  # the version of the same branch's earlier proposal
    confirms: bool = False  # it only gives a pending revision a new baseline
    proposal: Proposal | None = None
    reason: str | None = None

    def shown(self, viewer: Viewer, subjects: Sequence[Subject]) -> dict[str, Any]:
        data = super().shown(viewer, subjects)
        data.pop("successor", None)
        if data.pop("proposal", None) and self.proposal:
            data["proposed"] = self.proposal.edits
            if viewer.sees(self.proposal.code.repository):
                data["branch"] = self.proposal.code.branch
        return data


@stored_as("MemoryChangeLanded", version=1)
class MemoryChangeLanded(MemoryEvent, frozen=True):
    """The default branch has a proposal's code. The change itself follows, as an ordinary event."""

    change: int  # the proposal's version


@stored_as("MemoryChangeDropped", version=1)
class MemoryChangeDropped(MemoryEvent, frozen=True):
    erasable = frozenset({"reason"})

    change: int  # the proposal's version
    reason: str | None = None


@stored_as("MemoryVouched", version=1)
class MemoryVouched(MemoryEvent, frozen=True):
    """The actor, a signed-in person, vouches for the title and the body until either changes."""


@stored_as("MemoryUnvouched", version=1)
class MemoryUnvouched(MemoryEvent, frozen=True):
    pass


@stored_as("MemoryRedacted", version=1)
class MemoryRedacted(MemoryEvent, frozen=True):
    """The tombstone. The text of all earlier events about the memory is erased with it."""

    erasable = frozenset({"reason"})

    reason: str = ""


def memory_event_types() -> frozenset[str]:
    return frozenset(
        name for name, payload_class in EVENT_TYPES.items() if issubclass(payload_class, MemoryEvent)
    )
