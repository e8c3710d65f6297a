"""Recording what GitHub and the registries showed."""

from collections.abc import Sequence
from typing import Any

from plans.actions.stream import append_to_node, lock_plan, settle
from plans.board import load_board
from plans.events import NodeObserved
from plans.models import Node, Plan, Watch
from plans.observers.observations import Observation
from plans.progress import NodeOutcome
from stoat_common.text import one_line, shortened
from streams.tenancy import current
from streams.tenancy.principal import Principal


def record_observations(slug: str, readings: Sequence[tuple[Watch, Observation]]) -> None:
    """Appends an event for each reading that is news, of a node that has not changed while it was read."""
    lock_plan(slug)
    streams = [watch.id for watch, _ in readings]
    targets = dict(Watch.objects.filter(id__in=streams).values_list("id", "target"))
    findings = dict(Node.objects.filter(id__in=streams).values_list("id", "finding"))
    news = [
        payload
        for watch, reading in readings
        if targets.get(watch.id) == watch.target and (payload := _news(watch, reading, findings[watch.id]))
    ]
    if news:
        board = load_board(Plan.objects.defer("source").get(slug=slug))
        for payload in news:
            append_to_node(Principal.server(current().team_id), board, payload)
    # Settling also ends the watch on a gate that passed long enough ago.
    if news or any("passed_commit" in watch.target for watch, _ in readings):
        settle(slug)


def _news(watch: Watch, reading: Observation, stored: dict[str, Any] | None) -> NodeObserved | None:
    earlier = NodeOutcome.model_validate(stored) if stored else None
    if earlier and earlier.state in reading.yields_to:
        return None
    if (
        earlier
        and earlier.state in ("done", "failed")
        and reading.state == "open"
        and watch.service != "github"
    ):
        reading = reading._replace(
            state="failed", reason="The release was withdrawn: it is no longer served."
        )
    said = {"state": reading.state, "reason": _clean(reading.reason), "evidence": _clean(reading.evidence)}
    if earlier and earlier.model_dump(include=set(said)) == said:
        return None
    return NodeObserved(node=watch.target["id"], **said)


def _clean(value: Any) -> Any:
    """Agents will read it, and anyone who can name a check wrote some of it."""
    if isinstance(value, dict):
        return {name: _clean(part) for name, part in value.items()}
    if isinstance(value, list):
        return [_clean(part) for part in value]
    return (
        shortened(one_line(value.encode(errors="replace").decode()), 500) if isinstance(value, str) else value
    )
