from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from streams.operations.registry import OPERATIONS
from tests.support.plans import COMMIT, CONSOLE, CORE, WorkedPlan
from tests.support.teams import Refused

BUILD = f"id: build, kind: task, title: Upgrade the serializer, repository: {CORE}"
LATER = "id: later, kind: task, needs: [build]"


@pytest.fixture
def plan(team, owner):
    return WorkedPlan(team, owner, BUILD, LATER)


def test_of_twenty_claims_at_once_one_wins(team, plan, owner, teammate):
    def claim(agent):
        try:
            return agent.call("claim_node", plan="ship", node="build") and 200
        except Refused as refused:
            return refused.problem["status"]

    with ThreadPoolExecutor(20) as pool:
        assert sorted(pool.map(claim, [owner, teammate] * 10)) == [200] + [409] * 19

    assert (plan.statuses()["build"], plan.ready()) == ("claimed", [])


def test_a_task_is_done_when_its_holder_says_so_and_is_labelled_asserted(team, plan):
    assert plan.refusal("claim_node", "later")["blockers"] == ["build"]

    plan.call("report_node", "build", claim=plan.claim("build"), note="Over", done=True, commits=[COMMIT])

    node = plan.node("build")
    assert (node["status"], node["origin"], node["holder"]) == ("done", "asserted", None)
    assert (node["by"]["person"], node["evidence"]) == (
        team.email("owner"),
        {"note": "Over", "commits": [COMMIT]},
    )
    assert plan.ready() == ["later"]
    assert "is done" in plan.refusal("claim_node", "build")["detail"]


def test_once_a_lease_lapses_others_can_claim_and_the_old_claim_is_refused(plan, teammate, pass_time):
    old = plan.claim("build")
    pass_time(minutes=31)

    assert plan.ready() == ["build"]
    assert plan.refusal("report_node", "build", claim=old, note="Late")["field"] == "claim"
    teammate.call("claim_node", plan="ship", node="build")
    for operation in ("report_node", "release_node"):
        assert "teammate-agent" in plan.refusal(operation, "build", claim=old, note="Late")["detail"]


def test_a_report_renews_the_lease_and_a_lapse_is_announced_once(team, plan, pass_time):
    claim = plan.claim("build", minutes=10)
    pass_time(minutes=8)
    plan.call("report_node", "build", claim=claim, note="Going")
    pass_time(minutes=8)
    team.work()
    assert plan.statuses()["build"] == "claimed"

    pass_time(minutes=3)
    team.work()
    team.work()

    assert len(plan.events("ClaimLapsed")) == 1


def test_a_claim_is_its_holders_alone_and_is_shown_to_nobody(plan, teammate):
    claim = plan.claim("build")

    assert teammate.refusal("release_node", plan="ship", node="build", claim=claim)["field"] == "claim"
    assert claim not in str([teammate.events(), teammate.call("get_plan", plan="ship", node="build")])


def test_a_person_can_end_a_claim(plan):
    plan.claim("build")

    plan.end_claim("build")

    assert plan.ready() == ["build"]


def test_a_claim_returns_the_relevant_memories_and_the_last_holders_notes(plan, owner, teammate):
    matching = owner.record("The serializer upgrade needs a clean cache", repository=CORE)
    filed = owner.record("Ask before renaming anything", scope="plan", plan="ship")
    owner.record("Upgrade the serializer last", repository=CONSOLE)
    owner.record("Lunch is at noon", repository=CORE)
    claim = plan.claim("build")
    plan.call("report_node", "build", claim=claim, note="Half done", commits=["ABC1234"])
    plan.call("release_node", "build", claim=claim, note="Dates still fail")

    claimed = teammate.call("claim_node", plan="ship", node="build")

    assert [(memory["slug"], memory["trust"]) for memory in claimed["memories"]] == [
        (matching, "unanchored"),
        (filed, "unanchored"),
    ]
    assert [(note["note"], note["commits"]) for note in claimed["notes"]] == [
        ("Half done", ["abc1234"]),
        ("Dates still fail", []),
    ]


def test_a_secret_in_a_note_is_refused(plan):
    problem = plan.refusal("report_node", "build", claim=plan.claim("build"), note=plan.agent.token)

    assert problem["field"] == "note"


def test_ready_work_is_found_across_plans_or_for_one_repository(team, plan, owner):
    WorkedPlan(
        team, owner, f"id: bump, kind: task, repository: {CONSOLE}", "id: tell, kind: task", slug="other"
    )

    def ready(**arguments):
        return {(node["plan"], node["id"]) for node in owner.call("next_ready", **arguments)["nodes"]}

    assert ready(repository="acme/core") == {("ship", "build")}
    assert ready(repository=CONSOLE) == {("other", "bump"), ("other", "tell")}
    assert len(ready()) == 3


def test_await_node_names_the_blockers_on_a_timeout_and_wakes_when_they_are_done(plan):
    plan.claim("build", minutes=1e-6)
    timed_out = plan.call("await_node", "later", timeout=0.01)
    assert (timed_out["ready"], timed_out["blockers"], timed_out["reasons"]) == (
        False,
        ["build"],
        {"build": "ready."},
    )

    with ThreadPoolExecutor() as pool:
        parked = pool.submit(plan.call, "await_node", "later", timeout=50)
        plan.complete("build")

    assert (parked.result()["ready"], parked.result()["status"]) == (True, "ready")


@pytest.mark.parametrize("operation", ["get_plan", "next_ready"])
def test_a_plan_is_read_in_as_many_queries_whatever_its_size(team, owner, operation):
    def queries(size):
        plan = WorkedPlan(
            team, owner, *(f"id: n{index}, kind: task" for index in range(size)), slug=f"of-{size}"
        )
        for index in range(min(size, 3)):
            plan.claim(f"n{index}")
        principal = owner.principal
        with CaptureQueriesContext(connection) as captured:
            OPERATIONS[operation].call(principal, {"plan": plan.slug})
        return len(captured)

    assert queries(1) == queries(60)
