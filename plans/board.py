"""A plan's nodes with their statuses, worked out from the snapshots and the clock."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID

from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils import timezone

from plans.format.definition import GUARDS, NodeSpec
from plans.models import Node, Plan
from plans.progress import Claim, NodeOutcome, node_stream
from streams.refusals import NotFound

Status = Literal["blocked", "ready", "claimed", "waiting", "failed", "unknown", "done"]


@dataclass(slots=True)
class NodeState:
    """Where one node stands."""

    spec: NodeSpec
    asked_from: str
    number: int | None  # of its issue or pull request, as planned or as attached
    finding: NodeOutcome | None
    stored_claim: str | None
    requested_at: datetime | None
    questions: list["NodeState"] = field(default_factory=list)
    blockers: list[str] = field(default_factory=list)  # the nearest nodes before it that are not done
    held: bool = False
    status: Status = "ready"

    @property
    def claim(self) -> Claim | None:
        """The last one, which may have lapsed. Read on demand, since most are of nodes long done."""
        return Claim.model_validate_json(self.stored_claim) if self.stored_claim else None

    @property
    def lease_ends(self) -> datetime | None:
        """None with no holder, and while the holder waits for a person."""
        return claim.expires_at if self.held and not self.open_questions and (claim := self.claim) else None

    @property
    def waits_for(self) -> list[str]:
        return self.blockers + self.open_questions if self.questions else self.blockers

    @property
    def open_questions(self) -> list[str]:
        return [question.spec.id for question in self.questions if question.status != "done"]

    @property
    def service(self) -> str | None:
        """The outside service that says when it is done."""
        return "github" if self.number or self.spec.checks else self.spec.registry

    @property
    def answerable(self) -> bool:
        return self.spec.kind == "decision" and self.status in ("waiting", "failed")

    @property
    def asks_whether_to_proceed(self) -> bool:
        """Of a decision: the plan does not say which answers proceed, so the person does."""
        return not (self.asked_from or self.spec.proceeding_options())

    @property
    def reopenable(self) -> bool:
        """It has a result to forget, or a reported number that nobody is working on."""
        if self.finding and self.finding.state in ("done", "failed"):
            return True
        return self.number != self.spec.number and not self.held

    @property
    def claimable(self) -> bool:
        workable = self.spec.kind != "decision" and self.status in ("ready", "failed", "unknown")
        return workable and not (self.held or self.waits_for)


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
                if node.spec.kind in GUARDS and node.status == "done":
                    guards.append(node)
        return guards


def load_boards(plans: Sequence[Plan]) -> list[Board]:
    """In one query."""
    nodes: dict[str, dict[str, NodeState]] = {str(plan.id): {} for plan in plans}
    # As text, which pydantic reads in half the time that it takes to go through Python's own objects.
    texts = [Cast(column, TextField()) for column in ("plan_id", "spec", "finding", "claim")]
    rows = Node.objects.filter(plan__in=plans).order_by("position")
    for plan_id, stored_spec, finding, claim, asked_from, attached, requested_at in rows.values_list(
        *texts, "asked_from", "attached_number", "requested_at"
    ):
        spec = NodeSpec.model_validate_json(stored_spec)
        found = NodeOutcome.model_validate_json(finding) if finding else None
        nodes[plan_id][spec.id] = NodeState(
            spec, asked_from, spec.number or attached, found, claim, requested_at
        )
    now = timezone.now()
    return [Board(plan, _worked_out(nodes[str(plan.id)], now)) for plan in plans]


def load_board(plan: Plan) -> Board:
    return load_boards([plan])[0]


def _worked_out(nodes: dict[str, NodeState], now: datetime) -> dict[str, NodeState]:
    for node in nodes.values():
        if node.asked_from:
            nodes[node.asked_from].questions.append(node)
    planned = (node for node in nodes.values() if not node.asked_from)
    nodes = {one.spec.id: one for node in planned for one in (*node.questions, node)}
    for node in nodes.values():
        # A node can be seen done out of turn, such as a package published before its decision.
        # What held it back then holds back the work after it.
        for need in node.spec.needs:
            earlier = nodes[need]
            node.blockers += earlier.waits_for if earlier.status == "done" else [need]
        if len(node.blockers) > 1:
            node.blockers = list(dict.fromkeys(node.blockers))
        if node.finding and node.finding.state == "done":
            node.status = "done"
            continue
        claim = node.claim
        # A lease does not run out while its holder waits for a person.
        node.held = claim is not None and (claim.expires_at > now or bool(node.open_questions))
        node.status = _unfinished_status(node, claim if node.held else None)
    return nodes


def _unfinished_status(node: NodeState, claim: Claim | None) -> Status:
    finding = node.finding
    if node.questions and node.open_questions:
        return "waiting"
    if finding and finding.state == "failed" and not (claim and claim.claimed_at > finding.at):
        return "failed"
    if node.blockers:
        return "blocked"
    if node.spec.kind == "decision":
        return "waiting"
    if claim:
        return "claimed"
    return "unknown" if node.service and not (finding and finding.state == "open") else "ready"
