"""Reports that a memory is wrong have a stream of their own, so the memory's version and age stay put."""

import uuid
from collections.abc import Sequence
from typing import Any

from accounts.events import AuditEvent
from streams.log.payloads import EventPayload, stored_as
from streams.models import Subject
from streams.tenancy.viewer import Viewer


def report_stream(memory_id: uuid.UUID) -> uuid.UUID:
    return uuid.uuid5(memory_id, "wrong reports")


class ReportEvent(EventPayload, frozen=True):
    def shown(self, viewer: Viewer, subjects: Sequence[Subject]) -> dict[str, Any]:
        return {"slug": subjects[0].name, **self.model_dump(mode="json", exclude_none=True)}


@stored_as("MemoryReportedWrong", version=1)
class MemoryReportedWrong(ReportEvent, frozen=True):
    erasable = frozenset({"note", "branch"})

    note: str | None = None
    branch: str | None = None  # the reporter's, if it has changed the memory's code
    change: int | None = None  # the version of the pending revision that the reporter read
    recovery: bool | None = None  # it brings back a report that an undone write had settled


@stored_as("WrongReportDismissed", version=1)
class WrongReportDismissed(ReportEvent, frozen=True):
    report: int  # its event's version


@stored_as("UnansweredQueriesKept", version=1)
class UnansweredQueriesKept(AuditEvent, frozen=True):
    summary = "Chose to keep unanswered queries"


@stored_as("UnansweredQueriesErased", version=1)
class UnansweredQueriesErased(AuditEvent, frozen=True):
    summary = "Stopped keeping unanswered queries, and erased them"
