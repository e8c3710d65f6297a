"""Trust as callers see it, and what clients report."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import AfterValidator, BaseModel, Field

from memories.baselines import Commit, Digest, Name, StoredBaseline, clean_name
from stoat_common.anchors.doubt import MAX_NAME_LENGTH, MAX_NAMES, Doubt
from stoat_common.anchors.states import State
from streams.operations.arguments import Arguments

Trust = Literal["trusted", "stale", "unverified", "unanchored"]
MAX_FINDINGS = 5000

_Repository = Annotated[str, Field(max_length=1000)]
_Source = Annotated[
    str,
    Field(max_length=250, description="The name of the clone's remote, if that is not `repository`."),
    AfterValidator(clean_name),
]
_Reason = Annotated[str, Field(pattern=r"^[a-z_]{0,40}$")]  # open, since a newer client may know more


_Names = Annotated[list[Annotated[str, Field(max_length=MAX_NAME_LENGTH)]], Field(max_length=MAX_NAMES)]


class Evidence(BaseModel, frozen=True):
    """What a client found when it weighed a changed anchor against the memory's text."""

    version: int = Field(ge=1, lt=2**31, description="Of the memory. It is weighed again when that changes.")
    value_changed: bool = Field(False, description="The anchor is a key or a pin.")
    nearly_holds: bool = Field(False, description="Its quotation fails by a detail, or has moved.")
    left: _Names = Field([], description="Names and values that the memory mentions and the code has lost.")
    entered: _Names = Field([], description="Those that the code has gained.")


class ShownAnchor(BaseModel):
    target: str
    state: State
    reason: str | None = Field(None, description="Why it is unverified.")
    problem: str | None = Field(
        None, description="Why its author's commit gave no baseline.", exclude_if=lambda text: text is None
    )
    moved_to: str | None = None
    changed_uses: list[str] = Field(
        [], description="What it uses that has changed.", exclude_if=lambda names: not names
    )
    changed_around: bool = Field(
        False,
        description="Its condition holds, and the rest has changed.",
        exclude_if=lambda is_so: not is_so,
    )
    is_broken: bool = Field(False, exclude=True)  # its condition no longer holds
    evidence: Evidence | None = Field(None, exclude=True)  # callers get the memory's `doubt_cause`


class Judged(BaseModel):
    against: Literal["checkout", "team_view"]
    repository: str
    checkout: str | None
    branch: str | None
    commit: str | None
    reported_at: datetime
    baseline: int = Field(
        description="The baseline that fits best, from 1. A pending revision's is negative."
    )


class Wording(BaseModel):
    version: int
    title: str
    excerpt: str


class TrustReport(BaseModel):
    integrity: float = 1.0
    trust: Trust = "unanchored"
    doubt: Doubt | None = Field(
        None, description="How likely a stale memory is to be false.", exclude_if=lambda doubt: doubt is None
    )
    doubt_cause: str | None = Field(
        None, description="Why it is high.", exclude_if=lambda cause: cause is None
    )
    anchors: list[ShownAnchor] = []
    judged: Judged | None = None
    previous_wording: Wording | None = Field(
        None,
        description="What the memory said before a change whose code has not arrived here.",
        exclude_if=lambda wording: wording is None,
    )


class ReportedFinding(BaseModel, frozen=True):
    state: State
    reason: _Reason = ""
    unreached: _Reason = ""
    # Cleaned as they are stored: most of a large report is unchanged, and cleaning is expensive.
    moved_to: str = ""
    changed_uses: Annotated[tuple[str, ...], Field(max_length=50)] = ()
    evidence: Evidence | None = None


ReportedFindings = Annotated[dict[UUID, ReportedFinding], Field(max_length=MAX_FINDINGS)]


class PartialReport(BaseModel, frozen=True):
    """Findings for one request alone. It is refused with the `wanted` anchors if its reply needs more."""

    name: Name = ""
    branch: Name = ""
    commit: Commit = ""
    findings: ReportedFindings = {}
    final: bool = Field(False, description="Answer anyway. What has no finding is unverified.")


