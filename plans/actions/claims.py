"""Claims: one holder for a node at a time, for as long as the lease is renewed."""

import uuid
from datetime import datetime

from plans.actions.stream import (
    append_to_node,
    board_to_change,
    lock_plan,
    refuse_decision,
    require_free_resource,
    require_person,
    require_unblocked,
)
from plans.board import Board, NodeState, load_board
from plans.events import ClaimLapsed, ClaimRenewed, NodeClaimed, NodeReleased
from plans.leases import lapsed_claims, lease_end
from plans.models import Plan
from plans.progress import Claim
from plans.schemas import ClaimArguments, HolderArguments, ReleaseArguments
from plans.seen import require_node_as_seen
from streams.refusals import Conflict
from streams.tenancy import in_team, lock, writing
from streams.tenancy.principal import Principal


def claim(principal: Principal, arguments: ClaimArguments) -> tuple[Board, NodeClaimed]:
    board = board_to_change(principal, arguments.plan)
    resource = board.node(arguments.node).spec.resource
    if resource:
        lock(f"resource {resource}")
        board = load_board(board.plan, principal)  # another plan's claim may have had the lock
    _require_claimable(board.node(arguments.node))
    payload = NodeClaimed(
        node=arguments.node,
        claim=uuid.uuid4(),
        minutes=arguments.minutes,
        expires_at=lease_end(arguments.minutes),
        resource=resource or None,
    )
    append_to_node(principal, board, payload)
    return load_board(board.plan), payload


def _require_claimable(node: NodeState) -> None:
    key = node.spec.id
    refuse_decision(node)
    if node.status == "done":
        raise Conflict(f"'{key}' is done. See next_ready for other work.", field="node")
    if claim := node.live_claim:
        raise Conflict(
            f"'{key}' is claimed by {claim.holder}. See next_ready for other work.",
            field="node",
            holder=claim.holder.model_dump(mode="json"),
            expires_at=node.lease_ends and node.lease_ends.isoformat(),
        )
    require_unblocked(node)
    require_free_resource(node)


def require_claim(principal: Principal, node: NodeState, claim_id: str) -> Claim:
    claim = node.claim
    is_callers = claim and str(claim.id) == claim_id.strip() and claim.holder.token == principal.actor.token
    # The last holder of a node that is done may still add its closing report.
    if claim and is_callers and (node.held or node.status == "done"):
        return claim
    now = f"is claimed by {claim.holder}" if claim and node.held else f"is {node.status}"
    raise Conflict(
        f"this claim has lapsed, was released, or is not yours. '{node.spec.id}' {now}"
        + (": claim it again with claim_node." if node.claimable else "."),
        field="claim",
    )


def renew(principal: Principal, arguments: HolderArguments) -> datetime:
    board = board_to_change(principal, arguments.plan)
    held = require_claim(principal, board.node(arguments.node), arguments.claim)
    payload = ClaimRenewed(node=arguments.node, expires_at=lease_end(held.minutes))
    append_to_node(principal, board, payload)
    return payload.expires_at


def release(principal: Principal, arguments: ReleaseArguments) -> Board:
    board = board_to_change(principal, arguments.plan)
    require_claim(principal, board.node(arguments.node), arguments.claim)
    append_to_node(principal, board, NodeReleased(node=arguments.node, note=arguments.note))
    return load_board(board.plan)


def end_claim(principal: Principal, slug: str, key: str, seen: str) -> None:
    """Ends the claim that a person saw on a node."""
    require_person(principal, "end another's claim")
    board = board_to_change(principal, slug)
    node = board.node(key)
    if node.held:
        require_node_as_seen(node, seen)
        append_to_node(principal, board, NodeReleased(node=key))


def end_lapsed(team_id: int) -> None:
    """Appends `ClaimLapsed` for those who follow the plan. The lease has already ended without it."""
    with in_team(team_id):
        plans = list(Plan.objects.filter(id__in=lapsed_claims().values("plan_id")).defer("source"))
    for plan in plans:
        with writing(team_id):
            lock_plan(plan.slug)
            board = load_board(plan)
            for key in lapsed_claims().filter(plan=plan).values_list("key", flat=True):
                append_to_node(Principal.server(team_id), board, ClaimLapsed(node=key))
