from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from memories.schemas import MemoryCard, RepositorySpelling, Usage
from streams.operations.arguments import Arguments

ListName = Literal["useful", "fixed", "irrelevant", "undelivered"]


class InsightsArguments(Arguments):
    repository: RepositorySpelling | None = Field(None, description="Default: all that the caller covers.")
    days: Annotated[int, Field(ge=1, le=366, description="The period, which ends today, in UTC.")] = 30


class UsageListArguments(Arguments):
    show: ListName
    repository: RepositorySpelling | None = None
    page: Annotated[int, Field(ge=1, le=1_000_000)] = 1


class Counts(BaseModel):
    sessions: int = Field(0, description="Sessions that asked, once for each repository that they were in.")
    sessions_given: int = Field(0, description="Those that were given a shared memory.")
    first_helped_other: int = Field(0, description="Memories first rated helped by someone but their author.")
    helped: int = 0
    irrelevant: int = 0
    wrong: int = 0
    fixed: int = Field(0, description="Observed: failed commands that were offered a memory, then passed.")
    recalls: int = Field(0, description="Those that had a query.")
    recalls_unanswered: int = 0
    failures: int = Field(0, description="Failed commands whose error a hook searched for.")
    failures_unanswered: int = 0


class Staleness(BaseModel):
    """Spells for which a memory was stale on the default branch, and that ended in the period."""

    settled: int
    median_seconds: int | None
    by_day: dict[date, dict[str, int]] = Field(
        description="By how long they took: `day`, `week` or `longer`."
    )
    outcomes: dict[str, int] = Field(description="`recovered` means that the code came back.")
    settled_by: dict[str, int] = Field(description="The ten people and agents that settled the most.")
    still_stale: int = Field(description="Now, whatever the period.")
    stale_since: datetime | None = Field(description="When the oldest of those began.")


class Unanswered(BaseModel):
    queries: list[str] = Field(description="A few that mean the same, the most asked first.")
    count: int
    last_asked: date


class Insights(BaseModel):
    repository: str | None
    first_day: date
    last_day: date
    counted_since: date | None = Field(description="The first day with a count, of the last 400.")
    totals: Counts
    by_day: dict[date, Counts] = Field(description="Only the days on which something was counted.")
    staleness: Staleness
    lists: dict[ListName, int] = Field(description="The length of each list of `list_by_usage`.")
    unanswered: list[Unanswered] | None = Field(description="The 50 most asked. Null if they are not kept.")


class UsedMemory(MemoryCard):
    usage: Usage


class UsageList(BaseModel):
    total: int
    memories: list[UsedMemory]
