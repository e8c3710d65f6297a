import pytest

from stoat_client.plans import drawing
from tests.support.plans import COMMIT, CONSOLE, CORE, WorkedPlan

GATE = f"id: tests, kind: gate, repository: {CORE}, run: make test"


@pytest.fixture
def plan(team, owner):
    return WorkedPlan(team, owner, GATE, "id: second, kind: gate, needs: [tests]")


def counts(passed=0, failed=0, skipped=0):
    return {"tests": {"passed": passed, "failed": failed, "skipped": skipped}}


def test_the_declared_command_passes_as_observed_and_any_other_gate_as_asserted(plan):
    plan.run_gate("tests", **counts(passed=3))
    plan.run_gate("second", command=["true"], repository=None)

    node = plan.node("tests")
    assert (node["status"], node["origin"], node["by"]["agent"]) == ("done", "observed", "owner-agent")
    assert node["evidence"] == {
        "command": "make test",
        "exit_code": 0,
        "commit": COMMIT,
        "clean": True,
        **counts(3),
    }
    assert (plan.node("second")["status"], plan.node("second")["origin"]) == ("done", "asserted")


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        ({"exit_code": 2}, "exited with 2"),
        ({"clean": False}, "dirty"),
        (counts(), "no tests"),
        (counts(skipped=4), "no tests"),
        (counts(passed=3, failed=1), "1 of 4 tests failed"),
    ],
)
def test_a_run_that_proves_nothing_fails_the_gate(plan, run, reason):
    result = plan.run_gate("tests", **run)

    assert (result["status"], reason in result["reason"]) == ("failed", True)


def test_a_red_gate_cannot_be_reported_done_but_can_be_worked_on_and_pass(plan):
    plan.run_gate("tests", exit_code=1)
    [stuck] = plan.agent.call("next_ready")["stuck"]
    assert (stuck["id"], stuck["claimable"]) == ("tests", True)
    claim = plan.claim("tests")

    assert plan.refusal("report_node", "tests", claim=claim, note="Trust me", done=True)["field"] == "done"
    assert plan.statuses()["tests"] == "claimed"
    assert plan.run_gate("tests", exit_code=1)["status"] == "failed"
    assert plan.run_gate("tests")["status"] == "done"


def test_a_red_run_keeps_its_origin_author_and_time_when_another_claims_the_node(plan, owner, teammate):
    plan.run_gate("tests", exit_code=1)
    red = plan.node("tests")

    claimed = teammate.call("claim_node", plan="ship", node="tests")["node"]

    assert (claimed["status"], claimed["origin"], claimed["reported_by_client"]) == (
        "claimed",
        "observed",
        True,
    )
    assert (claimed["by"], claimed["at"]) == (red["by"], red["at"])
    assert claimed["holder"] != claimed["by"]
    drawn = "\n".join(drawing.graph(owner.call("get_plan", plan="ship")))
    assert f"(reported by the client of {red['by']['person']} via owner-agent" in drawn


def test_a_run_that_could_not_count_is_refused(plan):
    run = {"command": ["make", "test"], "repository": CORE}

    assert plan.call("check_gate", "tests", **run)["status"] == "ready"
    for node, change, field in (
        ("tests", {"command": ["make", "test", "-n"]}, "command"),
        ("tests", {"repository": CONSOLE}, "repository"),
        ("tests", {"repository": None}, "repository"),
        ("second", {}, "node"),
    ):
        wrong = {**run, **change, "exit_code": 0, "commit": COMMIT, "clean": True}
        assert plan.refusal("record_gate_run", node, **wrong)["field"] == field


def test_a_pass_is_undone_by_a_red_run_but_not_by_a_dirty_one(plan):
    plan.run_gate("tests")
    dirty = {
        "command": ["make", "test"],
        "repository": CORE,
        "exit_code": 1,
        "commit": COMMIT,
        "clean": False,
    }

    assert plan.refusal("record_gate_run", "tests", **dirty)["field"] == "clean"
    assert plan.run_gate("tests", exit_code=1)["status"] == "failed"


def test_a_secret_on_a_command_line_is_not_kept(plan):
    plan.run_gate("tests")
    plan.run_gate("second", command=["deploy", plan.agent.token])

    assert plan.agent.token not in str(plan.agent.events())
