from datetime import timedelta

import pytest
from django.utils import timezone

from plans.actions.credentials import set_host_token
from plans.observers.github import GITHUB
from tests.support.outside import look_again
from tests.support.plans import CORE, WorkedPlan

CHECKS = f"id: ci, kind: gate, repository: {CORE}, checks: release/7"
LATER = "id: later, kind: task"
TOKEN = "made-up-token-for-tests"
SHA = "a" * 40
RUNS = f"/repos/acme/core/commits/{SHA}/check-runs"
WORKFLOWS = "/repos/acme/core/actions/runs"
LONG_AGO = "2026-01-02T03:04:05Z"


def serve_checks(github, runs=(), statuses=(), at=LONG_AGO):
    listed = [{"context": f"status-{state}", "state": state, "updated_at": at} for state in statuses]
    for ref in ("release/7", SHA):
        github.serve(
            f"/repos/acme/core/commits/{ref}/status", {"state": "pending", "sha": SHA, "statuses": listed}
        )
    github.serve(RUNS, {"check_runs": [check_run(conclusion, at) for conclusion in runs]})


def check_run(conclusion, at=None):
    status = "completed" if conclusion else "queued"
    return {
        "name": f"run-{conclusion}\x1b[2J",
        "status": status,
        "conclusion": conclusion,
        "completed_at": at,
    }


def serve_workflows(github, *runs):
    """Each run is "WORKFLOW EVENT CONCLUSION", oldest first. One that started has a job, WORKFLOW-job."""
    workflows, jobs, ids = [], [], {}
    for number, run in enumerate(runs, 1):
        name, event, conclusion = run.split()
        state = check_run(None if conclusion == "queued" else conclusion, LONG_AGO)
        source = {"workflow_id": ids.setdefault(name, number), "check_suite_id": number, "event": event}
        workflows.insert(0, {**state, **source, "id": number, "name": name, "run_started_at": LONG_AGO})
        job = {**state, "id": number, "name": f"{name}-job", "check_suite": {"id": number}}
        its_jobs = [] if conclusion in ("queued", "startup_failure") else [job]
        github.serve(f"{WORKFLOWS}/{number}/jobs", {"jobs": its_jobs})
        jobs += its_jobs
    serve_checks(github)
    github.serve(WORKFLOWS, {"total_count": len(workflows), "workflow_runs": workflows})
    github.serve(RUNS, {"check_runs": jobs})
    return workflows


@pytest.mark.parametrize(
    ("runs", "statuses", "status"),
    [
        (["success", "neutral", "skipped"], [], "done"),
        ([], ["success"], "done"),
        ([], [], "unknown"),
        (["skipped"], [], "unknown"),
        (["success", None], [], "unknown"),
        (["success"], ["pending"], "unknown"),
        (["success"], ["error"], "failed"),
        (["timed_out", None], [], "failed"),
        (["something_new"], [], "failed"),
    ],
)
def test_a_gate_follows_the_checks_on_one_commit(team, owner, github, runs, statuses, status):
    serve_checks(github, runs, statuses)
    plan = WorkedPlan(team, owner, CHECKS)

    team.work()

    node = plan.node("ci")
    assert (node["status"], node["origin"], node["evidence"]["commit"]) == (status, "observed", SHA)
    assert "\x1b" not in node["reason"]


def test_checks_count_only_once_the_gate_is_unblocked_and_they_have_settled(team, owner, github):
    serve_checks(github, ["success"])
    plan = WorkedPlan(team, owner, LATER, f"{CHECKS}, needs: [later]")
    team.work()
    assert github.requests == []

    serve_checks(github, ["success"], at=(timezone.now() + timedelta(minutes=5)).isoformat())
    plan.complete("later")
    team.work()

    assert plan.statuses()["ci"] == "unknown"


def test_a_red_check_on_a_later_page_is_found_even_behind_an_etag(team, owner, github):
    serve_checks(github)
    github.serve(
        RUNS, {"check_runs": [check_run("success")]}, headers={"Link": f'<{github.url}/two>; rel="next"'}
    )
    github.serve("/two", {"check_runs": [check_run(None)]})
    plan = WorkedPlan(team, owner, CHECKS)
    team.work()

    github.serve("/two", {"check_runs": [check_run("failure")]})
    look_again(team)

    assert plan.node("ci")["evidence"]["failed"] == ["run-failure"]


