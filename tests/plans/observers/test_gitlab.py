"""Issues, merge requests and pipelines, against a stand-in that answers as GitLab's docs say."""

import io
import time

import pytest
from django.core.management import call_command
from django.utils import timezone

from accounts.gitlab import gitlab_project
from memories.review.code_hosts import pages_of
from plans.actions.credentials import set_host_token
from plans.models import ServicePause
from plans.observers.github import GITHUB
from plans.observers.gitlab import GITLAB
from streams.tenancy import in_team
from tests.support.gitlab import PROJECT, TIP, job
from tests.support.outside import look_again
from tests.support.plans import CORE, WorkedPlan

ISSUE = f"id: it, kind: issue, repository: {PROJECT}, number: 41"
TOKEN = "made-up-token-for-tests"


@pytest.fixture(autouse=True)
def words_only(settings):
    settings.EMBEDDING_MODEL = "none"


@pytest.fixture
def watch(team, owner):
    """`watch(node)` saves a plan. The function that it returns polls, and gives the status and reason."""

    def save(node):
        def look():
            look_again(team)
            found = look.plan.node("it")
            return f"{found['status']}: {found['reason']}"

        look.plan = WorkedPlan(team, owner, node, "id: after, kind: task, needs: [it]")
        return look

    return save


def gate(ref="main", *required):
    more = {"required_checks": required} if required else {}
    return {"id": "it", "kind": "gate", "repository": PROJECT, "checks": ref, **more}


def test_an_issue_is_done_when_closed_but_not_when_moved_or_a_duplicate(gitlab, watch):
    look = watch(ISSUE)
    gitlab.issue()
    assert (look(), look(), gitlab.requests[-1].status) == ("ready: The issue is open.",) * 2 + (304,)
    gitlab.issue("closed", moved_to_id=900)
    assert look().startswith("failed: The issue was moved.")
    gitlab.issue("closed", duplicate_of=f"{gitlab.url}/api/v4/projects/7/issues/2")
    assert look() == "failed: The issue was closed as duplicate."
    gitlab.issue("closed")
    assert look() == "done: The issue was closed."
    gitlab.issue()
    assert look().startswith("ready")


@pytest.mark.parametrize(
    ("reported", "commits", "merged_as"),
    [
        ("!12", {"merge_commit_sha": "c" * 40, "squash_commit_sha": "d" * 40}, "c" * 40),
        ("acme/apps/console!12", {"squash_commit_sha": "d" * 40}, "d" * 40),
        ("http://127.0.0.1:8929/gitlab/acme/apps/console/-/merge_requests/12/diffs#note_5", {}, TIP),
    ],
)
def test_a_reported_merge_request_is_followed_and_handed_on(gitlab, watch, reported, commits, merged_as):
    look = watch(f"id: it, kind: pr, repository: {PROJECT}")
    plan, elsewhere = look.plan, "http://127.0.0.1/gitlab/acme/apps/other/-/merge_requests/13"
    plan.call("report_node", "it", claim=plan.claim("it"), note="Up", pull_requests=[reported, elsewhere])
    plan.end_claim("it")
    for state, status in {"opened": "ready", "closed": "failed", "locked": "ready", "merged": "done"}.items():
        gitlab.merge_request(state, **commits)
        assert look().startswith(status)

    [work] = plan.call("claim_node", "after")["earlier_work"]
    assert (work["commits"], work["pull_requests"][0]) == ([merged_as], f"{PROJECT}!12")


