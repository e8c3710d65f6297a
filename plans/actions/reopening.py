"""Reopening a node, such as a task that was wrongly called done."""

from plans.actions.answer_memories import withdraw_answers
from plans.actions.stream import advance_plan, append_to_node, board_to_change, require_person
from plans.events import NodeReopened
from plans.seen import require_node_as_seen
from plans.watches import poll_soon
from streams.refusals import Conflict
from streams.tenancy.principal import Principal


def reopen(principal: Principal, slug: str, key: str, seen: str) -> None:
    """Clears a node's outcome, and those of the gates and decisions that passed after it."""
    require_person(principal, "reopen a node")
    board = board_to_change(principal, slug)
    node, guards = board.node(key), board.passed_guards_after(key)
    require_node_as_seen(node, seen, also=guards)
    if not node.reopenable:
        raise Conflict(f"'{key}' is {node.status}, so there is nothing to reopen.", field="node")
    for reopened in (node, *guards):
        append_to_node(principal, board, NodeReopened(node=reopened.spec.id, keeps_claim=reopened.held))
    withdraw_answers(principal, [node], "reopened the decision")
    withdraw_answers(principal, guards, f"reopened `{key}`, and with it this decision")
    poll_soon(advance_plan(slug), key)
