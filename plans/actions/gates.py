"""Recording a run of a gate."""

import shlex

from accounts.queries import find_repository
from plans.actions.stream import advance_plan, append_to_node, board_to_change, require_unblocked
from plans.board import Board, NodeState
from plans.events import GateAsserted, GateObserved
from plans.hand_off import final_reports
from plans.schemas import GateArguments, GateRequest
from stoat_common.gate_commands import command_for, is_command_for
from stoat_common.secrets import scrubbed
from stoat_common.text import visible
from streams.refusals import Conflict, Invalid
from streams.tenancy.principal import Principal


def check_request(principal: Principal, node: NodeState, request: GateRequest) -> None:
    """Refuses a run that could not count. The client asks before it spends time on one."""
    spec = node.spec
    if not spec.rules.done_by_run:
        raise Invalid(f"'{spec.id}' is a {spec.kind}, not a gate.", field="node")
    if node.observer:
        raise Conflict(
            f"'{spec.id}' follows {node.observer.label}'s checks on {spec.checks}, not a local run.",
            field="node",
        )
    if spec.run and not is_command_for(spec.run, request.command):
        raise Invalid(
            f"this gate takes only its own `run`: {shlex.join(command_for(spec.run))}", field="command"
        )
    if spec.repository and not (
        request.repository and find_repository(principal, request.repository) == spec.repository
    ):
        raise Invalid(f"this gate runs in a checkout of {spec.repository}.", field="repository")
    require_unblocked(node)


def earlier_commits(principal: Principal, board: Board, request: GateRequest) -> dict[str, list[str]]:
    """By node, the commits that a gate builds on in the run's repository, back to the last merge."""
    repository = request.repository and find_repository(principal, request.repository)
    commits: dict[str, list[str]] = {}
    needed = set(board.node(request.node).spec.needs)
    for key, node in reversed(board.nodes.items()):
        if key not in needed:
            continue
        if node.outcome and node.spec.repository in ("", repository):
            evidence = node.outcome.evidence
            if merge := evidence.get("commit" if node.spec.rules.done_by_team_view else "merge_commit_sha"):
                commits[key] = [merge]
                continue
            commits[key] = evidence.get("commits", [])
        needed.update(node.spec.needs)
    unnamed = [key for key, named in commits.items() if not named]
    for key, reports in final_reports(principal, board, unnamed).items():
        # Only the last to name any, since the holder may have amended what it reported before.
        commits[key] = next((report.data["commits"] for report in reports if report.data["commits"]), [])
    return {key: named for key, named in commits.items() if named}


def record_run(principal: Principal, arguments: GateArguments) -> Board:
    board = board_to_change(principal, arguments.plan)
    node = board.node(arguments.node)
    check_request(principal, node, arguments)
    if node.status == "done" and not arguments.clean:
        raise Conflict(
            f"'{arguments.node}' has passed, and a run on a dirty tree cannot change that.", field="clean"
        )
    failures = _failures(arguments)
    counted = f", with {arguments.tests.passed} passed" if arguments.tests else ""
    missing = [key for key in arguments.work_not_found if key in board.nodes]
    reason = (
        f"Failed at {arguments.commit[:7]}: {'; '.join(failures)}."
        if failures
        else f"Passed at {arguments.commit[:7]}{counted}."
    )
    if missing:
        reason += f" The work of {', '.join(missing)} was not found in that commit."
    payload = (GateObserved if node.spec.run else GateAsserted)(
        node=arguments.node,
        state="failed" if failures else "done",
        reason=reason,
        evidence={
            "command": scrubbed(visible(shlex.join(arguments.command))),
            **arguments.model_dump(include={"exit_code", "commit", "clean", "tests"}, exclude_none=True),
        },
    )
    append_to_node(principal, board, payload)
    return advance_plan(arguments.plan)


def _failures(run: GateArguments) -> list[str]:
    failures = []
    if run.exit_code:
        failures.append(f"the command exited with {run.exit_code}")
    if not run.clean:
        failures.append("the tree was dirty, so the run says nothing of that commit")
    if run.tests and run.tests.failed:
        failures.append(f"{run.tests.failed} of {run.tests.passed + run.tests.failed} tests failed")
    elif run.tests and not run.tests.passed:
        failures.append("the report shows no tests that ran")
    return failures