@pytest.mark.parametrize("way", ["redirect", "link"])
def test_no_request_follows_github_to_another_host(team, owner, github, make_service, way):
    other = make_service()
    set_host_token(team.operator, GITHUB, TOKEN)
    serve_checks(github)
    if way == "redirect":
        github.serve(RUNS, status=307, headers={"Location": other.url})
    else:
        github.serve(
            RUNS, {"check_runs": [check_run("success")]}, headers={"Link": f'<{other.url}>; rel="next"'}
        )
    plan = WorkedPlan(team, owner, CHECKS)

    team.work()

    assert other.requests == []
    assert "another host" in plan.node("ci")["reason"]


@pytest.mark.parametrize(
    ("runs", "required", "status"),
    [
        (["label push success", "ci push queued"], "", "unknown"),
        (["label push success", "ci push startup_failure"], "", "failed"),
        (["label pull_request_target success"], "", "unknown"),
        (["ci push cancelled", "ci push success"], "", "done"),
        (["ci push success", "ci push cancelled"], "", "failed"),
        (["ci push failure", "ci push skipped", "ci issue_comment success"], "", "failed"),
        (["label push success"], "ci", "unknown"),
        (["ci push skipped"], "ci", "unknown"),
        (["ci push success", "ci push queued"], "ci-job", "unknown"),
        (["ci push success", "flaky push failure", "nightly schedule success"], "ci-job, nightly", "done"),
    ],
)
def test_a_gate_is_green_only_when_the_latest_run_of_ci_is(team, owner, github, runs, required, status):
    serve_workflows(github, *runs)
    plan = WorkedPlan(team, owner, f"{CHECKS}, required_checks: [{required}]" if required else CHECKS)

    team.work()

    assert plan.statuses()["ci"] == status
    assert any(f"head_sha={SHA}" in request.path for request in github.requests)


def test_a_cancelled_check_of_another_app_gives_way_to_its_rerun(team, owner, github):
    serve_checks(github)
    runs = [
        {**check_run(how), "id": number, "name": "build"}
        for number, how in [(2, "success"), (1, "cancelled")]
    ]
    github.serve(RUNS, {"check_runs": runs})
    plan = WorkedPlan(team, owner, CHECKS)

    team.work()

    assert plan.statuses()["ci"] == "done"


def test_workflow_runs_are_read_to_the_last_page(team, owner, github):
    green, broken = serve_workflows(github, "ci push startup_failure", "label push success")
    first_page = {"total_count": 2, "workflow_runs": [green]}
    github.serve(WORKFLOWS, first_page)
    plan = WorkedPlan(team, owner, CHECKS)
    team.work()
    assert "did not list all" in plan.node("ci")["reason"]

    github.serve(WORKFLOWS, {**first_page, "more": True}, headers={"Link": f'<{github.url}/two>; rel="next"'})
    github.serve("/two", {"total_count": 2, "workflow_runs": [broken]})
    look_again(team)

    assert plan.node("ci")["evidence"]["failed"] == ["ci"]


def test_a_fine_grained_token_passes_a_gate_that_names_its_checks(team, owner, github):
    set_host_token(team.operator, GITHUB, TOKEN)
    serve_workflows(github, "ci push success")
    github.serve(RUNS, {"message": "Resource not accessible by personal access token"}, status=403)
    named = f"id: named, kind: gate, repository: {CORE}, checks: release/7, required_checks: [ci-job]"
    plan = WorkedPlan(team, owner, CHECKS, named)

    team.work()

    assert plan.statuses() == {"ci": "unknown", "named": "done"}
    assert "required_checks" in plan.node("ci")["reason"]


def test_a_workflow_that_starts_late_takes_a_pass_back_but_a_later_commit_does_not(
    team, owner, github, pass_time
):
    serve_workflows(github, "label push success")
    plan = WorkedPlan(team, owner, CHECKS)
    team.work()
    serve_workflows(github, "label push success", "ci push queued")
    look_again(team)
    assert plan.statuses()["ci"] == "unknown"

    serve_workflows(github, "label push success", "ci push success")
    look_again(team)
    serve_workflows(github, "label push success", "ci push success", "triage issues queued")
    github.serve("/repos/acme/core/commits/release/7/status", {"sha": "b" * 40, "statuses": []})
    look_again(team)
    assert plan.statuses()["ci"] == "done"

    pass_time(days=1)
    look_again(team)
    github.requests.clear()
    look_again(team)
    assert github.requests == []
