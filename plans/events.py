"""What can happen to a plan. The plan has a stream for its edits, and each node one for its progress."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from plans.kinds import NodeSpec
from plans.progress import State
from streams.log.payloads import EVENT_TYPES, EventPayload, stored_as
from streams.models import Subject
from streams.tenancy.viewer import Viewer


class PlanEvent(EventPayload, frozen=True):
    def shown(self, viewer: Viewer, subjects: Sequence[Subject]) -> dict[str, Any]:
        # A claim's id is its holder's proof, and a whole plan is too much for a feed.
        return self.model_dump(mode="json", exclude_none=True, exclude={"claim", "source", "nodes"})


@stored_as("PlanSaved", version=1)
class PlanSaved(PlanEvent, frozen=True):
    erasable = frozenset({"title", "description", "source", "nodes"})

    version: int
    title: str = ""
    description: str = ""
    source: str = ""
    nodes: list[NodeSpec] = []  # each after those that it needs
    repositories: list[str]
    added: list[str]
    changed: list[str]
    removed: list[str]
    reset: list[str]  # changed so that their outcomes no longer hold
    replaced: list[str]  # changed into other work, so that claims and questions end too


@stored_as("PlanArchived", version=1)
class PlanArchived(PlanEvent, frozen=True):
    pass


@stored_as("PlanRestored", version=1)
class PlanRestored(PlanEvent, frozen=True):
    pass


class NodeEvent(PlanEvent, frozen=True):
    node: str

    @property
    def ends_claim(self) -> bool:
        return False


@stored_as("NodeClaimed", version=1)
class NodeClaimed(NodeEvent, frozen=True):
    claim: UUID
    minutes: float
    expires_at: datetime
    resource: str | None = None


@stored_as("ClaimRenewed", version=1)
class ClaimRenewed(NodeEvent, frozen=True):
    expires_at: datetime


@stored_as("NodeReleased", version=1)
class NodeReleased(NodeEvent, frozen=True):
    erasable = frozenset({"note"})

    note: str | None = None

    @property
    def ends_claim(self) -> bool:
        return True


@stored_as("ClaimLapsed", version=1)
class ClaimLapsed(NodeEvent, frozen=True):
    origin = "observed"

    @property
    def ends_claim(self) -> bool:
        return True


@stored_as("NodeReported", version=1)
class NodeReported(NodeEvent, frozen=True):
    erasable = frozenset({"note", "pull_requests"})

    note: str = ""
    commits: list[str]
    pull_requests: list[str] = []
    expires_at: datetime


@stored_as("NumberAttached", version=1)
class NumberAttached(NodeEvent, frozen=True):
    number: int


@stored_as("NodeReopened", version=2)
class NodeReopened(NodeEvent, frozen=True):
    keeps_claim: bool  # someone is at work on it, who keeps the claim and the number they reported

    @classmethod
    def upcast(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        return {**fields, "keeps_claim": False}


@stored_as("QuestionAsked", version=1)
class QuestionAsked(NodeEvent, frozen=True):
    """Adds the decision `node`, which `asked_from` waits for."""

    erasable = frozenset({"question", "options", "why"})

    asked_from: str
    question: str = ""
    options: list[str] = []
    why: str = ""


@stored_as("DecisionRequested", version=1)
class DecisionRequested(NodeEvent, frozen=True):
    """Nothing stands before this decision any more: it has begun to wait for a person."""

    origin = "observed"
    erasable = frozenset({"question", "options"})

    question: str = ""
    options: list[str] = []


class OutcomeEvent(NodeEvent, frozen=True):
    """Says where a node stands, and on what evidence."""

    erasable = frozenset({"reason", "evidence"})

    state: State
    reason: str = ""
    evidence: dict[str, Any] = {}

    @property
    def ends_claim(self) -> bool:
        return self.state == "done"


@stored_as("TaskCompleted", version=1)
class TaskCompleted(OutcomeEvent, frozen=True):
    pass


@stored_as("DecisionAnswered", version=1)
class DecisionAnswered(OutcomeEvent, frozen=True):
    pass


@stored_as("NodeObserved", version=1)
class NodeObserved(OutcomeEvent, frozen=True):
    """What a code host, a registry or the team view showed."""

    origin = "observed"


@stored_as("GateObserved", version=1)
class GateObserved(OutcomeEvent, frozen=True):
    """A run of the command that the gate declares."""

    origin = "observed"


@stored_as("GateAsserted", version=1)
class GateAsserted(OutcomeEvent, frozen=True):
    """A run of a command that the caller chose, for a gate that declares none."""


@stored_as("ResourceFreed", version=1)
class ResourceFreed(EventPayload, frozen=True):
    """It names no plan, so that it wakes those who wait in any, even if they cannot see the holder's."""

    origin = "observed"

    resource: str

    def shown(self, viewer: Viewer, subjects: Sequence[Subject]) -> dict[str, Any]:
        return {} if viewer.principal.limited else {"resource": self.resource}


def event_types(*bases: type[EventPayload]) -> frozenset[str]:
    return frozenset(name for name, payload_class in EVENT_TYPES.items() if issubclass(payload_class, bases))
