import pytest

from plans import queries
from plans.actions import decisions
from plans.actions.stream import append_to_node
from plans.events import DecisionAnswered
from plans.schemas import AnswerArguments
from stoat_client.plans import drawing
from streams.log.replay import rebuild
from streams.refusals import Conflict, Forbidden, Invalid
from streams.tenancy import in_team, writing
from tests.support.plans import WorkedPlan, signed_in

BUILD = "id: build, kind: task"
GO = "id: go, kind: decision, question: Ship as 7.0?, options: [yes, no], needs: [build]"
SHIP = "id: ship, kind: task, needs: [go]"


@pytest.fixture
def plan(team, owner):
    plan = WorkedPlan(team, owner, BUILD, GO, SHIP)
    plan.complete("build")
    return plan


def test_a_decision_begins_to_wait_once_and_only_when_its_turn_comes(team, owner):
    plan = WorkedPlan(team, owner, BUILD, GO, SHIP)
    assert plan.events("DecisionRequested") == []
    with pytest.raises(Conflict, match="blocked by build"):
        plan.answer("go", "yes")

    plan.complete("build")
    plan.save(BUILD, GO, f"{SHIP}, title: Ship")

    assert [event["data"]["question"] for event in plan.events("DecisionRequested")] == ["Ship as 7.0?"]
    assert (plan.statuses()["go"], plan.ready()) == ("waiting", [])
    with in_team(team.id):
        assert [node.spec.id for _, node in queries.waiting_decisions(signed_in(team))] == ["go"]


def test_an_answer_opens_the_way_and_becomes_a_memory_in_the_persons_name(team, plan, owner):
    memory = owner.get(plan.answer("go", "Yes", reason="The console is ready.").slug)

    assert (memory["kind"], memory["plan"], memory["title"]) == ("decision", "ship", "Ship as 7.0? → yes")
    assert (memory["author"]["person"], memory["author"]["agent"]) == (team.email("member"), None)
    assert "The console is ready." in memory["body"]
    assert (plan.node("go")["origin"], plan.node("go")["by"]) == ("asserted", memory["author"])
    assert [answer["answer"] for answer in plan.call("claim_node", "ship")["answers"]] == ["yes"]
    with pytest.raises(Conflict, match="already answered"):
        plan.answer("go", "no")


def test_no_stops_the_plan_until_a_person_answers_anew(plan, owner):
    first = plan.answer("go", "no")
    assert plan.statuses() == {"build": "done", "go": "failed", "ship": "blocked"}

    second = plan.answer("go", "yes")

    assert plan.ready() == ["ship"]
    assert owner.get(first.slug)["superseded_by"] == [second.slug]


@pytest.mark.parametrize(
    ("fields", "answer", "proceeds", "status"),
    [
        ("options: [now, later], proceed_on: [now]", "later", None, "failed"),
        ("options: [yes, no], proceed_on: [no]", "no", None, "done"),
        ("options: [No, Yes]", "yes", None, "done"),
        ("options: [No, Yes]", "no", None, "failed"),
        ("options: [Ship, Hold]", "Hold", False, "failed"),
        ("options: [postgres, sqlite]", "sqlite", True, "done"),
        ("title: Free text", "No", True, "done"),
        ("title: Free text", "No, not until the backup is verified", False, "failed"),
    ],
)
def test_the_plan_or_the_person_says_which_answers_proceed(team, owner, fields, answer, proceeds, status):
    plan = WorkedPlan(team, owner, f"id: go, kind: decision, question: Well, {fields}")

    memory = plan.answer("go", answer, proceeds=proceeds)

    assert plan.statuses() == {"go": status}
    assert ("The plan proceeds" if status == "done" else "The plan stops") in memory.body


@pytest.mark.parametrize(
    ("fields", "answer"),
    [
        ("options: [Ship, Hold]", "Hold"),
        ("options: [yes, no, later]", "later"),
        ("title: Free text", "No, not until the backup is verified"),
    ],
)
def test_whether_to_proceed_is_never_read_from_the_answers_words(team, owner, fields, answer):
    plan = WorkedPlan(team, owner, f"id: go, kind: decision, question: Well, {fields}", SHIP)

    with pytest.raises(Invalid, match="Choose Proceed or Stop"):
        plan.answer("go", answer)

    assert plan.statuses() == {"go": "waiting", "ship": "blocked"}


def test_an_answer_that_the_plan_stops_on_cannot_be_made_to_proceed(plan):
    with pytest.raises(Invalid, match="'no' stops"):
        plan.answer("go", "no", proceeds=True)


def test_an_answer_stored_under_the_old_rule_replays_as_it_was_given(team, owner):
    plan = WorkedPlan(team, owner, "id: go, kind: decision, question: Well, options: [Ship, Hold]", SHIP)
    stored = DecisionAnswered(node="go", state="done", evidence={"answer": "Hold"})
    person = signed_in(team)
    with writing(team.id):
        append_to_node(person, plan.board(), stored)

    rebuild(team.id)

    assert plan.statuses() == {"go": "done", "ship": "ready"}


