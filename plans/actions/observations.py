"""Recording what the code hosts and registries showed."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from plans.actions.stream import advance_plan, append_to_node, lock_plan
from plans.board import Board, NodeState, load_board
from plans.events import NodeObserved
from plans.models import Plan, Watch
from plans.observers.observations import Observation
from plans.queries import node_added_at
from stoat_common.text import one_line, shortened
from streams.tenancy.principal import Principal


def record_observations(slug: str, observations: Sequence[tuple[Watch, Observation]]) -> None:
    """Appends an event for each node whose outcome has changed, unless it was edited during the poll."""
    lock_plan(slug)
    targets = dict(Watch.objects.filter(plan=slug).values_list("id", "target"))
    current = [(watch, found) for watch, found in observations if targets.get(watch.id) == watch.target]
    if not current:
        return
    board = load_board(Plan.objects.defer("source").get(slug=slug))
    changed = False
    for watch, observation in current:
        if payload := _event_if_changed(board, board.node(watch.target["id"]), observation):
            append_to_node(Principal.server(board.plan.team_id), board, payload)
            changed = True
    # This also ends the watch on a gate that passed long enough ago.
    if changed or any("passed_commit" in watch.target for watch, _ in current):
        advance_plan(slug)


def _event_if_changed(board: Board, node: NodeState, observation: Observation) -> NodeObserved | None:
    earlier = node.outcome
    if earlier and earlier.state in observation.yields_to:
        return None
    state, reason = observation.state, observation.reason
    withdrawn = node.spec.rules.withdrawn_reason
    if withdrawn and state == "open" and earlier and earlier.state in ("done", "failed"):
        state, reason = "failed", withdrawn
    if state == "done" and node.status != "done" and _is_older_work(board, node, observation):
        state = "failed"
        reason += " That was before this node existed, so it is other work. Report the right `number`."
    fields = {"state": state, "reason": _clean(reason), "evidence": _clean(observation.evidence)}
    if earlier and earlier.model_dump(include=set(fields)) == fields:
        return None
    return NodeObserved(node=node.spec.id, **fields)


def _is_older_work(board: Board, node: NodeState, observation: Observation) -> bool:
    """Whether a holder reported an issue or pull request that was finished before the node was planned."""
    finished_at = observation.evidence.get("merged_at") or observation.evidence.get("closed_at")
    if not (node.has_reported_number and finished_at):
        return False
    added_at = node_added_at(board.plan, node.spec.id).replace(microsecond=0)  # hosts give whole seconds
    return datetime.fromisoformat(finished_at) < added_at


def _clean(value: Any) -> Any:
    """Makes outside text, such as a check's name, one short printable line, because agents read it."""
    if isinstance(value, dict):
        return {name: _clean(part) for name, part in value.items()}
    if isinstance(value, list):
        return [_clean(part) for part in value]
    if isinstance(value, str):
        return shortened(one_line(value.encode(errors="replace").decode()), 500)
    return value
