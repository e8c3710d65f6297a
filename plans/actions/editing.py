"""Saving, archiving and restoring a plan."""

import uuid

from accounts.actions.repositories import register_repository
from accounts.queries import addresses_of
from plans.actions.answer_memories import withdraw_answers
from plans.actions.stream import (
    advance_plan,
    announce_freed_resources,
    lock_plan,
    require_in_use,
    require_person,
)
from plans.board import Board, load_board
from plans.events import PlanArchived, PlanRestored, PlanSaved
from plans.format.document import refusal_at
from plans.format.graph import in_order
from plans.format.parser import Definition, parse_plan
from plans.guards import GuardedChange, first_weakening
from plans.kinds import NodeSpec
from plans.losses import find_losses
from plans.models import Plan
from plans.queries import access_board, last_editor, visible_plans
from plans.resets import outdated_approvals, outdated_nodes
from plans.schemas import SaveArguments, Saved
from plans.seen import require_plan_as_seen
from streams import log
from streams.refusals import Conflict, Forbidden, Invalid
from streams.tenancy.principal import Access, Principal

_LOSSES_NAMED = 20  # in a refusal's text; its `would_lose` has them all


class WouldLoseProgress(Conflict):
    """Its facts are `would_lose`, and the `discard` code that accepts those losses."""


def save(principal: Principal, arguments: SaveArguments) -> Saved:
    principal.require(Access.WRITE)
    definition = parse_plan(arguments.yaml)
    lock_plan(definition.slug)
    board = _current_board(principal, definition.slug, arguments.expected_version)
    if board and board.plan.source == definition.source:
        return Saved(plan=definition.slug, version=board.plan.version)
    nodes = in_order(_with_registered_repositories(principal, definition))
    before = [node.spec for node in board.nodes.values() if not node.asked_from] if board else []
    payload = _saved_event(principal, board, definition, before, nodes)
    lost = []
    if board:
        _check_question_ids(board, definition)
        if not principal.signed_in:
            _refuse_weakening(first_weakening(before, nodes) or _dropped_question(board, payload), definition)
        if arguments.expected_version is None:
            _refuse_blind_overwrite(principal, board, payload)
        lost = _accepted_losses(board, payload, arguments.discard)
        restarted = [
            board.nodes[key] for key in dict.fromkeys([*payload.removed, *payload.replaced, *payload.reset])
        ]
        withdraw_answers(principal, restarted, "reopened or removed the decision by editing the plan")
        announce_freed_resources(board, [board.nodes[key] for key in (*payload.removed, *payload.replaced)])
    log.append(principal, board.plan.id if board else uuid.uuid4(), payload, plan=definition.slug)
    advance_plan(definition.slug)
    changes = payload.model_dump(include={"version", "added", "changed", "removed", "reset"})
    return Saved(plan=definition.slug, lost=lost, **changes)


def _refuse_blind_overwrite(principal: Principal, board: Board, payload: PlanSaved) -> None:
    """A save that names no version may add to someone else's, but not undo any of it."""
    plan = board.plan
    reworded = (payload.title, payload.description) != (plan.title, plan.description)
    if not (reworded or payload.changed or payload.removed):
        return
    editor = last_editor(plan)
    edited_in_dashboard = editor.token is None and not principal.signed_in
    if edited_in_dashboard or (editor.person or "") not in addresses_of(principal.actor.person or ""):
        raise Conflict(
            f"is needed, because {editor} saved version {plan.version} and this would overwrite it. "
            "Get the plan again, with include_yaml, and make your change to that.",
            field="expected_version",
            current_version=plan.version,
        )


def _accepted_losses(board: Board, payload: PlanSaved, discard: str | None) -> list[str]:
    losses = find_losses(board, payload)
    if losses.lines and discard != losses.code:
        named = " ".join(losses.lines[:_LOSSES_NAMED])
        more = len(losses.lines) - _LOSSES_NAMED
        raise WouldLoseProgress(
            f"Nothing was saved, because this edit would lose progress. {named} "
            + (f"So do {more} more. " if more > 0 else "")
            + f"If that is meant, save again with discard: '{losses.code}'.",
            would_lose=losses.lines,
            discard=losses.code,
        )
    return losses.lines