def test_refusals_and_outages_are_explained_and_undo_nothing(team, gitlab, watch, make_service):
    look, path, elsewhere = watch(ISSUE), f"{gitlab.API}/issues/41", make_service()
    gitlab.token = TOKEN
    assert "an admin must set the team's GitLab token" in look()
    set_host_token(team.operator, GITLAB, "made-up-and-expired")
    assert "GitLab rejects the team's token" in look()
    set_host_token(team.operator, GITLAB, TOKEN)
    assert "it does not exist" in look()
    gitlab.serve(path, {"error": "insufficient_scope"}, status=403)
    assert "read_api" in look()
    gitlab.serve(path, status=302, headers={"Location": f"{elsewhere.url}/users/sign_in"})
    assert ("another host" in look(), elsewhere.requests) == (True, [])

    renamed = "/gitlab/api/v4/projects/7/issues/41"
    gitlab.serve(path, status=301, headers={"Location": gitlab.url + renamed})
    gitlab.serve(renamed, {"state": "closed"})
    assert look().startswith("done")
    for status, body in (502, b"Bad Gateway"), (200, b"<html>Sign in</html>"), (404, b"{}"):
        gitlab.serve(renamed, body, status)
        assert look().startswith("done")


def test_a_rate_limit_pauses_the_teams_requests_until_it_resets(team, gitlab, watch):
    look, path = watch(ISSUE), f"{gitlab.API}/issues/41"

    def minutes_paused():
        look()
        with in_team(team.id):
            return round((ServicePause.objects.get().until - timezone.now()).total_seconds() / 60)

    gitlab.serve(path, b"Retry later\n", 429, {"Retry-After": "300"})
    assert minutes_paused() == 5
    gitlab.serve(path, {"message": {"error": "Too many requests"}}, 429)
    assert minutes_paused() == 1
    used_up = {"RateLimit-Remaining": "0", "RateLimit-Reset": str(int(time.time()) + 600)}
    gitlab.serve(path, {"state": "opened"}, headers=used_up)
    assert minutes_paused() == 10


def test_each_token_goes_to_its_own_host_even_when_gitlab_is_set_up_later(
    team, gitlab, github, watch, settings, monkeypatch, sign_in
):
    address, settings.GITLAB_URL = settings.GITLAB_URL, "none"
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{TOKEN}\n"))
    call_command("sethosttoken", team.slug, "gitlab", stdout=io.StringIO())
    set_host_token(team.operator, GITHUB, "made-up-for-github")
    look = watch(ISSUE)
    gitlab.issue("closed")
    assert ("STOAT_GITLAB_URL" in look(), gitlab.requests, github.requests) == (True, [], [])

    settings.GITLAB_URL = address
    WorkedPlan(team, team.owner, ISSUE.replace(PROJECT, CORE), slug="other")

    assert look().startswith("done")
    assert {request.headers["Authorization"] for request in gitlab.requests} == {f"Bearer {TOKEN}"}
    assert {request.path for request in github.requests} == {github.ISSUE}
    assert {request.headers["Authorization"] for request in github.requests} == {"Bearer made-up-for-github"}
    page = sign_in().get(f"/t/{team.slug}/settings/gitlab/").text
    assert ("token set" in page, 'settings/gitlab/"' in page, TOKEN in page) == (True, True, False)


def test_the_address_tells_which_repositories_are_its_projects_and_where_their_pages_are(settings):
    settings.GITLAB_URL = "http://Code.example.com:8080/Tools/gitlab"
    projects = {
        "code.example.com/tools/gitlab/a/b/c": "a/b/c",
        "code.example.com/a/b/c": "a/b/c",
        "code.example.com/tools/gitlab/a": "tools/gitlab/a",
        "code.example.com/a": None,
        "gitlab.com/a/b": None,
        "a/b": None,
    }

    assert {name: gitlab_project(name) for name in projects} == projects
    assert pages_of("code.example.com/a/b/c").commit("1") == f"{settings.GITLAB_URL}/a/b/c/-/commit/1"


