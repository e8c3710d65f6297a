"""The progress that an edit of a plan would lose."""

from typing import NamedTuple

from plans.board import Board, NodeState
from plans.events import PlanSaved
from plans.queries import reported_nodes
from plans.seen import digest, node_state


class Losses(NamedTuple):
    lines: list[str]  # one for each node
    code: str  # stands for exactly these losses, so that consent to them covers no later one


def find_losses(board: Board, edit: PlanSaved) -> Losses:
    fates = {
        **dict.fromkeys(edit.reset, "starts again"),
        **dict.fromkeys(edit.replaced, "becomes other work"),
        **dict.fromkeys(edit.removed, "is removed"),
    }
    gone = {*edit.removed, *edit.replaced}
    reported = reported_nodes(board, edit.removed)
    lines, states = [], []
    for key, node in board.nodes.items():
        if key not in fates:
            continue
        lost = _result(node)
        if key in gone:
            lost += _work_under_way(node)
        if key in reported:
            lost.append("its holders' notes")
        if lost:
            lines.append(f"'{key}' {fates[key]}, and loses {' and '.join(lost)}.")
            states.append(node_state(node, also=node.questions))
    return Losses(lines, digest(lines, states))


def _result(node: NodeState) -> list[str]:
    finding = node.finding
    if finding and "answer" in finding.evidence:
        return [f"the answer of {finding.by}"]
    return ["its status of done"] if node.status == "done" else []


def _work_under_way(node: NodeState) -> list[str]:
    lost = []
    if node.held and node.claim:
        lost.append(f"the claim of {node.claim.holder}")
    if node.number != node.spec.number:
        lost.append(f"its number, {node.number}")
    if node.questions:
        lost.append("its questions")
    return lost