def _current_board(principal: Principal, slug: str, expected_version: int | None) -> Board | None:
    plan = visible_plans(principal).filter(slug=slug).first()
    if plan is None and Plan.objects.filter(slug=slug).exists():
        raise Conflict(f"the name '{slug}' is taken. Choose another.", field="yaml")
    version = plan.version if plan else 0
    if expected_version not in (None, version):
        raise Conflict(
            f"the current version is {version}, not {expected_version}. "
            "Get the plan again, with include_yaml, and make your change to that.",
            field="expected_version",
            current_version=version,
        )
    if plan is None:
        return None
    require_in_use(plan)
    return load_board(plan)


def _with_registered_repositories(principal: Principal, definition: Definition) -> list[NodeSpec]:
    names = {"": ""}
    # Longest first, so that `org/name` finds a `host/org/name` that the same plan brings.
    for node in sorted(definition.nodes, key=lambda node: -len(node.repository)):
        line = definition.lines[node.id]
        try:
            if node.repository not in names:
                names[node.repository] = register_repository(principal, node.repository)
        except (Forbidden, Invalid) as refusal:
            raise type(refusal)(f"line {line}: {refusal}", field="yaml", line=line) from None
    return [node.model_copy(update={"repository": names[node.repository]}) for node in definition.nodes]


def _saved_event(
    principal: Principal,
    board: Board | None,
    definition: Definition,
    before: list[NodeSpec],
    nodes: list[NodeSpec],
) -> PlanSaved:
    old = {node.id: node for node in before}
    changed = [(old[node.id], node) for node in nodes if node.id in old and old[node.id] != node]
    named = {node.repository for node in nodes if node.repository}
    reset = outdated_nodes(board, before, nodes) if board else []
    if board and not principal.signed_in:
        reset += [key for key in outdated_approvals(board, before, nodes) if key not in reset]
    return PlanSaved(
        version=board.plan.version + 1 if board else 1,
        title=definition.title,
        description=definition.description,
        source=definition.source,
        nodes=nodes,
        repositories=sorted(named.union(board.plan.repositories if board else [])),
        added=[node.id for node in nodes if node.id not in old],
        changed=[node.id for _, node in changed],
        removed=[key for key in old if key not in definition.lines],
        reset=reset,
        replaced=[
            node.id for was, node in changed if (was.kind, was.repository) != (node.kind, node.repository)
        ],
    )


def _check_question_ids(board: Board, definition: Definition) -> None:
    for key, node in board.nodes.items():
        if node.asked_from and key in definition.lines:
            raise refusal_at(
                definition.lines[key],
                f"the id '{key}' belongs to a question asked from '{node.asked_from}'. "
                "Questions stay without being listed: leave it out, or choose another id.",
            )


def _dropped_question(board: Board, payload: PlanSaved) -> GuardedChange | None:
    for key in (*payload.removed, *payload.replaced):
        for question in board.nodes[key].open_questions:
            return GuardedChange(key, f"removes the decision '{question}', which was asked from '{key}'")
    return None


def _refuse_weakening(weakening: GuardedChange | None, definition: Definition) -> None:
    if weakening:
        line = definition.lines.get(weakening.node)
        raise Forbidden(
            f"{f'line {line}: ' if line else ''}this edit {weakening.what}. Only a signed-in person can "
            "remove, weaken or bypass a gate or a decision: ask one to edit the plan in the dashboard.",
            field="yaml",
            line=line,
        )


def set_archived(principal: Principal, slug: str, seen: str, *, archived: bool) -> None:
    """An archived plan offers no work and takes no changes. Its history and its memories stay."""
    principal.require(Access.WRITE)
    require_person(principal, "archive or restore a plan")
    lock_plan(slug)
    board = access_board(principal, slug)
    if board.plan.archived != archived:
        require_plan_as_seen(board, seen)
        log.append(principal, board.plan.id, PlanArchived() if archived else PlanRestored(), plan=slug)
        if archived:
            announce_freed_resources(board, board.nodes.values())
        advance_plan(slug)
