"""A history is a list of steps. Each holds the arguments of the tool that would take that step again."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from memories.baselines import UnmergedCode
from memories.events import ChangeAction
from memories.schemas import Reason, RepositorySpelling, ReviseArguments, Slug
from streams.operations.arguments import LINE, Arguments

MAX_STEPS = 50

_Name = Annotated[str, Field(max_length=254), LINE]


def _storable(moment: datetime) -> datetime:
    if moment.year < 1970:
        raise ValueError("must not be before 1970.")
    return min(moment, datetime(9000, 1, 1, tzinfo=UTC))


_Moment = Annotated[AwareDatetime, AfterValidator(_storable)]
_Key = Annotated[str, Field(max_length=200), LINE]
_Count = Annotated[int, Field(ge=0, lt=2**31)]


class Author(BaseModel):
    person: _Name | None = None
    agent: _Name | None = None
    session: _Name | None = None


class Step(Arguments):
    type: str
    at: _Moment | None = None
    author: Author = Author()
    arguments: dict[str, Any] = {}


class StepName(BaseModel):
    """What a step is known by in any team. Times are only ever compared for equality."""

    at: _Moment
    occurrence: _Count = Field(description="Which of the memory's steps with this type and time, from 1.")


class StoredStep(StepName):
    type: str
    version: int
    imported: bool


class ImportedStep(Step):
    occurrence: _Count = Field(1, description="Which of the memory's steps with this type and time, from 1.")
    includes: _Count = Field(0, description="The file has the team's own changes up to this version.")
    withdraws: StepName | None = Field(None, description="The confirmation that this step takes back.")
    key: Annotated[str, Field(max_length=200)] = Field("", description="On a first step: names its source.")
    follows_source: bool = Field(False, description="On a first step: take new wording for the same key.")
    other_keys: Annotated[list[_Key], Field(max_length=20)] = Field(
        [], description="Of its copies elsewhere."
    )
    page: _Key | None = Field(
        None, description="On a section: the key of its page, were that imported whole."
    )
    source: _Key | None = Field(None, description="On a first step: names the import, so as to undo it.")
    document: bool = Field(False, description="On a first step: it is prose, and was never a memory.")


class RevisionArguments(ReviseArguments):
    """The step for a revision."""

    outdates_baselines: bool | None = Field(None, description="The words are for later code than those.")


class ProposalArguments(Arguments):
    """The step for a change that awaits its merge."""

    slug: Slug
    action: ChangeAction
    unmerged: UnmergedCode
    revision: dict[str, Any] = {}
    target: Slug | None = Field(None, description="The successor.")
    reason: Reason | None = None


class ImportArguments(Arguments):
    # Checked one by one, so that a bad step is skipped and the rest arrive.
    steps: Annotated[list[dict[str, Any]], Field(max_length=MAX_STEPS)]
    dry_run: bool = False


class StepOutcome(BaseModel):
    outcome: Literal["added", "updated", "present", "skipped"]
    slug: str | None = None
    reason: str | None = None
    latest: list[StoredStep] = Field(
        [], description="For a first step that was present: the last imported step, and the team's last."
    )


class ImportOutcomes(BaseModel):
    outcomes: list[StepOutcome]


class UndoArguments(Arguments):
    source: _Key = Field(description="As the import's steps gave it.")
    keys: Annotated[list[_Key], Field(max_length=1000)] = Field([], description="Of other imports' steps.")
    after: Slug | None = Field(None, description="The `next` of the page before.")
    dry_run: bool = False


class Undone(BaseModel):
    archived: list[str]
    kept: list[str] = Field(description="Changed since their import.")
    next: str | None


class ExportArguments(Arguments):
    after: Slug | None = Field(None, description="The last slug of the page before.")
    repository: RepositorySpelling | None = None
    after_version: _Count | None = Field(
        None, description="The `next_version` of the page before, or 0. With it, a history may span pages."
    )


class ExportedLink(BaseModel):
    relation: str
    target: str


class ExportedMemory(BaseModel):
    slug: str
    title: str
    body: str
    kind: str
    scope: str
    repository: str | None
    plan: str | None
    tags: list[str]
    applies_to: list[str]
    anchors: list[str]
    links: list[ExportedLink]
    immutable: bool
    archived: bool
    history: list[Step]


class ExportPage(BaseModel):
    memories: list[ExportedMemory] = Field(description="By slug. Empty past the last.")
    next_version: int = Field(
        description="Unless 0, the last memory's history goes on: send this, and its slug as `after`."
    )
    redacted_times: list[datetime] = Field(
        [], description="On the empty last page: when each memory whose slug was redacted had been recorded."
    )
