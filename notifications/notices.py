"""What there is to tell. Events say where to look, and the present state says what is still true there.

So nothing that has been settled or redacted since its event is told.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlencode
from uuid import UUID, uuid5

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse

from memories.anchors.events import AnchorDrifted
from memories.review.queries import review_lists
from memories.usage.events import MemoryReportedWrong
from notifications.models import Topic
from plans import events as plan_events
from plans.board import Board, NodeState
from plans.progress import node_stream
from plans.queries import boards_of, plan_repositories, visible_plans, waiting_decisions
from stoat_common.anchors.doubt import MOST_DOUBTFUL_FIRST
from stoat_common.text import one_line, shortened
from streams.models import Event
from streams.tenancy.principal import Principal

_MAX_TEXT = 300
_EMAIL_ADDRESS = re.compile(r"[\w.%+'-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,}")


@dataclass(frozen=True)
class Notice:
    topic: Topic
    subject: UUID  # the stream of the plan, or of the memory's events, that it was found from
    occasion: str  # while this stays the same, it is not told again
    at: datetime
    repositories: Collection[str]  # none if it concerns the whole team
    url: str  # of the page where one acts
    text: str  # people's words
    names: dict[str, str]  # of its plan and node, or its memory

    @property
    def key(self) -> UUID:
        return uuid5(self.subject, f"{self.topic} {self.occasion}")

    @property
    def id(self) -> UUID:
        """The same on a retry, and another if it becomes true again."""
        return uuid5(self.key, self.at.isoformat())


def watched_events() -> QuerySet[Event]:
    routine = plan_events.event_types(plan_events.ClaimRenewed, plan_events.NodeReported)
    types = plan_events.event_types(plan_events.PlanEvent, AnchorDrifted, MemoryReportedWrong) - routine
    # A report that a recovery brings back was told when it was made.
    return Event.objects.filter(type__in=types).exclude(data__contains={"recovery": True})


def page_url(name: str, *arguments: str) -> str:
    return settings.PUBLIC_URL + reverse(name, args=arguments)


def find_notices(team_id: int, team: str, events: Sequence[Event]) -> dict[UUID, list[Notice]]:
    """For each subject that these events touched, all that is now true of it."""
    server = Principal.server(team_id)
    plans = visible_plans(server).filter(slug__in={event.plan for event in events if not event.subjects})
    waiting = (
        {node_stream(plan.id, node.spec.id) for plan, node in waiting_decisions(server)} if plans else ()
    )
    found = {board.plan.id: list(_plan_notices(team, board, waiting)) for board in boards_of(plans)}
    for notice in _memory_notices(server, team, [event for event in events if event.subjects]):
        found.setdefault(notice.subject, []).append(notice)
    return found


def _plan_notices(team: str, board: Board, waiting: Collection[UUID]) -> Iterator[Notice]:
    plan, nodes = board.plan, board.nodes.values()
    if plan.archived:
        return

    def notice(topic: Topic, occasion: object, at: datetime, text: str, about: Sequence[NodeState]) -> Notice:
        url, names = page_url("plan", team, plan.slug), {"plan": plan.slug}
        if about:
            key = names["node"] = about[0].spec.id
            in_plan = f"{url}?{urlencode({'node': key})}"
            url = page_url("answer", team, plan.slug, key) if topic is Topic.DECISION_WAITING else in_plan
        places = [board.nodes[node.asked_from or node.spec.id].spec.repository for node in about]
        repositories = set(places) if places and all(places) else plan.repositories
        return Notice(topic, plan.id, str(occasion), at, repositories, url, _excerpt(text), names)

    for node in nodes:
        key, outcome = node.spec.id, node.outcome
        if node.requested_at and board.stream(key) in waiting:
            at, text = node.requested_at, f"{plan.slug} asks: {node.spec.question}"
            yield notice(Topic.DECISION_WAITING, (key, at.isoformat()), at, text, [node])
        if node.spec.rules.done_by_run and outcome and outcome.state == "failed":
            text = f"{plan.slug}/{key}: {outcome.reason}"
            yield notice(Topic.GATE_FAILED, (key, outcome.evidence.get("commit")), outcome.at, text, [node])
    last_outcome_at = max((node.outcome.at for node in nodes if node.outcome), default=plan.created_at)
    if plan.done:
        text = plan.slug if plan.title in ("", plan.slug) else f"{plan.slug}: {plan.title}"
        yield notice(Topic.PLAN_DONE, "", last_outcome_at, text, [])
    elif stuck := _stuck_nodes(board):
        reasons = " ".join(
            f"{plan.slug}/{node.spec.id}: {node.outcome.reason}" for node in stuck[:3] if node.outcome
        )
        yield notice(Topic.PLAN_STUCK, [node.spec.id for node in stuck], last_outcome_at, reasons, stuck)


def _stuck_nodes(board: Board) -> list[NodeState]:
    """The nodes that failed or cannot be observed, if nobody is at work on them and all else is blocked."""
    next_up = [node for node in board.nodes.values() if node.status not in ("done", "blocked")]
    is_stuck = all(
        node.status in ("failed", "unknown") and node.outcome and not node.held for node in next_up
    )
    return next_up if is_stuck else []


def _memory_notices(server: Principal, team: str, events: Sequence[Event]) -> Iterator[Notice]:
    """Of the shared memories that Review still lists for what their event says."""
    if not events:
        return
    to_review, plans = review_lists(server), plan_repositories()
    drifted = to_review["drifted"].filter(doubt_rank=MOST_DOUBTFUL_FIRST.index("high"))
    for topic, event_type, listed in [
        (Topic.MEMORY_DRIFTED, AnchorDrifted.stored_type, drifted),
        (Topic.MEMORY_WRONG, MemoryReportedWrong.stored_type, to_review["wrong"]),
    ]:
        latest = {event.subjects[0]: event for event in events if event.type == event_type}
        for memory in listed.filter(id__in=latest, owner=0).exclude(scope="session").defer("body"):
            event = latest[memory.id]
            repository = memory.repository or event.repository
            yield Notice(
                topic,
                subject=event.stream,
                occasion=memory.since.isoformat(),
                at=event.at if topic is Topic.MEMORY_DRIFTED else memory.since,
                repositories=[repository] if repository else plans.get(memory.plan, ()),
                url=page_url("memory", team, memory.slug),
                text=_excerpt(memory.title),
                names={"memory": memory.slug},
            )


def _excerpt(text: str) -> str:
    return shortened(_EMAIL_ADDRESS.sub("[address]", one_line(text)), _MAX_TEXT)