def test_a_reopened_decision_is_no_longer_recalled_as_its_answer(team, plan, owner):
    first = plan.answer("go", "yes")

    plan.reopen("go")

    [recalled] = owner.call("recall", query="Ship as 7.0?", plan="ship")["results"]
    assert recalled["title"] == "No longer decided: Ship as 7.0?"
    assert f"no longer stands: {team.email('member')} reopened" in owner.get(first.slug)["body"]
    second = plan.answer("go", "yes")
    assert (second.title, owner.get(first.slug)["superseded_by"]) == ("Ship as 7.0? → yes", [second.slug])


def test_reopening_work_takes_back_the_approval_that_it_had(plan, owner):
    memory = plan.answer("go", "yes")

    plan.reopen("build")
    plan.complete("build")

    assert plan.statuses() == {"build": "done", "go": "waiting", "ship": "blocked"}
    assert owner.get(memory.slug)["title"].startswith("No longer decided")


def test_no_token_and_no_viewer_can_answer(team, plan, owner):
    with pytest.raises(Forbidden, match="never a token"), writing(team.id):
        decisions.answer(owner.principal, AnswerArguments(plan="ship", node="go", answer="yes", seen=""))
    with pytest.raises(Forbidden):
        plan.answer("go", "yes", role="viewer")

    assert "signed-in person" in plan.refusal("claim_node", "go")["detail"]
    assert "signed-in person" in plan.refusal("report_node", "go", claim="x", note="yes", done=True)["detail"]
    assert plan.statuses()["go"] == "waiting"


def test_an_answer_must_be_an_option_and_to_the_question_that_was_shown(plan):
    with pytest.raises(Invalid, match="one of: yes, no"):
        plan.answer("go", "maybe")
    seen = plan.seen("go")
    plan.save(BUILD, f"{GO}, description: It now includes the migration", SHIP)
    with pytest.raises(Conflict, match=r"changed since.*It was edited"):
        plan.answer("go", "yes", seen=seen)


def test_an_answer_from_before_a_reopening_does_not_answer_the_new_round(plan):
    seen = plan.seen("go")
    plan.answer("go", "yes", role="admin")
    plan.reopen("go")

    with pytest.raises(Conflict, match="asked again"):
        plan.answer("go", "yes", seen=seen)


def test_a_node_that_waits_on_a_person_past_its_lease_is_not_offered_and_keeps_its_holder(
    team, owner, teammate, pass_time
):
    plan = WorkedPlan(team, owner, BUILD)
    claim = plan.claim("build")
    asked = [
        plan.call("ask_person", "build", claim=claim, question="Drop v1?", options=["yes", "no"])["id"]
        for _ in "12"
    ]
    pass_time(days=2)
    team.work()

    assert (asked, plan.ready(), plan.statuses()["build"]) == (["build-q1"] * 2, [], "waiting")
    assert teammate.refusal("claim_node", plan="ship", node="build")["status"] == 409
    assert plan.refusal("report_node", "build", claim=claim, note="x", done=True)["blockers"] == ["build-q1"]

    plan.answer("build-q1", "no")

    awaited = plan.call("await_node", "build")
    assert (awaited["ready"], awaited["status"], awaited["answers"][0]["answer"]) == (True, "claimed", "no")
    assert plan.call("report_node", "build", claim=claim, note="Kept v1", done=True)["status"] == "done"


def test_a_lease_that_waits_on_a_person_shows_no_end(team, owner, teammate):
    plan = WorkedPlan(team, owner, BUILD)
    plan.call("ask_person", "build", claim=plan.claim("build"), question="Which name?")

    assert plan.node("build").get("expires_at") is None
    assert teammate.refusal("claim_node", plan="ship", node="build")["expires_at"] is None
    assert list(drawing.graph(owner.call("get_plan", plan="ship")))[-1].endswith("via owner-agent.")
    plan.answer("build-q1", "Seven")
    assert plan.node("build")["expires_at"]


def test_a_released_node_stays_off_the_list_until_its_question_is_answered(team, owner):
    plan = WorkedPlan(team, owner, BUILD)
    claim = plan.claim("build")
    plan.call("ask_person", "build", claim=claim, question="Which name?")
    plan.call("release_node", "build", claim=claim)
    assert plan.refusal("claim_node", "build")["blockers"] == ["build-q1"]

    assert not plan.call("await_node", "build-q1", timeout=0)["ready"]

    plan.answer("build-q1", "Seven")

    assert plan.call("await_node", "build-q1")["answers"][0]["answer"] == "Seven"
    assert plan.call("claim_node", "build")["answers"][0]["answer"] == "Seven"


def test_a_decision_with_more_to_judge_is_asked_again_and_its_latest_answer_stands(plan, owner):
    first = plan.answer("go", "yes")
    plan.save_losing_progress(BUILD, "id: more, kind: task", GO.replace("[build]", "[build, more]"), SHIP)
    assert owner.get(first.slug)["title"] == "No longer decided: Ship as 7.0?"
    plan.complete("more")
    assert len(plan.events("DecisionRequested")) == 2

    second = plan.answer("go", "no")

    assert owner.get(first.slug)["superseded_by"] == [second.slug]
