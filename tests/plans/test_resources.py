"""A shared resource is held by one claim in the team at a time."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.plans import CONSOLE, CORE, WorkedPlan
from tests.support.runs import clone_of, running, scripted_worker
from tests.support.teams import Refused

HOLDER = f"id: first, kind: task, resource: Emulator, repository: {CONSOLE}"
WAITER = f"id: second, kind: gate, resource: emulator, repository: {CORE}"
OTHER = "id: other, kind: task"


@pytest.fixture
def holding(team, owner):
    return WorkedPlan(team, owner, HOLDER, OTHER, slug="holding")


@pytest.fixture
def waiting(team, teammate):
    return WorkedPlan(team, teammate, WAITER, slug="waiting")


def test_of_claims_at_once_in_many_plans_one_gets_the_resource(team, owner):
    plans = [WorkedPlan(team, owner, HOLDER, slug=f"plan-{number}") for number in range(8)]

    def claim(plan):
        try:
            return plan.claim("first") and 200
        except Refused as refused:
            return refused.problem["status"]

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(claim, plans)) == [200] + [409] * 7


def test_a_node_waits_for_its_resource_and_says_who_holds_it_to_those_who_may_know(
    team, holding, waiting, sign_in
):
    holding.claim("first")

    [stuck] = waiting.agent.call("next_ready", repository=CORE)["stuck"]
    assert (waiting.ready(), stuck["status"], stuck["claimable"]) == ([], "waiting", False)
    assert "owner-agent, for holding/first" in stuck["reason"]
    assert "holding/first" in waiting.refusal("claim_node", "second")["detail"]
    assert (
        "is held by" in waiting.refusal("check_gate", "second", command=["true"], repository=CORE)["detail"]
    )
    assert "holding/first" in sign_in("member").get(f"/t/{team.slug}/plans/waiting/").text
    waiting.agent = team.agent(repositories=[CORE])
    told = [waiting.node("second"), waiting.refusal("claim_node", "second")]
    assert [("another plan" in str(one), "holding" in str(one)) for one in told] == [(True, False)] * 2


def test_every_end_of_a_claim_wakes_whoever_waits_for_its_resource(team, holding, waiting, pass_time):
    waiting.agent = team.agent(repositories=[CORE])

    def lapse(claim):
        pass_time(minutes=31)
        team.work()

    def remove(claim):
        holding.save_losing_progress(OTHER)
        holding.save(HOLDER, OTHER)

    def finish(claim):
        holding.call("report_node", "first", claim=claim, note="Over", done=True)
        holding.reopen("first")

    endings = [
        lambda claim: holding.call("release_node", "first", claim=claim),
        lambda claim: holding.end_claim("first"),
        lapse,
        remove,
        finish,
        lambda claim: holding.set_archived(True),
    ]
    for count, end in enumerate(endings, 1):
        claim = holding.claim("first")
        assert not waiting.call("await_node", "second", timeout=0)["ready"]
        with ThreadPoolExecutor() as pool:
            parked = pool.submit(waiting.call, "await_node", "second", timeout=50)
            end(claim)
        assert (parked.result()["ready"], len(waiting.events("ResourceFreed"))) == (True, count)


def test_a_claim_does_not_come_back_once_its_resource_has_gone_to_another(holding, waiting):
    claim = holding.claim("first")
    holding.set_archived(True)
    waiting.claim("second")

    holding.set_archived(False)

    assert (holding.statuses()["first"], waiting.statuses()["second"]) == ("waiting", "claimed")
    assert holding.refusal("renew_claim", "first", claim=claim)["field"] == "claim"


def test_editing_a_resource_keeps_progress_and_frees_nothing(holding, waiting):
    holding.claim("first")

    assert holding.save(HOLDER.replace("Emulator", "phone"), OTHER)["reset"] == []
    assert (holding.statuses()["first"], waiting.ready()) == ("claimed", [])


def test_a_run_waits_for_a_resource_and_then_takes_turns_with_it(
    team, owner, holding, make_checkout, tmp_path
):
    clone = clone_of(make_checkout, owner, CORE, {"app.txt": "one"})
    plan = WorkedPlan(team, owner, *(f"id: {key}, kind: task, resource: emulator" for key in "ab"))
    claim = holding.claim("first")

    with running(
        clone, "ship", "--parallel", "2", *scripted_worker(tmp_path, "finish(no_changes=True)")
    ) as run:
        run.wait_to_say("for holding/first")
        assert not list(clone.home.glob("worktrees/*"))
        holding.call("release_node", "first", claim=claim)
        assert run.status() == 0

    order = [event["type"] for event in plan.events("NodeClaimed", "TaskCompleted")]
    assert order == ["NodeClaimed", "TaskCompleted"] * 2
