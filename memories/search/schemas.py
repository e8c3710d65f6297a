"""The arguments and the result of recall."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from memories.anchors.schemas import DeferredReport
from memories.baselines import FileOrFolder
from memories.events import Scope
from memories.schemas import CallersCheckout, Counted, KindChoice, MemoryCard, RepositorySpelling, Slug, Tags
from stoat_common.limits import MAX_GIVEN_MEMORIES, MAX_SESSION_NAMES
from streams.operations.arguments import LOCAL, Arguments, Position
from streams.tenancy.principal import Actor

Status = Literal["FOUND", "FALLBACK_REQUIRED", "NO_MATCH"]


class Given(BaseModel):
    """The memories that a session was given."""

    memories: dict[str, str] = Field(max_length=MAX_GIVEN_MEMORIES, description="Each slug's `text_digest`.")
    sessions: list[str] = Field([], max_length=MAX_SESSION_NAMES, description="Their changes are left out.")
    checked_at: Position | None = Field(None, description="From the last reply.")


class CorrectionsArguments(Arguments):
    given: Given
    repository: RepositorySpelling | None = None
    checkout: CallersCheckout = None


class PresentWording(BaseModel):
    slug: str
    title: str
    excerpt: str
    text_digest: str


class Correction(BaseModel):
    slug: str
    change: Literal["archived", "superseded", "reworded"]
    by: Actor
    reason: str | None = None
    now: PresentWording | None = Field(None, description="Its own, or its successor's.")


class Corrections(BaseModel):
    corrections: list[Correction] = Field(description="The first few.")
    checked_at: int | None


class RecallArguments(Arguments):
    query: str = Field(
        "", description="A question, an identifier or a pasted error. Omit to list the newest."
    )
    kinds: Annotated[list[KindChoice], Field(max_length=20)] = []
    tags: Tags = Field([], description="All must match.")
    repository: RepositorySpelling | None = None
    plan: Slug | None = None
    path: FileOrFolder | None = Field(None, description="Only memories for this file or folder.")
    checkout: CallersCheckout = None
    report: Annotated[DeferredReport | None, LOCAL] = None
    given: Annotated[Given | None, LOCAL] = None
    counted: Counted = True
    # The id that the session's hooks have, if it differs, so that it is counted as one session.
    hook_session: Annotated[str | None, Field(max_length=200), LOCAL] = None
    everywhere: bool = Field(False, description="Also search the team's other repositories.")
    limit: Annotated[int, Field(ge=1, le=50)] = 5
    min_relevance: Annotated[float, Field(ge=0, le=1)] | None = Field(
        None, description="0 turns the filter off."
    )

    @property
    def is_narrowed(self) -> bool:
        """If so, finding nothing does not mean that the team has no answer."""
        return bool(self.kinds or self.tags or self.path or self.min_relevance)


class RecallResult(MemoryCard):
    relevance: float
    score: float = Field(description="Relevance times integrity.")


class Lead(BaseModel):
    slug: str
    title: str


class Searched(BaseModel):
    scopes: list[Scope]
    repository: str | None = Field(description="The caller's, under the team's name for it.")
    plan: str | None
    everywhere: bool


class Recalled(BaseModel):
    status: Status
    semantic: bool = Field(description="False if the search was on words alone.")
    results: list[RecallResult] = Field(description="The most relevant first, and the rest by score.")
    leads: list[Lead] = Field([], description="Near misses, if there is room. get_memory reads one.")
    searched: Searched
    notice: str | None = Field(
        None, description="Why the caller's repository was not searched, or what to put right."
    )
    omitted: int = Field(0, description="Results left out to keep the reply short.")
    corrected: Corrections | None = Field(
        None, description="If `given` was sent.", exclude_if=lambda corrected: corrected is None
    )
