import time
from datetime import timedelta

import pytest
from django.utils import timezone

from plans.models import ServicePause, Watch
from plans.observers.github import repository_host
from streams.tenancy import in_team
from tests.support.outside import look_again
from tests.support.plans import CORE, WorkedPlan

ISSUE = f"id: fix, kind: issue, repository: {CORE}, number: 41"
PULL = f"id: merge, kind: pr, repository: {CORE}"
LATER = "id: later, kind: task"


@pytest.fixture
def plan(team, owner, github):
    return WorkedPlan(team, owner, ISSUE, f"{LATER}, needs: [fix]")


@pytest.mark.parametrize(
    ("state", "reason", "status"),
    [
        ("open", None, "ready"),
        ("open", "reopened", "ready"),
        ("closed", "completed", "done"),
        ("closed", None, "done"),
        ("closed", "not_planned", "failed"),
        ("closed", "duplicate", "failed"),
    ],
)
def test_an_issue_is_done_when_closed_as_completed(team, plan, github, state, reason, status):
    github.issue(state, reason)
    assert plan.node("fix")["status"] == "unknown"

    team.work()

    node = plan.node("fix")
    assert (node["status"], node["origin"], node["evidence"]["url"]) == (
        status,
        "observed",
        f"{github.url}/41",
    )
    assert plan.statuses()["later"] == ("ready" if status == "done" else "blocked")


@pytest.mark.parametrize(
    ("state", "merged", "status"),
    [("open", False, "ready"), ("closed", True, "done"), ("closed", False, "failed")],
)
def test_a_pull_request_is_done_when_merged(team, owner, github, state, merged, status):
    github.pull(44, state, merged)
    plan = WorkedPlan(team, owner, f"{PULL}, number: 44")

    team.work()

    assert plan.statuses() == {"merge": status}


def test_an_issue_that_reopens_blocks_what_follows_again(team, plan, github):
    github.issue("closed", "completed")
    team.work()
    github.issue("open", "reopened")

    look_again(team)

    assert plan.statuses() == {"fix": "ready", "later": "blocked"}


def test_a_pull_requests_number_on_an_issue_node_is_pointed_out(team, plan, github):
    github.issue("closed", pull_request={"url": "x"})
    team.work()

    assert plan.node("fix")["status"] == "unknown"
    assert "kind: pr" in plan.node("fix")["reason"]


def test_an_unchanged_answer_is_a_conditional_request_and_no_event(team, plan, github):
    github.issue()
    team.work()
    team.work()
    assert len(github.requests) == 1

    look_again(team)
    github.issue(comments=3)
    look_again(team)

    assert [request.status for request in github.requests] == [200, 304, 200]
    assert len(plan.events("NodeObserved")) == 1
    assert plan.agent.call("get_plan", plan=plan.slug)["version"] == 1


