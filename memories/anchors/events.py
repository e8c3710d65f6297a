"""What Stoat saw on a default branch. These have a stream of their own, so a memory's version stays put."""

import uuid
from collections.abc import Sequence
from typing import Any

from accounts.events import AuditEvent
from streams.log.payloads import EventPayload, stored_as
from streams.models import Subject
from streams.tenancy.viewer import Viewer


def anchor_stream(memory_id: uuid.UUID) -> uuid.UUID:
    return uuid.uuid5(memory_id, "anchors")


class AnchorEvent(EventPayload, frozen=True):
    origin = "observed"
    erasable = frozenset({"anchor", "moved_to"})

    anchor: str = ""
    state: str
    moved_to: str | None = None
    repository: str
    branch: str
    commit: str

    def shown(self, viewer: Viewer, subjects: Sequence[Subject]) -> dict[str, Any] | None:
        if not viewer.sees(self.repository):
            return None
        return {"slug": subjects[0].name, **self.model_dump(mode="json", exclude_none=True)}


@stored_as("AnchorDrifted", version=1)
class AnchorDrifted(AnchorEvent, frozen=True):
    pass


@stored_as("AnchorMoved", version=1)
class AnchorMoved(AnchorEvent, frozen=True):
    pass


@stored_as("AnchorRecovered", version=1)
class AnchorRecovered(AnchorEvent, frozen=True):
    pass


@stored_as("TeamViewReset", version=1)
class TeamViewReset(AuditEvent, frozen=True):
    summary = "Reset the team view of {repository}"

    repository: str
    branch: str
