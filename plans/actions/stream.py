"""What the actions share: the plan's lock, its streams, and what follows from any change."""

import uuid
from collections.abc import Iterable

from plans.board import Board, NodeState, load_board
from plans.events import DecisionRequested, NodeEvent, ResourceFreed
from plans.models import Plan
from plans.queries import access_board
from plans.watches import update_watches
from streams import log
from streams.refusals import Conflict, Forbidden
from streams.tenancy import lock
from streams.tenancy.principal import Access, Principal


def lock_plan(slug: str) -> None:
    lock(f"plan {slug}")


def board_to_change(principal: Principal, slug: str) -> Board:
    principal.require(Access.WRITE)
    lock_plan(slug)
    board = access_board(principal, slug)
    require_in_use(board.plan)
    return board


def require_in_use(plan: Plan) -> None:
    if plan.archived:
        raise Conflict(f"'{plan.slug}' is archived. A signed-in person can restore it.", field="plan")


def require_person(principal: Principal, action: str) -> None:
    if not principal.signed_in:
        raise Forbidden(f"Only a person signed in to the dashboard can {action}, never a token.")


def refuse_decision(node: NodeState) -> None:
    if node.spec.rules.done_by_answer:
        raise Conflict(
            f"'{node.spec.id}' is a {node.spec.kind}, which only a signed-in person answers.", field="node"
        )


def require_unblocked(node: NodeState) -> None:
    if waits_for := node.waits_for:
        raise Conflict(
            f"'{node.spec.id}' is blocked by {', '.join(waits_for)}. Wait with await_node.",
            field="node",
            blockers=waits_for,
        )


def require_free_resource(node: NodeState) -> None:
    if node.resource_in_use:
        raise Conflict(
            f"{node.resource_in_use} Wait with await_node.", field="node", resource=node.spec.resource
        )


def append_to_node(principal: Principal, board: Board, payload: NodeEvent) -> None:
    repository = board.nodes[payload.node].spec.repository if payload.node in board.nodes else ""
    log.append(principal, board.stream(payload.node), payload, repository=repository, plan=board.plan.slug)
    if payload.ends_claim:
        announce_freed_resources(board, [board.nodes[payload.node]])


def announce_freed_resources(board: Board, nodes: Iterable[NodeState]) -> None:
    """For nodes whose claims are ending."""
    for node in nodes:
        if node.claim and node.claim.resource and node.status != "done":
            # A stream for each event, so that there is no lock to take out of order.
            payload = ResourceFreed(resource=node.claim.resource)
            log.append(Principal.server(board.plan.team_id), uuid.uuid4(), payload, version=1)


def advance_plan(slug: str) -> Board:
    """Runs after every change: requests the unblocked decisions, updates the watches, returns the board."""
    board = load_board(Plan.objects.defer("source").get(slug=slug))
    for key, node in board.nodes.items():
        if node.spec.rules.done_by_answer and node.status == "waiting" and not node.requested_at:
            payload = DecisionRequested(
                node=key, question=node.spec.question, options=list(node.spec.options)
            )
            append_to_node(Principal.server(board.plan.team_id), board, payload)
    update_watches(board)
    return board