class CheckoutName(BaseModel, frozen=True):
    """The caller's checkout. Without an id, or with one that it never reported, nothing there is verified."""

    repository: _Repository
    id: Digest = ""
    partial: PartialReport | None = Field(None, exclude_if=lambda report: report is None)


class RegisteredCheckout(CheckoutName, frozen=True):
    """A checkout whose `repository` has been looked up already, and is the team's name for it."""


class CheckoutReport(Arguments):
    repository: _Repository
    id: Annotated[Digest, Field(min_length=16)]
    source: _Source = ""
    name: Name = ""
    branch: Name = ""
    commit: Commit = ""
    after: Digest = Field("", description="The state that these findings amend. Empty: they replace all.")
    state: Digest = Field("", description="Names the state that they lead to.")
    findings: ReportedFindings = {}


class DeferredReport(CheckoutReport):
    """A report with no new findings, and the team view as the client expects it to stand."""

    view_branch: Name = ""
    view_commit: Commit = ""


class WantedAnchor(BaseModel):
    id: UUID
    slug: str
    baseline: int
    position: int
    target: str
    fingerprints: dict[str, Any] | None
    committed: bool
    outdated: bool
    commit: str
    branch: str
    checkout: str
    taken_at: datetime
    completed: bool = Field(description="A client has already added the blob ids that its fingerprints lack.")
    provisional: bool = Field(description="Its memory came from a commit, and was not yet confirmed.")


class TeamViewState(BaseModel):
    branch: str = ""
    commit: str = ""
    dropped_commit: str = ""
    disputed_by: str = Field("", description="Set while it is in doubt: a commit that a later tip must hold.")
    age_seconds: float = Field(0, description="Since the tip was reported.")
    movable: bool = Field(True, description="Whether a clone of the caller's `source` may move it.")
    unreported: list[UUID] = []
    awaited: list[str] = Field([], description="Anchors that plans await, to judge for report_landed.")


class CheckoutReported(BaseModel):
    accepted: bool = Field(True, description="False if `after` is not the server's state: send everything.")
    wanted: list[WantedAnchor] = Field([], description="Some or all of the anchors that lack a finding.")
    gone: list[UUID] = []
    applies_to: list[list[str]] = Field([], description="Of the memories that recall covers here.")
    team_view: TeamViewState | None = Field(None, description="For a caller who may report it.")


class TeamViewArguments(Arguments):
    repository: _Repository
    source: _Source = ""


class TeamViewDispute(TeamViewArguments):
    commit: Annotated[Commit, Field(min_length=40, description="The tip as the caller last saw it.")]
    disputes: Annotated[Commit, Field(min_length=40, description="The view's tip.")]


class TeamViewReport(TeamViewArguments):
    branch: Annotated[Name, Field(min_length=1)]
    commit: Annotated[Commit, Field(min_length=40)]
    replaces: Commit = Field(
        "", description="The view's tip. The caller vouches that `commit` is no earlier."
    )
    forced: bool = Field(False, description="A force-push took `replaces` off the branch.")
    settles: bool = Field(False, description="It ends a dispute: `commit` holds the view's `disputed_by`.")
    verified: bool = Field(False, description="The remote has just named this branch and tip.")
    findings: ReportedFindings = {}


class TeamViewReported(BaseModel):
    accepted: bool = Field(description="False if the view has another branch or tip by now.")
    deferred: list[UUID] = Field([], description="Findings that were too many to store now. Send them again.")
    landed: bool = Field(
        False, description="Pending changes took effect, so there may be new anchors to judge."
    )
    awaited: list[str] = Field([], description="Anchors that plans await, to judge for report_landed.")


class Anchored(BaseModel):
    """A memory's anchors and baselines, in the form that record_memory takes."""

    anchors: list[str] = []
    baselines: list[StoredBaseline] = []
