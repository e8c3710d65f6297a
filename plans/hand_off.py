"""What a node takes over from the nodes before it."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Exists, OuterRef, Q, Window
from django.db.models.functions import RowNumber

from plans.board import Board, NodeState
from plans.events import NodeReopened, NodeReported, PlanSaved
from plans.schemas import EarlierWork
from stoat_common.text import shortened
from streams.log.feed import ShownEvent, shown_events
from streams.models import Event
from streams.tenancy.principal import Principal

_MAX_NODES = 20
_MAX_REPORTS = 10  # of each node
_MAX_NOTE_LENGTH = 2000
_MAX_REFERENCES = 10  # of each node's commits, and of its pull requests


def needed_nodes(board: Board, node: NodeState) -> list[NodeState]:
    """Those that it needs, and those behind the gates and decisions among them. The nearest come first."""
    found = dict.fromkeys(node.spec.needs)
    ahead = list(found)
    for key in ahead:
        earlier = board.nodes[key].spec
        if earlier.rules.is_guard:
            ahead += [need for need in earlier.needs if need not in found]
            found |= dict.fromkeys(earlier.needs)
    return [board.nodes[key] for key in found]


def final_reports(principal: Principal, board: Board, keys: Collection[str]) -> dict[str, list[ShownEvent]]:
    """By node, the reports of the last holder to make any, newest first."""
    if not keys:
        return {}
    later = Event.objects.filter(position__gt=OuterRef("position"))
    reopenings = later.filter(
        stream=OuterRef("stream"), type=NodeReopened.stored_type, data__keeps_claim=False
    )
    key = OuterRef("data__node")
    replacements = later.filter(
        Q(data__added__contains=key) | Q(data__replaced__contains=key) | Q(data__reset__contains=key),
        stream=board.plan.id,
        type=PlanSaved.stored_type,
    )
    events = (
        Event.objects.filter(stream__in=map(board.stream, keys), type=NodeReported.stored_type)
        .filter(~Exists(reopenings), ~Exists(replacements))
        .annotate(rank=Window(RowNumber(), partition_by="stream", order_by="-version"))
        .filter(rank__lte=_MAX_REPORTS)
        .order_by("-position")
    )
    reports: dict[str, list[ShownEvent]] = defaultdict(list)
    for event in shown_events(events, principal):
        newer = reports[event.data["node"]]
        if not newer or newer[0].actor == event.actor:
            newer.append(event)
    return reports


def earlier_work(principal: Principal, board: Board, node: NodeState) -> tuple[list[EarlierWork], int]:
    """What the needed nodes came to, and how many more there are. Decisions are given as answers."""
    needed = [one for one in needed_nodes(board, node) if not one.spec.rules.done_by_answer]
    shown = needed[:_MAX_NODES]
    reports = final_reports(principal, board, [one.spec.id for one in shown])
    return [_work_of(one, reports.get(one.spec.id, [])) for one in shown], len(needed) - len(shown)


def _work_of(node: NodeState, reports: list[ShownEvent]) -> EarlierWork:
    evidence = node.outcome.evidence if node.outcome else {}
    rules = node.spec.rules
    commits = [evidence.get("merge_commit_sha"), evidence.get("commit")]
    pull_requests = [rules.label(node.numbered_spec)] if rules.is_pull_request else []
    for report in reports:
        commits += report.data["commits"]
        pull_requests += report.data["pull_requests"]
    return EarlierWork(
        id=node.spec.id,
        kind=node.spec.kind,
        title=node.numbered_spec.label(),
        repository=node.spec.repository,
        result=node.outcome.reason if node.outcome else "",
        by=reports[0].actor if reports else None,
        note=shortened(reports[0].data["note"], _MAX_NOTE_LENGTH) if reports else "",
        commits=_first_distinct(commits),
        pull_requests=_first_distinct(pull_requests),
    )


def _first_distinct(references: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, references)))[:_MAX_REFERENCES]