FAULTS = {
    "404": ({"status": 404}, "GitHub token"),
    "410": ({"status": 410}, "deleted"),
    "502": ({"status": 502}, "HTTP 502"),
    "429": ({"status": 429}, "rate limit"),
    "a sign-in page": ({"body": b"<html>"}, "not what GitHub sends"),
    "another shape": ({"body": [1]}, "not what GitHub sends"),
    "a loop": ({"status": 302, "headers": {"Location": "41"}}, "circle"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_no_answer_is_unknown_with_the_reason_and_never_undoes_done(team, plan, github, fault):
    answer, reason = FAULTS[fault]
    github.serve(github.ISSUE, **answer)
    team.work()
    assert plan.node("fix")["status"] == "unknown"
    assert reason in plan.node("fix")["reason"]

    github.issue("closed", "completed")
    look_again(team)
    github.serve(github.ISSUE, **answer)
    look_again(team)

    assert plan.statuses() == {"fix": "done", "later": "ready"}


def test_an_outage_leaves_an_open_issue_ready_but_lost_access_is_said(team, plan, github):
    github.issue()
    team.work()
    github.serve(github.ISSUE, status=503)
    look_again(team)
    assert plan.statuses()["fix"] == "ready"

    github.serve(github.ISSUE, status=404)
    look_again(team)

    assert plan.statuses()["fix"] == "unknown"


def test_a_service_that_is_down_is_unknown(team, plan, github):
    github.stop()
    team.work()

    assert plan.node("fix")["reason"] == "GitHub cannot be reached."


def test_failures_back_off_and_success_ends_that(team, plan, github):
    def wait():
        look_again(team)
        with in_team(team.id):
            return round((Watch.objects.get().due_at - timezone.now()) / timedelta(minutes=5))

    github.serve(github.ISSUE, status=500)
    assert [wait() for _ in range(4)] == [2, 4, 8, 12]
    github.issue()
    assert wait() == 1


@pytest.mark.parametrize(
    ("status", "headers", "body", "minutes"),
    [
        (429, {"Retry-After": "1200"}, {}, 20),
        (403, {"X-RateLimit-Remaining": "0"}, {}, 30),
        (403, {}, {"message": "You have exceeded a secondary rate limit."}, 1),
        (200, {"X-RateLimit-Remaining": "0"}, {"state": "open"}, 30),
    ],
)
def test_a_rate_limit_pauses_every_request_even_after_a_report(
    team, owner, github, status, headers, body, minutes
):
    plan = WorkedPlan(team, owner, ISSUE, f"{PULL}, number: 44, needs: [fix]")
    reset = {"X-RateLimit-Reset": str(int(time.time()) + 1800)}
    github.serve(github.ISSUE, body, status, {**headers, **reset})
    started = timezone.now()
    team.work()

    plan.call("report_node", "fix", claim=plan.claim("fix"), note="Look now")
    team.work()

    assert len(github.requests) == 1
    with in_team(team.id):
        assert round((ServicePause.objects.get().until - started) / timedelta(minutes=1)) == minutes


@pytest.mark.parametrize(
    "attachment",
    [
        {"number": 44},
        {"pull_requests": [44]},
        {"pull_requests": ["acme/console#9", f"https://{CORE}/pull/44/files"]},
    ],
)
def test_a_holder_attaches_the_number_and_a_report_triggers_a_read(team, owner, github, attachment):
    plan = WorkedPlan(team, owner, PULL)
    assert plan.ready() == ["merge"]
    claim = plan.claim("merge")
    github.pull()
    plan.call("report_node", "merge", claim=claim, note="Opened", **attachment)
    team.work()
    assert (
        "without `done`" in plan.refusal("report_node", "merge", claim=claim, note="x", done=True)["detail"]
    )

    github.pull(44, "closed", merged=True)
    plan.call("report_node", "merge", claim=claim, note="Merged")
    team.work()

    assert (plan.node("merge")["status"], plan.node("merge")["number"]) == ("done", 44)
    assert plan.call("report_node", "merge", claim=claim, note="Over", done=True)["status"] == "done"
    assert plan.save(f"{PULL}, number: 44")["reset"] == []


def test_a_closed_pull_request_can_be_replaced_unless_the_plan_names_it(team, owner, github):
    plan = WorkedPlan(team, owner, PULL, ISSUE)
    claim = plan.claim("merge")
    github.pull(44, "closed")
    github.pull(45, "closed", merged=True)
    for pulls in (["44"], ["44", "45"]):
        plan.call("report_node", "merge", claim=claim, note="Opened", pull_requests=pulls)
        team.work()

    assert plan.statuses()["merge"] == "done"
    assert (
        plan.refusal("report_node", "fix", claim=plan.claim("fix"), note="x", number=7)["field"] == "number"
    )


@pytest.mark.parametrize("kind", ["pr", "issue"])
def test_a_reported_number_that_was_finished_before_the_node_existed_does_not_complete_it(
    team, owner, github, pass_time, kind
):
    def finish_now():
        github.pull(41, "closed", merged=True)
        github.issue("closed", "completed", closed_at=f"{timezone.now():%Y-%m-%dT%H:%M:%SZ}")

    plan = WorkedPlan(team, owner, LATER)
    finish_now()
    pass_time(minutes=1)
    work = f"kind: {kind}, repository: {CORE}"
    plan.save(f"id: work, {work}", f"id: planned, {work}, number: 41", f"{LATER}, needs: [work]")

    plan.call("report_node", "work", claim=plan.claim("work"), note="That one", number=41)
    team.work()

    assert plan.statuses() == {"work": "failed", "planned": "done", "later": "blocked"}
    assert "before this node existed" in plan.node("work")["reason"]
    finish_now()
    look_again(team)
    assert plan.statuses()["later"] == "ready"


def test_a_reading_of_a_node_that_was_edited_meanwhile_is_dropped(team, plan, github):
    github.issue("closed", "completed")
    github.while_answering = lambda: plan.save(ISSUE.replace("41", "42"))

    team.work()

    assert [event["data"]["state"] for event in plan.events("NodeObserved")] == ["unknown"]


def test_a_repository_on_another_host_is_not_looked_up_on_github(team, owner, github):
    plan = WorkedPlan(team, owner, ISSUE.replace("github.com", "gitlab.example.com"))
    github.issue("closed", "completed")

    team.work()

    assert (plan.statuses()["fix"], github.requests) == ("unknown", [])


@pytest.mark.parametrize(
    ("address", "host"),
    [
        ("https://api.github.com", "github.com"),
        ("https://git.example.com/api/v3", "git.example.com"),
        ("https://api.acme.ghe.com", "acme.ghe.com"),
        ("http://127.0.0.1:8080", "github.com"),
    ],
)
def test_the_address_of_the_api_tells_whose_repositories_it_serves(address, host):
    assert repository_host(address) == host


def test_without_an_address_nothing_is_asked_and_the_setting_is_named(team, owner):
    plan = WorkedPlan(team, owner, ISSUE)
    team.work()

    assert "STOAT_GITHUB_API_URL" in plan.node("fix")["reason"]
