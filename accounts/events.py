"""The audit trail of a team's administration."""

from datetime import datetime
from typing import Any, ClassVar
from uuid import UUID

from pydantic import Field

from streams import log
from streams.log.payloads import EventPayload, stored_as
from streams.tenancy.principal import Principal

# One stream in each team, so administrative writes queue behind each other.
ADMINISTRATION = UUID(int=0)


class AuditEvent(EventPayload, frozen=True):
    administrative = True
    summary: ClassVar[str] = ""  # its line in the audit log, with fields in braces
    compared: ClassVar[tuple[str, ...]] = ()  # the fields that the audit log shows before and after

    previous: dict[str, Any] = Field(default={}, exclude_if=lambda previous: not previous)


def append_audit_event(principal: Principal, payload: AuditEvent) -> None:
    log.append(principal, ADMINISTRATION, payload)


@stored_as("TeamCreated", version=1)
class TeamCreated(AuditEvent, frozen=True):
    summary = "Made the team {slug}"

    slug: str


@stored_as("TeamRenamed", version=1)
class TeamRenamed(AuditEvent, frozen=True):
    summary = "Renamed the team to {slug}"
    compared = ("slug",)

    slug: str


@stored_as("MemberAdded", version=1)
class MemberAdded(AuditEvent, frozen=True):
    summary = "{email} joined as {role}"

    email: str
    role: str


@stored_as("MemberRoleChanged", version=1)
class MemberRoleChanged(AuditEvent, frozen=True):
    summary = "Made {email} {role}"
    compared = ("role",)

    email: str
    role: str


@stored_as("MemberAddressChanged", version=1)
class MemberAddressChanged(AuditEvent, frozen=True):
    """Snapshots name the person by the new address. Earlier events keep the old one."""

    summary = "Changed an address to {email}"
    compared = ("email",)

    email: str

    @property
    def old(self) -> str:
        return str(self.previous["email"])


@stored_as("MemberRemoved", version=1)
class MemberRemoved(AuditEvent, frozen=True):
    summary = "Removed {email}"

    email: str


@stored_as("InvitationSent", version=1)
class InvitationSent(AuditEvent, frozen=True):
    summary = "Invited {email} as {role}"

    email: str
    role: str


@stored_as("InvitationWithdrawn", version=1)
class InvitationWithdrawn(AuditEvent, frozen=True):
    summary = "Withdrew the invitation to {email}"

    email: str


@stored_as("TokenCreated", version=1)
class TokenCreated(AuditEvent, frozen=True):
    summary = "Made the {access} token {name} for {email}"
    compared = ("repositories", "expires_at")

    token: UUID
    name: str
    email: str
    access: str
    repositories: list[str] | None
    expires_at: datetime | None


@stored_as("TokenLimited", version=1)
class TokenLimited(AuditEvent, frozen=True):
    summary = "Changed the limits of the {access} token {name}"
    compared = ("access", "repositories", "expires_at")

    token: UUID
    name: str
    access: str
    repositories: list[str] | None
    expires_at: datetime | None


@stored_as("TokenRotated", version=1)
class TokenRotated(AuditEvent, frozen=True):
    summary = "Rotated the token {name}"

    token: UUID
    name: str


@stored_as("TokenRevoked", version=1)
class TokenRevoked(AuditEvent, frozen=True):
    summary = "Revoked the token {name}"

    token: UUID
    name: str


@stored_as("RepositoryRegistered", version=1)
class RepositoryRegistered(AuditEvent, frozen=True):
    summary = "Registered {repository}"

    repository: str


@stored_as("AliasAdded", version=1)
class AliasAdded(AuditEvent, frozen=True):
    summary = "Made {alias} an alias of {repository}"

    repository: str
    alias: str


@stored_as("AliasRemoved", version=1)
class AliasRemoved(AuditEvent, frozen=True):
    summary = "Removed the alias {alias} of {repository}"

    repository: str
    alias: str


@stored_as("RepositoryFolded", version=1)
class RepositoryFolded(AuditEvent, frozen=True):
    """`folded` was another spelling of `repository`, and is its alias from now on."""

    summary = "Folded {folded} into {repository}"

    repository: str
    folded: str

    def new_names(self) -> dict[str, str]:
        return {self.folded: self.repository}


@stored_as("RepositoryRenamed", version=1)
class RepositoryRenamed(RepositoryFolded, frozen=True):
    """A fold into one of its own aliases, so whatever follows a fold follows this."""

    summary = "Renamed {folded} to {repository}"
    compared = ("repository",)
