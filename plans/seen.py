"""Optimistic locking for forms: each carries a digest of what it showed, and is refused if that changed."""

import hashlib
from collections.abc import Sequence

from plans.board import Board, NodeState
from streams.refusals import Conflict


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:10]


def node_digest(node: NodeState, *, also: Sequence[NodeState] = ()) -> str:
    """A digest for each thing that can change, so that a refusal can say which did.

    `also` are the other nodes that the action would change.
    """
    claim = node.live_claim
    parts = [
        digest(node.outcome and node.outcome.at.timestamp()),
        digest(claim and claim.id),
        digest(node.spec.model_dump(), node.number),
        digest(node.requested_at and node.requested_at.timestamp()),
        digest([node_digest(other) for other in also]),
        digest([spec.model_dump_json() for spec in node.work_after] if node.answerable else []),
    ]
    return "-".join(parts)


def require_node_as_seen(node: NodeState, seen: str, *, also: Sequence[NodeState] = ()) -> None:
    now = node_digest(node, also=also)
    if seen == now:
        return
    changes = [
        _describe_outcome(node),
        f"It is now claimed by {node.live_claim.holder}." if node.live_claim else "Its claim has ended.",
        "It was edited.",
        "It has been asked again." if node.requested_at else "It has started again.",
        "A gate or decision after it has moved on.",
        "The work that it holds back was edited.",
    ]
    parts = zip(changes, seen.split("-"), now.split("-"), strict=False)
    what = next((change for change, before, after in parts if before != after), "Look at it again.")
    raise Conflict(
        f"'{node.spec.id}' has changed since you saw it, so nothing was done. {what}", field="node"
    )


def _describe_outcome(node: NodeState) -> str:
    outcome = node.outcome
    if outcome is None:
        return "It has started again."
    if "answer" not in outcome.evidence:
        return f"It is now {node.status}. {outcome.reason}"
    why = f" Their reason: {outcome.evidence['reason']}" if outcome.evidence.get("reason") else ""
    return f"{outcome.by} has already answered. {outcome.reason}{why}"


def plan_digest(board: Board) -> str:
    return f"{board.plan.version}-{digest([node_digest(node) for node in board.nodes.values()])}"


def require_plan_as_seen(board: Board, seen: str) -> None:
    if seen == plan_digest(board):
        return
    if seen.partition("-")[0] != str(board.plan.version):
        what = f"It is now at version {board.plan.version}."
    else:
        held = [key for key, node in board.nodes.items() if node.held]
        what = "Work on it has moved on" + (f", and these are claimed: {', '.join(held)}." if held else ".")
    raise Conflict(f"The plan has changed since you saw it, so nothing was done. {what}")
