"""Progress reports from a claim's holder."""

from accounts.gitlab import is_same_project
from accounts.queries import find_repository
from plans.actions.claims import require_claim
from plans.actions.stream import (
    advance_plan,
    append_to_node,
    board_to_change,
    refuse_decision,
    require_unblocked,
)
from plans.board import Board, NodeState
from plans.events import NodeReported, NumberAttached, TaskCompleted
from plans.leases import lease_end
from plans.references import PULL_REQUEST
from plans.schemas import ReportArguments
from plans.watches import poll_soon
from stoat_common.remotes import repository_name
from streams.refusals import Conflict, Invalid
from streams.tenancy.principal import Principal


def report(principal: Principal, arguments: ReportArguments) -> Board:
    board = board_to_change(principal, arguments.plan)
    key, node = arguments.node, board.node(arguments.node)
    refuse_decision(node)
    held = require_claim(principal, node, arguments.claim)
    completes = arguments.done and node.status != "done"
    if completes:
        _require_done_by_holder(node)
    number = _number_to_attach(principal, node, arguments)
    fields = arguments.model_dump(include={"node", "note", "commits", "pull_requests"})
    append_to_node(principal, board, NodeReported(**fields, expires_at=lease_end(held.minutes)))
    if number:
        append_to_node(principal, board, NumberAttached(node=key, number=number))
    if completes:
        evidence = arguments.model_dump(
            include={"note", "commits", "pull_requests", "no_changes"}, exclude_defaults=True
        )
        payload = TaskCompleted(node=key, state="done", reason="Its holder said so.", evidence=evidence)
        append_to_node(principal, board, payload)
    board = advance_plan(arguments.plan)
    poll_soon(board, key)
    return board


def _require_done_by_holder(node: NodeState) -> None:
    if not node.spec.rules.done_by_holder:
        raise Conflict(
            f"'{node.spec.id}' is {node.status}, and saying so cannot make it done. It is done when "
            f"{node.spec.rules.done_when}. Send this report without `done`, and Stoat looks again.",
            field="done",
        )
    require_unblocked(node)


def _number_to_attach(principal: Principal, node: NodeState, arguments: ReportArguments) -> int | None:
    number = arguments.number
    if number and "number" not in node.spec.rules.fields.model_fields:
        raise Invalid(f"is for an issue or a pr, and this node is a {node.spec.kind}.", field="number")
    if number and node.spec.number not in (None, number):
        raise Conflict(f"the plan says {node.spec.number}. Change that with save_plan.", field="number")
    if number and number != node.number and node.status == "done":
        raise Conflict(f"the node is done, as number {node.number}.", field="number")
    needs_number = node.number is None or (node.outcome and node.outcome.state == "failed")
    if not number and node.spec.rules.is_pull_request and not node.spec.number and needs_number:
        named = _pull_request_numbers(principal, node.spec.repository, arguments.pull_requests)
        named -= {node.number}
        if len(named) > 1:
            raise Invalid("is needed to tell which of these pull requests is the node's.", field="number")
        number = min(named, default=None)
    return number if number != node.number else None


def _pull_request_numbers(principal: Principal, repository: str, references: list[str]) -> set[int]:
    def is_here(spelling: str) -> bool:
        name = repository_name(spelling)
        if name is None:
            return False
        return is_same_project(name, repository) or find_repository(principal, spelling) == repository

    return {
        int(match["bare"] or match["number"])
        for match in map(PULL_REQUEST.fullmatch, references)
        if match and (match["bare"] or is_here(match["repository"]))
    }
