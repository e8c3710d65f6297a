"""The arguments and results of the plan operations."""

import operator
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from memories.baselines import Commit as FullCommit
from memories.schemas import CallersCheckout, MemoryCard, RepositorySpelling, Slug
from plans.board import Status
from plans.fields import MAX_NODES, Number, Options, Question
from plans.kinds import KindName
from stoat_common.anchors.states import Presence
from streams.log.feed import ShownEvent
from streams.log.payloads import Origin
from streams.operations.arguments import LINE, PROSE, Arguments, Position, WaitSeconds
from streams.tenancy.principal import Actor


def _commit(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{4,64}", commit := text.strip().lower()):
        raise ValueError("must be a commit's hash, such as 1a2b3c4.")
    return commit


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


_IF_ANY = Field(exclude_if=operator.not_)
_NUMBER_AS_TEXT = BeforeValidator(_as_text)

NodeId = Annotated[str, Field(max_length=100), LINE, _NUMBER_AS_TEXT]
ClaimId = Annotated[str, Field(max_length=100)]
Note = Annotated[str, Field(max_length=8000), PROSE]
Commit = Annotated[str, Field(max_length=100), AfterValidator(_commit)]
PullRequest = Annotated[str, Field(max_length=500), LINE, _NUMBER_AS_TEXT]
Count = Annotated[int, Field(ge=0, lt=2**31)]


class SaveArguments(Arguments):
    yaml: str
    expected_version: int | None = None
    discard: Annotated[str, Field(max_length=100)] | None = Field(
        None, description="From a refusal that lists lost progress."
    )


class ListArguments(Arguments):
    include_archived: bool = False
    offset: Position = 0


class GetArguments(Arguments):
    plan: Slug
    node: NodeId | None = Field(None, description="Only this node, with its history.")
    include_yaml: bool = False


class NextArguments(Arguments):
    plan: Slug | None = None
    repository: RepositorySpelling | None = None


class NodeArguments(Arguments):
    plan: Slug
    node: NodeId


class ClaimArguments(NodeArguments):
    minutes: Annotated[float, Field(gt=0, le=1440)] = 30
    checkout: CallersCheckout = None


class HolderArguments(NodeArguments):
    claim: ClaimId


class ReleaseArguments(HolderArguments):
    note: Note | None = None


class ReportArguments(HolderArguments):
    note: Note
    done: bool = False
    no_changes: bool = False  # the task rightly changed no file
    commits: Annotated[list[Commit], Field(max_length=100)] = []
    pull_requests: Annotated[list[PullRequest], Field(max_length=20)] = Field(
        [], description="URLs or numbers."
    )
    number: Number | None = Field(None, description="Of this node's issue or pull request, once it exists.")


class AwaitArguments(NodeArguments):
    timeout: WaitSeconds = 30


class AskArguments(HolderArguments):
    question: Question
    options: Options = []
    why: Question = ""


class AnswerArguments(NodeArguments):
    answer: Annotated[str, Field(max_length=2000), PROSE, AfterValidator(str.strip)]
    reason: Note | None = None
    proceeds: bool | None = Field(None, description="The person's choice, where the plan leaves it open.")
    seen: str = Field(description="The state of the decision as the person saw it.")


class ReportCounts(Arguments):
    """What a gate's JUnit or TRX reports hold."""

    passed: Count
    failed: Count
    skipped: Count


class GateRequest(NodeArguments):
    command: Annotated[list[Annotated[str, Field(max_length=4000)]], Field(min_length=1, max_length=500)]
    repository: RepositorySpelling | None = None


class GateArguments(GateRequest):
    exit_code: Annotated[int, Field(ge=-(2**31), lt=2**32)]
    commit: Commit
    clean: bool = Field(description="Whether the tree matched the commit, before and after the run.")
    tests: ReportCounts | None = None
    work_not_found: Annotated[list[NodeId], Field(max_length=MAX_NODES)] = Field(
        [], description="Earlier nodes whose commits were not found in this one."
    )


class LandingReport(Arguments):
    repository: RepositorySpelling
    commit: Annotated[FullCommit, Field(min_length=40, description="The team view's tip.")]
    findings: Annotated[dict[str, Presence], Field(max_length=MAX_NODES, description="By awaited anchor.")]


class LandingReported(BaseModel):
    accepted: bool = Field(description="False if the team view is at another commit by now, or is disputed.")
    awaited: list[str] = Field([], description="Anchors that are still to be judged at that commit.")


class Saved(BaseModel):
    plan: str
    version: int
    added: list[str] = []
    changed: list[str] = []
    removed: list[str] = []
    reset: list[str] = Field([], description="Changed so that their progress starts again.")
    lost: list[str] = Field([], description="The progress that `discard` gave up.")


class PlanCard(BaseModel):
    plan: str
    title: str
    version: int
    repositories: list[str]
    done: bool
    archived: bool
    counts: dict[str, int] = Field(description="How many nodes have each status.")
    author: Actor
    updated_at: datetime


class Plans(BaseModel):
    plans: list[PlanCard]
    next_offset: int | None = Field(
        None, description="If more remain, pass it as `offset`.", exclude_if=lambda offset: offset is None
    )


@dataclass(slots=True, kw_only=True)
class NodeCard:
    # Not a model: a plan has up to a thousand, and validating them would be half the time of reading it.
    plan: str
    id: str
    kind: KindName
    title: str
    status: Status
    origin: Annotated[Origin | None, Field(description="Null until something is seen or said of it.")] = None
    holder: Actor | None = None
    claimable: bool
    guard: Annotated[bool, _IF_ANY, Field(description="Only a person can weaken it.")] = False
    watched: Annotated[bool, _IF_ANY, Field(description="Stoat sees when it is done.")] = False
    repository: Annotated[str, _IF_ANY] = ""
    needs: tuple[str, ...]
    blockers: Annotated[list[str], _IF_ANY]
    reason: Annotated[str | None, _IF_ANY] = None
    by: Annotated[Actor | None, _IF_ANY] = None
    reported_by_client: Annotated[
        bool, _IF_ANY, Field(description="Observed by the client of the token in `by`, not by Stoat.")
    ] = False
    at: Annotated[datetime | None, _IF_ANY] = None
    evidence: Annotated[dict[str, Any] | None, _IF_ANY] = None
    expires_at: Annotated[datetime | None, _IF_ANY] = None
    description: Annotated[str, _IF_ANY] = ""
    number: Annotated[int | None, _IF_ANY] = None
    run: Annotated[str, _IF_ANY] = ""
    checks: Annotated[str, _IF_ANY] = ""
    required_checks: Annotated[tuple[str, ...], _IF_ANY] = ()
    question: Annotated[str, _IF_ANY] = ""
    options: Annotated[tuple[str, ...], _IF_ANY] = ()
    proceed_on: Annotated[tuple[str, ...], _IF_ANY] = ()
    asked_from: Annotated[str, _IF_ANY] = ""
    registry: Annotated[str | None, _IF_ANY] = None
    package: Annotated[str, _IF_ANY] = ""
    version: Annotated[str, _IF_ANY] = ""
    holds: Annotated[str, _IF_ANY] = ""
    resource: Annotated[str, _IF_ANY] = ""
    resource_holder: Annotated[str, _IF_ANY, Field(description="Who else holds its resource.")] = ""


class PlanDetail(PlanCard):
    description: str
    nodes: list[NodeCard] = Field(description="Each after those that it needs.")
    claimable_kinds: list[str] = Field(description="The kinds of node that agents work on.")
    history: Annotated[list[ShownEvent] | None, _IF_ANY] = None
    yaml: Annotated[str | None, _IF_ANY] = None


class Ready(BaseModel):
    version: int | None = Field(description="Of the plan, if one was named.")
    nodes: list[NodeCard]
    total: int = Field(description="How many are ready; `nodes` holds the first of them.")
    stuck: list[NodeCard] = Field(description="Failed, unknown or waiting. Some are claimable.")


class HandOver(BaseModel):
    """What an earlier holder left."""

    by: Actor
    at: datetime
    note: str
    commits: list[str] = []
    pull_requests: list[str] = []


class EarlierWork(BaseModel):
    """What a needed node came to, with its last holder's final report."""

    id: str
    kind: KindName
    title: str
    repository: Annotated[str, _IF_ANY]
    result: str
    by: Annotated[Actor | None, _IF_ANY]
    note: Annotated[str, _IF_ANY]
    commits: list[str]
    pull_requests: list[str]


class Answer(BaseModel):
    id: str
    question: str
    answer: str
    reason: str | None
    proceeds: bool
    by: Actor


class Lease(BaseModel):
    expires_at: datetime


class Claimed(Lease):
    claim: str
    node: NodeCard
    instructions: str = Field(description="What to do for this kind of node, which it calls `work`.")
    notes: list[HandOver] = Field(description="The latest reports on this node, oldest first.")
    answers: list[Answer] = Field(description="To this node's questions, and to the decisions that it needs.")
    earlier_work: list[EarlierWork] = Field(
        description="The nodes that it needs, also through gates and decisions, the nearest first."
    )
    earlier_work_omitted: Annotated[int, _IF_ANY, Field(description="How many more get_plan has.")] = 0
    memories: list[MemoryCard]


class NodeStatus(BaseModel):
    plan: str
    id: str
    status: Status
    origin: Origin | None
    reason: str | None
    expires_at: datetime | None


class GateCheck(NodeStatus):
    builds_on: dict[str, list[str]] = Field(
        description="By earlier node, the commits that a run should hold."
    )


class Awaited(BaseModel):
    ready: bool = Field(description="Whether all that it waits for is done, and its resource is free.")
    status: Status
    blockers: list[str]
    reasons: dict[str, str] = Field(description="Where each blocker stands.")
    answers: list[Answer]
