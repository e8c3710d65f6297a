"""Which nodes are polled, and when."""

from datetime import timedelta
from typing import Any

from django.dispatch import Signal
from django.utils import timezone

from plans.board import Board, NodeState
from plans.models import TEAM_VIEW, ServicePause, Watch
from streams.tenancy import current

watches_due = Signal()  # with `team_id`

# A workflow can show up many minutes after the push, when the others are already green.
_LATE_CHECKS = timedelta(hours=1)


def _recently_passed_commit(node: NodeState) -> str | None:
    outcome = node.outcome
    if not (node.spec.checks and outcome and outcome.state == "done"):
        return None
    return outcome.evidence.get("commit") if timezone.now() - outcome.at < _LATE_CHECKS else None


def _target(node: NodeState) -> dict[str, Any]:
    target = node.numbered_spec.model_dump(
        mode="json", exclude={"title", "description", "needs", "resource"}, exclude_defaults=True
    )
    commit = _recently_passed_commit(node)
    return {**target, "passed_commit": commit} if commit else target


def _is_watched(node: NodeState, *, plan_done: bool) -> bool:
    if _recently_passed_commit(node):
        return True
    if plan_done:
        return False
    if node.spec.checks:
        # Checks that were green before the work ahead of the gate landed say nothing of that work.
        return not node.blockers and node.status != "done"
    return not (node.spec.rules.stays_done and node.status == "done")


def update_watches(board: Board) -> None:
    """Makes the plan's `Watch` rows match its board. The caller holds the plan's lock."""
    plan, now = board.plan, timezone.now()
    wanted = [
        Watch(
            team_id=plan.team_id,
            id=board.stream(key),
            plan=plan.slug,
            service=node.observer.name if node.observer else TEAM_VIEW,
            target=_target(node),
            urgent=not node.blockers and node.status != "done",
            due_at=now,
        )
        for key, node in board.nodes.items()
        if node.is_observed and _is_watched(node, plan_done=plan.done) and not plan.archived
    ]
    watches = Watch.objects.filter(plan=plan.slug)
    stored = list(watches.values_list("id", "target", "urgent"))
    targets = {stream: target for stream, target, _ in stored}
    urgent = {stream for stream, _, is_urgent in stored if is_urgent}
    if ended := targets.keys() - {watch.id for watch in wanted}:
        watches.filter(id__in=ended).delete()
    if no_longer_urgent := [watch.id for watch in wanted if not watch.urgent and watch.id in urgent]:
        watches.filter(id__in=no_longer_urgent).update(urgent=False)
    changed = [
        watch
        for watch in wanted
        if targets.get(watch.id) != watch.target or (watch.urgent and watch.id not in urgent)
    ]
    if changed:
        Watch.objects.bulk_create(
            changed,
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=["service", "target", "urgent", "due_at", "failures", "answers"],
        )
        watches_due.send(Watch, team_id=plan.team_id)


def poll_soon(board: Board, key: str) -> None:
    if Watch.objects.filter(id=board.stream(key)).update(due_at=timezone.now()):
        watches_due.send(Watch, team_id=board.plan.team_id)


def reset_polling(service: str) -> None:
    """Clears a service's pause, back-off and cache, which no longer apply once its token has changed."""
    ServicePause.objects.filter(service=service).delete()
    Watch.objects.filter(service=service).update(due_at=timezone.now(), failures=0, answers={})
    watches_due.send(Watch, team_id=current().team_id)
