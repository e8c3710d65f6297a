"""The arguments that the event feed and the event socket share."""

from typing import Annotated

from pydantic import AfterValidator, Field

from accounts import queries as accounts
from memories.schemas import RepositorySpelling, Slug
from streams import log
from streams.log.feed import EventFilter
from streams.log.payloads import EVENT_TYPES
from streams.operations.arguments import Arguments, Position
from streams.tenancy.principal import Principal


def _event_type(name: str) -> str:
    if name not in EVENT_TYPES:
        raise ValueError("is not a type of event. Types look like MemoryRecorded.")
    return name


class FollowArguments(Arguments):
    after: Position | None = Field(None, description="A position or a cursor; 0 is the start of the log.")
    repository: RepositorySpelling | None = None
    plan: Slug | None = None
    type: list[Annotated[str, AfterValidator(_event_type)]] | None = None

    def start(self, principal: Principal) -> int:
        return log.head(principal.team_id) if self.after is None else self.after

    def interest(self, principal: Principal) -> EventFilter:
        types = frozenset(self.type) if self.type else None
        return accounts.event_filter_for(principal, self.repository, self.plan, types)
