"""The arguments and results of the memory operations."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, field_validator

from memories import slugs
from memories.anchors.schemas import CheckoutName, TrustReport
from memories.baselines import Baseline, Baselines, NamedCommit, Targets, UnmergedCode
from memories.events import ChangeAction, Kind, Relation, Scope
from memories.models import Memory
from stoat_common.patterns import check_pattern
from stoat_common.slugs import check_slug
from streams.log.feed import ShownEvent
from streams.operations.arguments import CHOICE, LINE, LOCAL, PROSE, Arguments, Position, WaitSeconds
from streams.tenancy.principal import Actor


def _distinct(tags: list[str]) -> list[str]:
    return list(dict.fromkeys(tags))


_LOWER_CASE = AfterValidator(str.lower)

Slug = Annotated[str, Field(max_length=slugs.MAX_LENGTH), LINE, _LOWER_CASE]
Title = Annotated[str, Field(max_length=200), LINE]
Body = Annotated[str, Field(max_length=32_000), PROSE]
Tag = Annotated[str, Field(max_length=64), LINE, _LOWER_CASE]
Tags = Annotated[list[Tag], Field(max_length=20), AfterValidator(_distinct)]
Pattern = Annotated[str, Field(max_length=200), LINE, AfterValidator(check_pattern)]
Patterns = Annotated[list[Pattern], Field(max_length=20)]
Reason = Annotated[str, Field(max_length=1000), PROSE]
RepositorySpelling = Annotated[str, Field(max_length=1000)]
Version = Annotated[int, Field(ge=0, lt=2**31)]
KindChoice = Annotated[Kind, CHOICE]
ScopeChoice = Annotated[Scope, CHOICE]
CallersCode = Annotated[UnmergedCode | None, LOCAL]
CallersCheckout = Annotated[CheckoutName | None, LOCAL]
# False for a client's own reads, and for hooks, which say later what they passed on.
Counted = Annotated[bool, LOCAL]


class RecordArguments(Arguments):
    title: Title = Field(description="The fact in one line, in the words someone would search for.")
    body: Body = Field(description="Markdown: what is true, why, and what to do. Include exact error text.")
    kind: KindChoice
    scope: ScopeChoice | None = Field(None, description="Default: repository. Required if none is known.")
    repository: RepositorySpelling | None = None
    plan: Slug | None = None
    tags: Tags = []
    applies_to: Patterns = Field([], description="Folders or globs, if it matters only there.")
    anchors: Targets = Field(
        [],
        description="One for each claim: src/app.py#Flask.run, README.md#Install, package.json#react, "
        "deploy.sh#L10-L24 or a file. Add `contains A FEW TOKENS` (`...` skips some), `lacks CODE` or "
        "`is absent`, unless added code could falsify it. Default: what the text names.",
    )
    anchors_inferred: Annotated[bool, LOCAL] = False
    commit: NamedCommit = Field("", description="With no checkout: a pushed commit that holds the anchors.")
    baselines: Annotated[Baselines, LOCAL] = []
    slug: Annotated[Slug, AfterValidator(lambda slug: check_slug(slug, "restore-needs-no-cache"))] | None = (
        None
    )
    immutable: bool = False
    idempotency_key: Annotated[str, Field(max_length=200)] | None = None


class GetArguments(Arguments):
    slug: Slug
    include_history: bool = False
    history_after: Version = 0
    links_after: Version = 0
    checkout: CallersCheckout = None
    counted: Counted = True


class ReviseArguments(Arguments):
    slug: Slug
    expected_version: int
    title: Title | None = None
    body: Body | None = None
    kind: KindChoice | None = None
    tags: Tags | None = None
    applies_to: Patterns | None = None
    anchors: Targets | None = None
    commit: NamedCommit = ""
    reason: Reason | None = None
    baselines: Annotated[Baselines, LOCAL] = []
    unmerged: CallersCode = None


class RefileArguments(Arguments):
    slug: Slug
    scope: ScopeChoice
    repository: RepositorySpelling | None = None
    plan: Slug | None = None


class LinkArguments(Arguments):
    slug: Slug
    relation: Annotated[Relation, CHOICE]
    target: Slug


class NewLinkArguments(LinkArguments):
    unmerged: CallersCode = None


class ReasonArguments(Arguments):
    slug: Slug
    reason: Reason | None = None


class ArchiveArguments(ReasonArguments):
    everywhere: bool = Field(False, description="Do not wait for this branch's merge.")
    unmerged: CallersCode = None


class RestoreArguments(ReasonArguments):
    version: Annotated[Version, Field(ge=1)] | None = None
    expected_version: int | None = None


class ConfirmArguments(ReasonArguments):
    withdraw: int | None = Field(None, description="Instead, take back the confirmation of this version.")
    baseline: Annotated[Baseline | None, LOCAL] = None
    unmerged: CallersCode = None
    expected_version: Annotated[int | None, LOCAL] = None


class RateArguments(Arguments):
    slug: Slug
    verdict: Annotated[Literal["helped", "irrelevant", "wrong"], CHOICE]
    note: Reason | None = None
    expected_version: Annotated[Version | None, LOCAL] = None
    unmerged: CallersCode = None

    @field_validator("note", mode="before")
    @classmethod
    def _blank_is_none(cls, note: object) -> object:
        return None if isinstance(note, str) and not note.strip() else note


class UsageArguments(Arguments):
    repository: RepositorySpelling
    route: Literal["briefing", "prompt", "file", "failure", "stop", "fixed"] = Field(
        description="The hook, or `fixed` if the command that these were offered for has since passed."
    )
    slugs: Annotated[list[Slug], Field(max_length=100)] = []
    answered: bool | None = Field(None, description="For a failure: whether any memory matched.")
    query: str = Field("", max_length=2000, description="For a failure: what was searched for.")


class AwaitArguments(Arguments):
    after: Position | None = Field(None, description="The last cursor you got. Default: now.")
    repository: RepositorySpelling | None = None
    plan: Slug | None = None
    timeout: WaitSeconds = 30


class Written(BaseModel):
    slug: str
    version: int
    notice: str | None = Field(
        None, description="Set if the change awaits a merge.", exclude_if=lambda notice: notice is None
    )

    @staticmethod
    def of(memory: Memory, notice: str | None = None) -> "Written":
        return Written(slug=memory.slug, version=memory.version, notice=notice)


class Rated(BaseModel):
    slug: str


class UsageReported(BaseModel):
    pass


class Similar(BaseModel):
    slug: str
    title: str
    excerpt: str
    likeness: float


class Recorded(Written):
    created: bool = Field(description="False if this record had been sent before.")
    scope: Scope
    repository: str | None
    notice: str | None = Field(
        None, description="What the caller should put right.", exclude_if=lambda notice: notice is None
    )
    similar: list[Similar] = Field(description="Advice only: nothing is merged or refused.")


class PendingNote(BaseModel):
    """A change to a memory that awaits the merge of its code."""

    action: ChangeAction
    by: Actor
    branch: str | None
    since: datetime
    version: int = Field(description="At which it was proposed.")
    successor: str | None
    applies_here: bool = Field(description="The code is here, so the memory is shown with the change.")


class WrongNote(BaseModel):
    """Someone's report that a memory is wrong, which nobody has settled."""

    by: Actor
    note: str | None
    branch: str | None = Field(description="Theirs, if it had changed the memory's code.")
    at: datetime


