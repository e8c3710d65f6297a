"""What a client found at an author's commit. With a stream of their own, the memory's version stays put."""

import uuid
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from memories.baselines import Anchoring
from streams.log.payloads import EventPayload, payload_of, stored_as
from streams.models import Event, Subject
from streams.tenancy.viewer import Viewer


def baseline_stream(memory_id: UUID) -> UUID:
    return uuid.uuid5(memory_id, "baselines")


class BaselineEvent(EventPayload, frozen=True):
    origin = "observed"

    anchored_at: int  # the memory's version that gave the anchors and the commit
    repository: str
    commit: str

    def shown(self, viewer: Viewer, subjects: Sequence[Subject]) -> dict[str, Any] | None:
        if not viewer.sees(self.repository):
            return None
        fields = self.model_dump(mode="json", include={"repository", "commit", "problems"})
        return {"slug": subjects[0].name, **fields}


@stored_as("BaselineTaken", version=1)
class BaselineTaken(BaselineEvent, frozen=True):
    erasable = frozenset({"anchoring"})

    anchoring: Anchoring | None = None


@stored_as("BaselineFailed", version=1)
class BaselineFailed(BaselineEvent, frozen=True):
    erasable = frozenset({"problems"})

    problems: dict[int, str] = {}  # by the anchor's position
    author: UUID | None  # the token to tell


def with_taken_baseline(memory_id: UUID, version: int, anchoring: Anchoring) -> Anchoring:
    """A version's anchoring, with the baseline that a client has since taken at its commit."""
    if not anchoring.commit:
        return anchoring
    events = Event.objects.filter(stream=baseline_stream(memory_id), data__anchored_at=version)
    for payload in map(payload_of, events):
        if isinstance(payload, BaselineTaken) and payload.anchoring:
            return anchoring.model_copy(update={"baselines": payload.anchoring.baselines, "commit": ""})
    return anchoring