def test_a_gate_waits_through_skipped_manual_and_failed_pipelines_for_one_that_passes(gitlab, watch):
    look = watch(gate())
    gitlab.pipeline("success", job("test"), ref="other")
    gitlab.pipeline("success", job("test"), sha="e" * 40)
    gitlab.pipeline("failed", job("scan", "failed"), source="ondemand_dast_scan")
    assert look().startswith("unknown: No check has started on main at aaaaaaa")
    gitlab.pipeline("skipped")
    gitlab.pipeline("success", job("test"), source="schedule")
    assert look().startswith("unknown: No CI has run")
    gitlab.pipeline("failed")  # its file does not parse
    assert look() == "failed: Checks failed on main at aaaaaaa: the pipeline."
    gitlab.pipeline("waiting_for_resource", job("test", "waiting_for_resource"))
    assert look().startswith("unknown: Checks are running")
    gitlab.pipeline("manual", job("test"), job("approve", "manual"), job("ship", "created"))
    assert look() == "unknown: Checks on main at aaaaaaa wait for someone to start them: approve."
    gitlab.pipeline("canceled", job("test", "canceled"))
    assert look().startswith("failed")
    gitlab.pipeline("failed", job("test", "failed"), *(job(f"shard {number}") for number in range(120)))
    gitlab.pipeline("success", job("deploy"), job("test", "skipped"), source="web")
    assert look() == "failed: Checks failed on main at aaaaaaa: test."

    optional = job("lint", "failed", allow_failure=True), job("ship", "manual", allow_failure=True)
    gitlab.pipeline("success", job("test"), *optional, source="web")
    assert look().startswith("done")
    gitlab.pipeline("running", job("test"), job("ship", "running", allow_failure=True), source="web")
    assert look().startswith("done")
    gitlab.pipeline("failed", job("test", "failed"), source="web")
    assert look().startswith("failed")


def test_required_checks_are_jobs_or_outside_statuses_and_may_not_fail(team, gitlab, watch):
    set_host_token(team.operator, GITLAB, TOKEN)
    look = watch(gate("main", "lint", "jenkins"))
    pipeline = gitlab.pipeline("manual", job("lint", "failed", allow_failure=True), job("ship", "manual"))
    assert look() == "failed: Checks failed on main at aaaaaaa: lint."
    gitlab.lists[f"pipelines/{pipeline['id']}/jobs"][0] = job("lint", id=99)  # retried, so no longer listed
    assert look() == "unknown: Required checks have not run on main at aaaaaaa: jenkins."
    gitlab.lists[f"repository/commits/{TIP}/statuses"].append(job("jenkins", id=100, ref="main"))
    assert look().startswith("done")


def test_child_pipelines_count_though_their_parent_does_not_wait_for_them(gitlab, watch):
    look = watch(gate(TIP))

    def child(status, *jobs):
        return gitlab.pipeline(status, job("test", status), *jobs, source="parent_pipeline")

    def run(status):
        gitlab.pipeline(
            "success",
            job("api", downstream_pipeline=child("success", job("db", downstream_pipeline=child(status)))),
            job("web", downstream_pipeline=child("success")),
            job("canary", allow_failure=True, downstream_pipeline=child("failed")),
            job("docs", downstream_pipeline=gitlab.pipeline("failed", source="pipeline", project=8)),
            job("later", "skipped", downstream_pipeline=None),
        )
        return look().partition(":")[0]

    assert [run("running"), run("failed"), run("success")] == ["unknown", "failed", "done"]


def test_a_branchs_merge_request_pipelines_count_only_if_they_hold_its_tip(gitlab, watch):
    look = watch(gate("fix/cache"))
    gitlab.commit("fix/cache", TIP)
    gitlab.merge_request()
    gitlab.merge_request(number=13, source_project_id=8)

    def run(status, ref, sha, parents=()):
        gitlab.commit(sha, sha, parents)
        ref = f"refs/merge-requests/{ref}"
        gitlab.pipeline(status, job("test", status), source="merge_request_event", ref=ref, sha=sha)
        return look().partition(":")[0]

    assert run("success", "13/head", TIP) == "unknown"
    assert run("success", "12/merge", "c" * 40, ["1" * 40, "2" * 40]) == "unknown"
    assert run("failed", "12/head", TIP) == "failed"
    assert run("success", "12/merge", "d" * 40, ["1" * 40, TIP]) == "done"
    gitlab.merge_request("merged")
    assert look().startswith("done")
    gitlab.serve(f"{gitlab.API}/merge_requests", {"message": "403 Forbidden"}, 403)
    gitlab.pipeline("failed", ref="fix/cache")
    assert look().startswith("failed")
