"""A node's stored progress: its latest outcome, and its claim."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID, uuid5

from pydantic import BaseModel, Field

from streams.log.payloads import Origin
from streams.tenancy.principal import Actor

State = Literal["open", "done", "failed", "unknown"]


def node_stream(plan: UUID, key: str) -> UUID:
    return uuid5(plan, key)


class NodeOutcome(BaseModel, frozen=True):
    state: State
    reason: str
    evidence: dict[str, Any]
    origin: Origin
    by: Actor
    at: datetime

    @property
    def reported_by_client(self) -> bool:
        """Observed, but by the client of the token in `by`, whose word Stoat takes."""
        return self.origin == "observed" and self.by.token is not None


class Claim(BaseModel, frozen=True):
    id: UUID
    holder: Actor
    minutes: float
    claimed_at: datetime
    expires_at: datetime
    resource: str = Field("", exclude_if=lambda resource: not resource)
