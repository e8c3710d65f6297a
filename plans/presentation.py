"""Builds the results of the plan operations from boards."""

from collections import Counter

from accounts.queries import find_repository
from plans import events, queries
from plans.board import Board, NodeState
from plans.hand_off import needed_nodes
from plans.kinds import KINDS
from plans.schemas import Answer, Awaited, HandOver, NodeCard, NodeStatus, PlanCard, PlanDetail, Ready
from streams.log.feed import ShownEvent
from streams.tenancy.principal import Principal

_MAX_READY = 50
_MAX_NOTES = 10
_MAX_HISTORY = 50


def _reason(node: NodeState) -> str | None:
    if node.status == "waiting" and node.resource_in_use:
        return node.resource_in_use
    if node.status == "waiting":
        return f"A person has yet to answer {', '.join(node.open_questions) or 'this'}."
    if node.outcome:
        return node.outcome.reason
    if node.status == "unknown" and node.observer:
        return f"There is no answer from {node.observer.name} yet."
    if node.spec.rules.done_by_team_view:
        return (
            f"Nobody has reported on it. Fetch a clone of {node.spec.repository} and run `stoat sync` there, "
            "with a write token that sees this plan."
        )
    return None


def node_card(board: Board, node: NodeState) -> NodeCard:
    card = NodeCard(
        **{**vars(node.spec), "title": node.spec.label(), "number": node.number},
        plan=board.plan.slug,
        status=node.status,
        claimable=node.claimable,
        guard=node.spec.rules.is_guard,
        watched=node.is_observed,
        resource_holder=node.resource_holder,
        blockers=node.waits_for,
        reason=_reason(node),
        asked_from=node.asked_from,
    )
    if node.spec.options and not node.asked_from:
        card.proceed_on = node.spec.proceeding_options()
    if node.questions:
        card.needs += tuple(question.spec.id for question in node.questions)
    if outcome := node.outcome:
        card.origin, card.by, card.at = outcome.origin, outcome.by, outcome.at
        card.evidence, card.reported_by_client = outcome.evidence, outcome.reported_by_client
    if claim := node.live_claim:
        card.holder, card.expires_at = claim.holder, node.lease_ends
        if node.status == "claimed" and not node.outcome:
            card.origin, card.by, card.at = "asserted", claim.holder, claim.claimed_at
    return card


def node_status(board: Board, key: str) -> NodeStatus:
    return NodeStatus.model_validate(node_card(board, board.node(key)), from_attributes=True)


def plan_card(board: Board) -> PlanCard:
    plan = board.plan
    return PlanCard(
        plan=plan.slug,
        title=plan.title,
        version=plan.version,
        repositories=plan.repositories,
        done=plan.done,
        archived=plan.archived,
        counts=Counter(str(node.status) for node in board.nodes.values()),
        author=plan.author,
        updated_at=plan.updated_at,
    )


def plan_detail(
    principal: Principal, board: Board, key: str | None = None, *, with_yaml: bool = False
) -> PlanDetail:
    """With a `key`, it holds only that node, and its history."""
    nodes = [board.node(key)] if key else board.nodes.values()
    return PlanDetail(
        **dict(plan_card(board)),
        description=board.plan.description,
        nodes=[node_card(board, node) for node in nodes],
        claimable_kinds=[name for name, kind in KINDS.items() if not kind.done_by_answer],
        history=history(principal, board, key) if key else None,
        yaml=board.plan.source if with_yaml else None,
    )


def history(principal: Principal, board: Board, key: str) -> list[ShownEvent]:
    types = events.event_types(events.NodeEvent) - events.event_types(events.ClaimRenewed)
    return queries.node_history(principal, board, key, types, _MAX_HISTORY)


def ready_work(principal: Principal, plan: str | None = None, repository: str | None = None) -> Ready:
    """With a `repository`: its nodes, and those that name none in a plan that involves it."""
    named = queries.access_board(principal, plan) if plan else None
    name = find_repository(principal, repository) if repository else None
    work = Ready(version=named.plan.version if named else None, nodes=[], total=0, stuck=[])
    for board in [named] if named else queries.boards_of(queries.active_plans(principal), principal):
        for node in board.nodes.values():
            if board.plan.archived or (repository and not _concerns(board, node, name)):
                continue
            if node.status == "ready":
                work.total += 1
                if len(work.nodes) < _MAX_READY:
                    work.nodes.append(node_card(board, node))
            elif node.status in ("failed", "unknown", "waiting") and len(work.stuck) < _MAX_READY:
                work.stuck.append(node_card(board, node))
    return work


def _concerns(board: Board, node: NodeState, repository: str | None) -> bool:
    involved = [node.spec.repository] if node.spec.repository else board.plan.repositories
    return not involved or repository in involved


def notes(principal: Principal, board: Board, key: str) -> list[HandOver]:
    types = events.event_types(events.NodeReported, events.NodeReleased)
    return [
        HandOver.model_validate({**event.data, "by": event.actor, "at": event.at})
        for event in queries.node_history(principal, board, key, types, _MAX_NOTES)
        if event.data.get("note")
    ]


def answers(board: Board, node: NodeState) -> list[Answer]:
    related = [*needed_nodes(board, node), *node.questions, node]
    return [
        Answer(
            id=decision.spec.id,
            question=decision.spec.question,
            answer=decision.outcome.evidence.get("answer", ""),
            reason=decision.outcome.evidence.get("reason"),
            proceeds=decision.outcome.state == "done",
            by=decision.outcome.by,
        )
        for decision in related
        if decision.spec.rules.done_by_answer and decision.outcome
    ]


def awaited(board: Board, node: NodeState) -> Awaited:
    if node.asked_from:  # whoever awaits a question means to wait for its answer
        blockers = [] if node.status == "done" else [node]
    else:
        blockers = [board.nodes[key] for key in node.waits_for]
    reasons = {blocker.spec.id: f"{blocker.status}. {_reason(blocker) or ''}".strip() for blocker in blockers}
    if node.resource_in_use:
        reasons[node.spec.id] = node.resource_in_use
    return Awaited(
        ready=not reasons,
        status=node.status,
        blockers=[blocker.spec.id for blocker in blockers],
        reasons=reasons,
        answers=answers(board, node),
    )
