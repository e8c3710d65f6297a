"""A plan's nodes with their statuses, worked out from the snapshots and the clock."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from plans.kinds import NodeSpec
from plans.leases import lapsed_claims
from plans.models import Node, Plan
from plans.observers.protocol import Observer
from plans.progress import Claim, NodeOutcome, node_stream
from plans.resources import resource_holders
from streams.refusals import NotFound
from streams.tenancy.principal import Principal

Status = Literal["blocked", "ready", "claimed", "waiting", "failed", "unknown", "done"]


@dataclass(slots=True)
class NodeState:
    """A node with its progress and status."""

    spec: NodeSpec
    asked_from: str
    number: int | None  # of its issue or pull request, as planned or as attached
    outcome: NodeOutcome | None
    stored_claim: str | None
    requested_at: datetime | None
    held: bool  # it has a claim that has not lapsed, and is not done
    questions: list["NodeState"] = field(default_factory=list)
    dependents: list["NodeState"] = field(default_factory=list, repr=False, compare=False)
    asker: "NodeState | None" = field(default=None, repr=False, compare=False)  # of a question
    blockers: list[str] = field(default_factory=list)  # the nearest nodes before it that are not done
    status: Status = "ready"
    resource_holder: str = ""  # who else holds the resource that it would need, as the caller may be told

    @property
    def claim(self) -> Claim | None:
        """The last one, which may have lapsed. Read on demand, since most are of nodes long done."""
        return Claim.model_validate_json(self.stored_claim) if self.stored_claim else None

    @property
    def live_claim(self) -> Claim | None:
        return self.claim if self.held else None

    @property
    def lease_ends(self) -> datetime | None:
        """None with no holder, and while the holder waits for a person."""
        claim = self.live_claim
        return claim.expires_at if claim and not self.open_questions else None

    @property
    def waits_for(self) -> list[str]:
        return self.blockers + self.open_questions if self.questions else self.blockers

    @property
    def open_questions(self) -> list[str]:
        return [question.spec.id for question in self.questions if question.status != "done"]

    @property
    def work_after(self) -> list[NodeSpec]:
        """Every node that needs this one, directly or not."""
        found: dict[str, NodeSpec] = {}
        to_visit = list(self.dependents)
        while to_visit:
            node = to_visit.pop()
            if node.spec.id not in found:
                found[node.spec.id] = node.spec
                to_visit += node.dependents
        return list(found.values())

    @property
    def numbered_spec(self) -> NodeSpec:
        """The spec, with the number that a holder reported if the plan gives none."""
        return self.spec.model_copy(update={"number": self.number}) if self.has_reported_number else self.spec

    @property
    def has_reported_number(self) -> bool:
        return self.number != self.spec.number

    @property
    def observer(self) -> Observer | None:
        return self.spec.rules.observer(self.numbered_spec)

    @property
    def is_observed(self) -> bool:
        """Whether Stoat follows it, on an outside service or in the team view."""
        return self.spec.rules.done_by_team_view or self.observer is not None

    @property
    def resource_in_use(self) -> str:
        """A sentence, if another node's claim holds its resource."""
        return (
            self.resource_holder and f"The resource '{self.spec.resource}' is held by {self.resource_holder}."
        )

    @property
    def answerable(self) -> bool:
        return self.spec.rules.done_by_answer and self.status in ("waiting", "failed")

    @property
    def asks_whether_to_proceed(self) -> bool:
        """Whether the person must choose Proceed or Stop, because the plan names no answers that proceed."""
        return not (self.asked_from or self.spec.proceeding_options())

    @property
    def reopenable(self) -> bool:
        """Whether it has an outcome to clear, or a reported number that nobody is working on."""
        if self.outcome and self.outcome.state in ("done", "failed"):
            return True
        return self.has_reported_number and not self.held

    @property
    def claimable(self) -> bool:
        workable = not self.spec.rules.done_by_answer and self.status in ("ready", "failed", "unknown")
        return workable and not (self.held or self.waits_for or self.resource_holder)


