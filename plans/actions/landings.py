"""Nodes that are done when an anchor holds in the team view, and the clients' reports on those anchors."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from memories.anchors import team_view
from plans.actions.stream import advance_plan, append_to_node, lock_plan
from plans.board import Board, NodeState, load_board
from plans.events import NodeObserved
from plans.models import TEAM_VIEW, Node, Plan, Watch
from plans.progress import State
from plans.schemas import LandingReport
from stoat_common.anchors.conditions import NO_FILE, split_condition
from stoat_common.anchors.states import Presence
from stoat_common.anchors.targets import Target, parse_target
from streams.tenancy.principal import Principal

_PAGE_SIZE = 400  # anchors, which then fit in one request
_WHY_NOT: dict[Presence, str] = {
    "no_file": "there is no such file",
    "no_part": "the file has no such part, or has several, or sets its version elsewhere",
    "never_there": "that clone's recent history does not show what was to be removed. Check the spelling, "
    "or fetch in a full clone and run `stoat sync`",
    "unmet": "its condition is not met",
    "unreadable": "the file cannot be read for it",
}


def _unjudged(repository: str, commit: str) -> QuerySet[Watch]:
    """The watches on which nobody has reported at this commit.

    Whoever may move the repository's team view may report on them, as CI does with a token that is limited
    to that repository. It learns only the anchors, which are about its own files, and nothing of the plans.
    """
    has_no_outcome = Exists(Node.objects.filter(id=OuterRef("id"), finding__isnull=True))
    return Watch.objects.filter(
        ~Q(answers={"commit": commit}) | has_no_outcome, service=TEAM_VIEW, target__repository=repository
    )


@team_view.awaits_anchors
def awaited_anchors(repository: str, commit: str) -> list[str]:
    targets = _unjudged(repository, commit).order_by("plan").values_list("target", flat=True)
    return list(dict.fromkeys(target["holds"] for target in targets[:_PAGE_SIZE]))


def record_report(principal: Principal, repository: str, report: LandingReport) -> bool:
    """Returns False, and changes nothing, unless the report is of the commit at which the team view is."""
    watches = _unjudged(repository, report.commit)
    slugs = sorted(set(watches.values_list("plan", flat=True)))
    for slug in slugs:
        lock_plan(slug)
    # After the locks, so that a report on a later commit can only be recorded after this one.
    branch = team_view.branch_at(repository, report.commit)
    if branch is None:
        return False
    for slug in slugs:
        judged = [watch for watch in watches.filter(plan=slug) if watch.target["holds"] in report.findings]
        Watch.objects.filter(id__in=[watch.id for watch in judged]).update(answers={"commit": report.commit})
        board = load_board(Plan.objects.defer("source").get(slug=slug))
        nodes = [board.node(watch.target["id"]) for watch in judged]
        _record_changes(principal, board, nodes, report, branch)
    return True


def _record_changes(
    principal: Principal, board: Board, nodes: list[NodeState], report: LandingReport, branch: str
) -> None:
    changes = list(filter(None, (_event_if_changed(principal, node, report, branch) for node in nodes)))
    # What is undone comes first, so that the plan never passes through being done.
    for payload in sorted(changes, key=lambda payload: payload.state == "done"):
        append_to_node(principal, board, payload)
    if changes:
        advance_plan(board.plan.slug)


def _event_if_changed(
    principal: Principal, node: NodeState, report: LandingReport, branch: str
) -> NodeObserved | None:
    found, earlier = report.findings[node.spec.holds], node.outcome
    was = earlier.state if earlier else None
    found_before = earlier.evidence.get("found") if earlier else None
    if found == "never_there" and found_before in ("unmet", "holds"):  # the server remembers that it was
        found = "holds"
    if found == found_before:
        return None
    where = f"on {branch} at {report.commit[:7]}"
    state: State
    if found == "holds":
        state, reason = "done", f"It holds {where}."
    elif found in ("unreadable", "never_there"):
        if was in ("done", "failed"):
            return None  # failing to see something is no proof that it has gone
        state, reason = "unknown", f"It cannot be told {where}: {_WHY_NOT[found]}."
    elif was == "done" and _is_overtaken(node, report):
        return None
    elif was == "failed" or (was == "done" and not node.blockers):
        # Not simply open again, or a run would redo what somebody chose to revert.
        state, reason = "failed", f"It held, and no longer does {where}: {_WHY_NOT[found]}."
    else:
        state, reason = "open", f"It does not hold on {branch} yet: {_WHY_NOT[found]}."
    evidence = {"found": found, "branch": branch, "commit": report.commit, "token": principal.actor.agent}
    return NodeObserved(node=node.spec.id, state=state, reason=reason, evidence=evidence)


def _is_overtaken(node: NodeState, report: LandingReport) -> bool:
    """Whether the plan itself has moved that code on, as by a second bump, or by removing a flag it added."""
    place = _place(node.spec.holds)
    return any(
        later.repository == node.spec.repository
        and report.findings.get(later.holds) in ("holds", "never_there")
        and (_place(later.holds) == place or later.holds == f"{place.path} {NO_FILE.verb}")
        for later in node.work_after
        if later.holds
    )


def _place(anchor: str) -> Target:
    return parse_target(split_condition(anchor)[0])
