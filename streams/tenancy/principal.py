"""Who is calling, and what they may touch."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from uuid import UUID

from pydantic import BaseModel, Field

from stoat_common.actors import actor_name
from streams.refusals import Forbidden


class Access(IntEnum):
    READ = 1
    WRITE = 2
    ADMIN = 3
    OWNER = 4


_FORBIDDEN_MESSAGES = {
    Access.WRITE: "This needs write access: a write token, held by someone who is not a viewer.",
    Access.ADMIN: "This needs an admin or an owner of the team.",
    Access.OWNER: "This needs an owner of the team.",
}


class Imported(BaseModel, frozen=True):
    """Who did something and when, as an imported file has it. Nobody has checked that."""

    person: str | None = None
    agent: str | None = None
    session: str | None = None
    at: datetime | None = None
    # On an import's own doings: a digest of what was imported, and whether that was prose.
    source: str | None = Field(default=None, exclude_if=lambda source: source is None)
    document: bool | None = Field(default=None, exclude_if=lambda document: document is None)

    @property
    def names_someone(self) -> bool:
        return bool(self.person or self.agent)


class Actor(BaseModel, frozen=True):
    """Who did something. With neither a person nor an agent, it was the server or its operator."""

    person: str | None = None
    agent: str | None = None
    session: str | None = None
    token: UUID | None = Field(default=None, exclude_if=lambda token: token is None)
    imported: Imported | None = Field(default=None, exclude_if=lambda imported: imported is None)

    def __str__(self) -> str:
        return actor_name(self.model_dump())


@dataclass(frozen=True, slots=True)
class Principal:
    team_id: int
    access: Access
    actor: Actor
    person_id: int | None = None
    repositories: frozenset[str] | None = None  # None: all of the team's
    expires_at: datetime | None = None
    as_of: int = field(default=-1, compare=False)  # the log's head when their access was looked up, if known
    borrowed: bool = False  # its token's secret was given to someone other than its person

    @classmethod
    def server(cls, team_id: int) -> "Principal":
        """Stoat itself: a background job, or a command run by the server's operator."""
        return cls(team_id, Access.OWNER, Actor())

    @property
    def signed_in(self) -> bool:
        """A person at the dashboard, as opposed to any token."""
        return self.person_id is not None and self.actor.token is None

    @property
    def owner_id(self) -> int:
        """Whose personal memories it may read and write. 0 for nobody's."""
        return 0 if self.borrowed else self.person_id or 0

    @property
    def limited(self) -> bool:
        return self.repositories is not None

    @property
    def key(self) -> str:
        """Keeps apart the names that callers choose for themselves, such as sessions and retry keys."""
        return str(self.actor.token or self.person_id or "server")

    @property
    def session_key(self) -> str | None:
        return f"{self.key}/{self.actor.session}" if self.actor.session else None

    def covers(self, repository: str) -> bool:
        return self.repositories is None or repository in self.repositories

    def require(self, access: Access) -> None:
        if self.access < access:
            if self.signed_in and access is Access.WRITE:
                raise Forbidden("This needs write access, and you are a viewer. An admin can change that.")
            raise Forbidden(_FORBIDDEN_MESSAGES[access])
