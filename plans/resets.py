"""Which nodes start again when a plan is edited."""

from plans.board import Board, NodeState
from plans.format.graph import Ancestry
from plans.kinds import NodeSpec


def outdated_nodes(board: Board, before: list[NodeSpec], nodes: list[NodeSpec]) -> list[str]:
    """The nodes whose criteria changed, and the guards that have new work before them."""
    old, was = {node.id for node in before}, Ancestry(before)
    new_work: set[str] = set()  # added nodes, redefined nodes, and all that follow either
    outdated = []
    for node in nodes:
        if node.id not in old:
            new_work.add(node.id)
            continue
        redefined = _is_redefined(board.nodes[node.id], node)
        has_new_work_before = any(need in new_work or not was.needs(node.id, need) for need in node.needs)
        if redefined or has_new_work_before:
            new_work.add(node.id)
        if redefined or (has_new_work_before and node.rules.is_guard):
            outdated.append(node.id)
    return outdated


def _is_redefined(node: NodeState, spec: NodeSpec) -> bool:
    criteria = node.spec.criteria()
    return spec.criteria() not in (criteria, {**criteria, "number": node.number})


def outdated_approvals(board: Board, before: list[NodeSpec], nodes: list[NodeSpec]) -> list[str]:
    """The decisions, approved or waiting, that would now let other work go ahead than a person was shown."""
    was, now = Ancestry(before), Ancestry(nodes)
    old = {node.id: node for node in before}
    has_removals = bool(old.keys() - {node.id for node in nodes})
    redefined = [node.id for node in nodes if node.id in old and _is_redefined(board.nodes[node.id], node)]
    reworded = [node.id for node in nodes if node.id in old and _is_reworded(board.nodes[node.id], node)]
    # A further guard only holds work back. A further task changes nothing, unless it replaces other work.
    significant = [
        node.id
        for node in nodes
        if not node.rules.is_guard and (has_removals or not node.rules.done_by_holder)
    ]
    outdated = []
    for decision in (node.id for node in nodes if node.id in old and node.rules.done_by_answer):
        status = board.nodes[decision].status
        if status not in ("done", "waiting"):
            continue
        changed = redefined + [key for key in significant if not (key in old and was.needs(key, decision))]
        if status == "done":
            changed += reworded
        if any(key == decision or now.needs(key, decision) for key in changed):
            outdated.append(decision)
    return outdated


def _is_reworded(node: NodeState, spec: NodeSpec) -> bool:
    """Only where the words define it: in a decision, and in a task that is still to be done."""
    words_count = spec.rules.done_by_answer or (spec.rules.done_by_holder and node.status != "done")
    return words_count and (spec.title, spec.description) != (node.spec.title, node.spec.description)
