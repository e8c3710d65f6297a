"""The audit log's entries for destinations. They never hold an address or a secret."""

from uuid import UUID

from accounts.events import AuditEvent
from streams.log.payloads import stored_as


class DestinationEvent(AuditEvent, frozen=True):
    destination: UUID
    name: str
    service: str
    topics: list[str]
    repositories: list[str]


@stored_as("DestinationAdded", version=1)
class DestinationAdded(DestinationEvent, frozen=True):
    summary = "Added the notification destination {name}"
    compared = ("service", "topics", "repositories")


@stored_as("DestinationChanged", version=1)
class DestinationChanged(DestinationEvent, frozen=True):
    summary = "Changed the notification destination {name}"
    compared = ("changed", "name", "topics", "repositories")

    changed: list[str]  # the names of the fields


@stored_as("DestinationRemoved", version=1)
class DestinationRemoved(DestinationEvent, frozen=True):
    summary = "Removed the notification destination {name}"