@dataclass(frozen=True)
class Board:
    plan: Plan
    nodes: dict[str, NodeState]  # each after those that it needs

    def node(self, key: str) -> NodeState:
        if key not in self.nodes:
            raise NotFound(f"the plan '{self.plan.slug}' has no node '{key}'.", field="node", see="get_plan")
        return self.nodes[key]

    def stream(self, key: str) -> UUID:
        return node_stream(self.plan.id, key)

    def passed_guards_after(self, key: str) -> list[NodeState]:
        """The gates and decisions that need this node, directly or not, and are done."""
        reached, guards = {key}, []
        for node in self.nodes.values():
            if reached.intersection(node.spec.needs):
                reached.add(node.spec.id)
                if node.spec.rules.is_guard and node.status == "done":
                    guards.append(node)
        return guards


def load_boards(plans: Sequence[Plan], principal: Principal | None = None) -> list[Board]:
    """Loads them all at once. A resource's holder in another plan is named only if `principal` sees it."""
    nodes: dict[str, dict[str, NodeState]] = {str(plan.id): {} for plan in plans}
    # As text, which pydantic reads in half the time that it takes to go through Python's own objects.
    texts = [Cast(column, TextField()) for column in ("plan_id", "spec", "finding", "claim")]
    rows = Node.objects.filter(plan__in=plans).order_by("position")
    rows = rows.annotate(lapsed=Q(id__in=lapsed_claims().filter(plan__in=plans).values("id")))
    values = rows.values_list(*texts, "asked_from", "attached_number", "requested_at", "lapsed")
    for plan_id, spec_json, outcome_json, claim_json, asked_from, attached, requested_at, lapsed in values:
        spec = NodeSpec.model_validate_json(spec_json)
        outcome = NodeOutcome.model_validate_json(outcome_json) if outcome_json else None
        held = claim_json is not None and not lapsed
        nodes[plan_id][spec.id] = NodeState(
            spec, asked_from, spec.number or attached, outcome, claim_json, requested_at, held
        )
    boards = [Board(plan, _with_statuses(nodes[str(plan.id)])) for plan in plans]
    _note_resource_holders(boards, principal)
    return boards


def load_board(plan: Plan, principal: Principal | None = None) -> Board:
    return load_boards([plan], principal)[0]


def _note_resource_holders(boards: list[Board], principal: Principal | None) -> None:
    wanting = [
        (board.plan, node)
        for board in boards
        for node in board.nodes.values()
        if node.spec.resource and node.claimable
    ]
    holders = resource_holders({node.spec.resource for _, node in wanting})
    for plan, node in wanting:
        if holder := holders.get(node.spec.resource):
            is_seen = holder.plan == plan.slug or (principal and holder.is_seen_by(principal))
            node.resource_holder = str(holder) if is_seen else "a claim in another plan"
            if node.status == "ready":
                node.status = "waiting"


def _with_statuses(nodes: dict[str, NodeState]) -> dict[str, NodeState]:
    for node in nodes.values():
        if node.asked_from:
            node.asker = nodes[node.asked_from]
            node.asker.questions.append(node)
    planned = (node for node in nodes.values() if not node.asked_from)
    nodes = {one.spec.id: one for node in planned for one in (*node.questions, node)}
    for node in nodes.values():
        # A node can be seen done out of turn, such as a package published before its decision.
        # What held it back then holds back the work after it.
        for need in node.spec.needs:
            earlier = nodes[need]
            earlier.dependents.append(node)
            node.blockers += earlier.waits_for if earlier.status == "done" else [need]
        if len(node.blockers) > 1:
            node.blockers = list(dict.fromkeys(node.blockers))
        if node.outcome and node.outcome.state == "done":
            node.status, node.held = "done", False
        else:
            node.status = _unfinished_status(node)
    return nodes


def _unfinished_status(node: NodeState) -> Status:
    outcome, claim = node.outcome, node.live_claim
    if node.questions and node.open_questions:
        return "waiting"
    if outcome and outcome.state == "failed" and not (claim and claim.claimed_at > outcome.at):
        return "failed"
    if node.blockers:
        return "blocked"
    if node.spec.rules.done_by_answer:
        return "waiting"
    if claim:
        return "claimed"
    return "unknown" if node.is_observed and not (outcome and outcome.state == "open") else "ready"
