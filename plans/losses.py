"""The progress that an edit of a plan would lose."""

from typing import NamedTuple

from plans.board import Board, NodeState
from plans.events import PlanSaved
from plans.queries import reported_nodes
from plans.seen import digest, node_digest


class Losses(NamedTuple):
    lines: list[str]  # one for each node
    code: str  # stands for exactly these losses, so that consent to them covers no later one


def find_losses(board: Board, edit: PlanSaved) -> Losses:
    effects = {
        **dict.fromkeys(edit.reset, "starts again"),
        **dict.fromkeys(edit.replaced, "becomes other work"),
        **dict.fromkeys(edit.removed, "is removed"),
    }
    gone = {*edit.removed, *edit.replaced}
    reported = reported_nodes(board, edit.removed)
    lines, states = [], []
    for key, node in board.nodes.items():
        if key not in effects:
            continue
        lost = _lost_outcome(node)
        if key in gone:
            lost += _lost_work(node)
        if key in reported:
            lost.append("its holders' notes")
        if lost:
            lines.append(f"'{key}' {effects[key]}, and loses {' and '.join(lost)}.")
            states.append(node_digest(node, also=node.questions))
    return Losses(lines, digest(lines, states))


def _lost_outcome(node: NodeState) -> list[str]:
    outcome = node.outcome
    if outcome and "answer" in outcome.evidence:
        return [f"the answer of {outcome.by}"]
    return ["its status of done"] if node.status == "done" else []


def _lost_work(node: NodeState) -> list[str]:
    lost = []
    if claim := node.live_claim:
        lost.append(f"the claim of {claim.holder}")
    if node.has_reported_number:
        lost.append(f"its number, {node.number}")
    if node.questions:
        lost.append("its questions")
    return lost
