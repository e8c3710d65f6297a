"""Reads of plans. These are the only ways to a plan, and they hide whether an unseen one exists."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from memories.models import Memory
from memories.queries import visible_memories
from plans.board import Board, NodeState, load_board, load_boards
from plans.events import NodeReported, PlanSaved, QuestionAsked
from plans.models import Node, Plan
from streams.log.feed import ShownEvent, shown_events
from streams.models import Event
from streams.refusals import NotFound
from streams.tenancy.principal import Actor, Principal
from streams.tenancy.viewer import PlanRepositories, resolves_plans

_BOARDS_AT_ONCE = 20


@resolves_plans
def plan_repositories() -> PlanRepositories:
    return {slug: frozenset(names) for slug, names in Plan.objects.values_list("slug", "repositories")}


def visible_plans(principal: Principal) -> QuerySet[Plan]:
    """The most recently active first."""
    plans = Plan.objects.defer("source").order_by("-updated_at", "slug")
    if principal.repositories is None:
        return plans
    return plans.filter(repositories__contained_by=list(principal.repositories))


def access_plan(principal: Principal, slug: str) -> Plan:
    if plan := visible_plans(principal).filter(slug=slug).first():
        return plan
    raise NotFound(f"there is no plan '{slug}'.", field="plan", see="list_plans")


def access_board(principal: Principal, slug: str) -> Board:
    return load_board(access_plan(principal, slug), principal)


def active_plans(principal: Principal) -> QuerySet[Plan]:
    return visible_plans(principal).filter(done=False, archived=False)


def boards_of(plans: Iterable[Plan], principal: Principal | None = None) -> Iterator[Board]:
    """Loaded a few at a time, since each may have a thousand nodes."""
    remaining = iter(plans)
    while chunk := list(islice(remaining, _BOARDS_AT_ONCE)):
        yield from load_boards(chunk, principal)


def waiting_decisions(principal: Principal) -> list[tuple[Plan, NodeState]]:
    """Those that have waited longest first."""
    unanswered = Node.objects.filter(requested_at__isnull=False, finding__isnull=True)
    waiting = [
        (board.plan, node)
        for board in boards_of(active_plans(principal).filter(id__in=unanswered.values("plan_id")))
        for node in board.nodes.values()
        if node.spec.rules.done_by_answer and node.status == "waiting"
    ]
    return sorted(waiting, key=lambda decision: decision[1].requested_at or decision[0].created_at)


def node_history(
    principal: Principal, board: Board, key: str, types: Collection[str], limit: int
) -> list[ShownEvent]:
    """A node's latest events of these types, oldest first."""
    events = Event.objects.filter(stream=board.stream(key), type__in=types).order_by("-version")[:limit]
    return list(shown_events(events, principal))[::-1]


def reported_nodes(board: Board, keys: Collection[str]) -> set[str]:
    """Those of these nodes on which a holder has reported."""
    streams = {board.stream(key): key for key in keys}
    reports = Event.objects.filter(stream__in=streams, type=NodeReported.stored_type)
    return {streams[stream] for stream in reports.values_list("stream", flat=True).distinct()}


def askers(questions: Collection[UUID]) -> dict[UUID, Actor]:
    """Who asked each question, by its stream. An id can be used again, so the latest counts."""
    asked = Event.objects.filter(stream__in=questions, type=QuestionAsked.stored_type).order_by("position")
    return {stream: Actor.model_validate(actor) for stream, actor in asked.values_list("stream", "actor")}


def was_removed(plan: Plan, key: str) -> bool:
    saves = Event.objects.filter(stream=plan.id, type=PlanSaved.stored_type)
    return saves.filter(data__removed__contains=[key]).exists()


def last_editor(plan: Plan) -> Actor:
    saves = Event.objects.filter(stream=plan.id, type=PlanSaved.stored_type)
    return Actor.model_validate(saves.values_list("actor", flat=True).latest("version"))


def node_added_at(plan: Plan, key: str) -> datetime:
    """When the node was added to the plan, or last became other work."""
    saves = Event.objects.filter(stream=plan.id, type=PlanSaved.stored_type)
    additions = saves.filter(Q(data__added__contains=[key]) | Q(data__replaced__contains=[key]))
    return additions.values_list("at", flat=True).order_by("version").last() or plan.created_at


def answer_memory(principal: Principal, evidence: Mapping[str, Any]) -> Memory | None:
    """The memory that a decision's answer became."""
    return visible_memories(principal).filter(id=evidence["memory"]).first() if "memory" in evidence else None