class Usage(BaseModel):
    delivered: int
    routes: dict[str, int] = Field(description="The deliveries, by route.")
    last_delivered_at: datetime | None
    opened: int
    helped: int
    irrelevant: int
    wrong: int
    fixed: int = Field(description="Observed, not rated: offered for a failed command, which then passed.")


class _Summary(BaseModel):
    title: str  # first, since a slug may still spell what a revision has corrected
    slug: str
    kind: Kind
    scope: Scope
    repository: str | None
    plan: str | None
    tags: list[str]
    applies_to: list[str]
    excerpt: str
    author: Actor
    revised_by: Actor | None
    vouched_by: list[str] = Field(description="People who vouch for the present wording.")
    updated_at: datetime
    version: int
    text_digest: str = Field(description="Changes with the title or the body.")
    superseded_by: list[str]
    contradicts: list[str] = Field(description="Live memories that disagree with it, whichever side said so.")
    provisional: bool = Field(
        False, description="From a commit, and not yet confirmed.", exclude_if=lambda is_so: not is_so
    )
    pending: list[PendingNote] = Field([], exclude_if=lambda notes: not notes)
    reported_wrong: list[WrongNote] = Field(
        [], description="The latest few.", exclude_if=lambda notes: not notes
    )


class MemoryCard(TrustReport, _Summary):
    """A memory as it appears among others."""


class ShownLink(BaseModel):
    relation: Relation
    direction: Literal["outgoing", "incoming"]
    source: str
    target: str
    title: str = Field(description="Of the memory at the other end.")
    version: int = Field(description="Of the memory at the other end.")


class MemoryDetail(MemoryCard):
    body: str
    immutable: bool
    archived: bool
    redacted: bool
    created_at: datetime
    usage: Usage
    links: list[ShownLink]
    links_next: int | None = Field(description="While more links remain: pass it as `links_after`.")
    history: list[ShownEvent] = Field(description="Empty unless asked for. Oldest first.")
    history_next: int | None = Field(description="While more history remains: pass it as `history_after`.")
