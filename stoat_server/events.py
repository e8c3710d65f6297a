"""The audit log's entries for recovery and redaction."""

from datetime import datetime
from uuid import UUID

from accounts.events import AuditEvent
from streams.log.payloads import stored_as


@stored_as("WritesArchived", version=1)
class WritesArchived(AuditEvent, frozen=True):
    """Only in older logs, from when recovery archived and did no more."""

    summary = "Archived what {writer} wrote (memories: {count})"

    writer: str
    since: datetime
    count: int


@stored_as("WritesUndone", version=1)
class WritesUndone(AuditEvent, frozen=True):
    summary = "Undid what {writer} did (memories: {count})"

    writer: str
    token: UUID | None
    since: datetime
    count: int


@stored_as("RedactionMade", version=1)
class RedactionMade(AuditEvent, frozen=True):
    summary = "Redacted a memory: {reason}"
    erasable = frozenset({"reason"})

    memory: UUID
    reason: str = ""
    quotes: int  # how many other events had text cut from them


@stored_as("TextRedacted", version=1)
class TextRedacted(AuditEvent, frozen=True):
    summary = "Redacted a piece of text: {reason}"
    erasable = frozenset({"reason"})

    reason: str = ""
    events: int  # how many had it cut from them
