"""What passes from one node's holder to the next, and what a parked one is told."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from streams.log.wakeups import parked_count
from tests.support.plans import COMMIT, CONSOLE, CORE, WorkedPlan
from tests.support.runs import clone_of, running, scripted_worker
from tests.support.waiting import wait_until

BUILD = f"id: build, kind: task, repository: {CORE}"
LATER = "id: later, kind: task, needs: [build]"


def test_a_claim_brings_the_work_that_it_needs_through_gates_and_decisions(team, owner, teammate):
    plan = WorkedPlan(
        team,
        owner,
        "id: long-ago, kind: task",
        f"{BUILD}, needs: [long-ago]",
        "id: go, kind: decision, question: Go, options: [yes, no], needs: [build]",
        f"id: tests, kind: gate, repository: {CORE}, run: make test, needs: [go]",
        f"id: bump, kind: task, repository: {CONSOLE}, needs: [tests]",
    )
    plan.complete("long-ago")
    given_up = {"plan": "ship", "node": "build"}
    given_up["claim"] = teammate.call("claim_node", **given_up)["claim"]
    teammate.call("report_node", **given_up, note="A dead end", commits=["dead123"])
    teammate.call("release_node", **given_up)
    claim = plan.claim("build")
    plan.call("report_node", "build", claim=claim, note="Half", commits=["aaaa111"], pull_requests=[44])
    plan.call("report_node", "build", claim=claim, note="Renamed Foo", commits=["bbbb222"], done=True)
    plan.answer("go", "yes")
    plan.run_gate("tests")

    claimed = team.agent(repositories=[CORE, CONSOLE]).call("claim_node", plan="ship", node="bump")

    gate, build = claimed["earlier_work"]
    assert (gate["id"], gate["commits"], gate["result"]) == ("tests", [COMMIT], "Passed at 1a2b3c4.")
    assert (build["repository"], build["note"], build["by"]["agent"]) == (CORE, "Renamed Foo", owner.name)
    assert (build["commits"], build["pull_requests"]) == (["bbbb222", "aaaa111"], ["44"])
    assert [answer["id"] for answer in claimed["answers"]] == ["go"]
    assert team.agent(repositories=[CONSOLE]).refusal("claim_node", plan="ship", node="bump")["status"] == 404


def test_reports_from_before_a_node_started_again_are_not_handed_on(team, owner):
    plan = WorkedPlan(team, owner, BUILD, LATER)

    def finish(commit):
        plan.call("report_node", "build", claim=plan.claim("build"), note="Over", commits=[commit], done=True)
        commits = plan.call("claim_node", "later")["earlier_work"][0]["commits"]
        plan.end_claim("later")
        return commits

    finish("aaaa111")
    plan.reopen("build")
    assert finish("bbbb222") == ["bbbb222"]
    plan.save_losing_progress(BUILD.replace(CORE, CONSOLE), LATER)
    assert finish("cccc333") == ["cccc333"]


def test_what_is_handed_on_is_bounded(team, owner):
    keys = [f"n{index}" for index in range(22)]
    plan = WorkedPlan(
        team,
        owner,
        *(f"id: {key}, kind: task" for key in keys),
        {"id": "last", "kind": "task", "needs": keys},
    )
    commits = [f"{index:07}" for index in range(100)]
    for key in keys:
        plan.call("report_node", key, claim=plan.claim(key), note="word " * 1600, commits=commits, done=True)

    claimed = plan.call("claim_node", "last")

    assert (len(claimed["earlier_work"]), claimed["earlier_work_omitted"]) == (20, 2)
    assert len(str(claimed)) < 50_000


def test_a_gate_needs_commits_from_any_report_and_finds_them_squashed_and_then_rewritten(
    team, owner, make_checkout
):
    checkout = make_checkout(owner, {"app.txt": "one"}, remote=f"https://{CORE}")
    plan = WorkedPlan(team, owner, BUILD, "id: tests, kind: gate, run: 'true', needs: [build]")
    checkout.git("switch", "--quiet", "--create", "feature")
    checkout.commit({"new.txt": "draft"})
    claim, commit = plan.claim("build"), checkout.commit({"new.txt": "final"})
    plan.call("report_node", "build", claim=claim, note="Committed", commits=[commit])
    plan.call("report_node", "build", claim=claim, note="Over", done=True)
    checkout.git("switch", "--quiet", "main")
    assert "HEAD lacks the work of 'build'" in checkout.stoat("gate", "ship/tests", "--", "true").stderr

    checkout.commit({"new.txt": "final"})
    checkout.git("rm", "--quiet", "new.txt")
    checkout.commit({"app.txt": "two"})

    assert checkout.stoat("gate", "ship/tests", "--", "true").returncode == 0
    assert "not found" not in plan.node("tests")["reason"]


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda plan: plan.set_archived(True), "'ship' is archived"),
        (lambda plan: plan.save(BUILD), "'later' was removed"),
    ],
)
def test_a_parked_agent_is_told_that_its_plan_was_archived_or_its_node_removed(team, owner, change, told):
    plan = WorkedPlan(team, owner, BUILD, LATER)
    after = owner.call("status")["position"]

    with ThreadPoolExecutor() as pool:
        on_the_node = pool.submit(plan.refusal, "await_node", "later", timeout=50)
        on_the_feed = pool.submit(owner.call, "events", after=after, plan="ship", wait=50)
        wait_until(lambda: parked_count() == 2, "both to park")
        change(plan)

    assert told in on_the_node.result()["detail"]
    [event] = on_the_feed.result()["events"]
    assert event["type"] == "PlanArchived" or event["data"]["removed"] == ["later"]


def test_a_run_ends_the_worker_of_a_node_that_was_removed(team, owner, make_checkout, tmp_path):
    clone = clone_of(make_checkout, owner, CORE, {"app.txt": "one"})
    plan = WorkedPlan(team, owner, BUILD, "id: kept, kind: task")
    plan.complete("kept")

    with running(clone, "ship", *scripted_worker(tmp_path, "time.sleep(600)")) as run:
        run.wait_to_say("build: started session")
        plan.save_losing_progress("id: kept, kind: task")
        assert run.status() == 0

    assert "build: The worker was ended: node: the plan 'ship' has no node 'build'" in run.output


def test_the_inbox_says_which_agent_asks_and_why(team, owner, sign_in):
    plan = WorkedPlan(
        team,
        owner.in_session("monday"),
        f"{BUILD}, title: Upgrade the serializer",
        "id: go, kind: decision, question: Ship it",
        "id: tell, kind: task, title: Tell the customers, needs: [go]",
    )
    plan.call(
        "ask_person", "build", claim=plan.claim("build"), question="Drop v1?", why="<b>It</b> blocks us"
    )

    page = sign_in("member").get(f"/t/{team.slug}/inbox/").text

    for text in (
        "owner-agent",
        "session=monday",
        "Upgrade the serializer",
        "blocks us",
        "Tell the customers",
    ):
        assert text in page
    assert "<b>It" not in page
