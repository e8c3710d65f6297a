import re
from itertools import combinations

import pytest

from plans.presentation import plan_detail
from plans.queries import access_board
from plans.views.graph_layout import NODE_HEIGHT, NODE_WIDTH, draw
from streams.refusals import Conflict
from streams.tenancy import in_team
from tests.support.plans import CORE, WorkedPlan, plan_text

TASK = "id: build, kind: task"
GO = "id: go, kind: decision, question: 'Ship it?', options: [yes, no], proceed_on: [yes]"


@pytest.fixture
def post(team, sign_in):
    client = sign_in("member")
    return lambda page, **form: client.post(f"/t/{team.slug}/plans/{page}", form, follow=True)


@pytest.fixture
def open_form(team, sign_in):
    """`open_form("go", "answer")` loads that node's page now. It returns a way to send the form later."""

    def load(node, action, role="member"):
        client = sign_in(role)
        page = client.get(f"/t/{team.slug}/plans/ship/", {"node": node}).text
        url, seen = re.search(
            rf'action="([^"]*/{action}/)".*?name="seen" value="(.*?)"', page, re.DOTALL
        ).groups()
        return lambda **form: client.post(url, {"seen": seen, **form}, follow=True)

    return load


def test_the_example_in_the_editor_is_a_plan_that_saves(team, sign_in, post):
    form = sign_in().get(f"/t/{team.slug}/plans/-/new/").context["form"]
    assert post("-/new/", **form.initial).context["plan"].plan == "my-plan"


@pytest.mark.parametrize(
    ("page", "version", "text", "cause"),
    [
        ("-/new/", 0, plan_text(GO), "Line 1: there is a plan 'ship' already"),
        ("ship/edit/", 1, plan_text(GO, slug="other"), "Line 1: a plan keeps its name"),
        ("ship/edit/", 1, plan_text("id: a, kind: task, needs: [b]"), "Line 3"),
    ],
)
def test_a_refused_plan_names_the_cause_and_keeps_the_text(team, owner, post, page, version, text, cause):
    plans = [WorkedPlan(team, owner, TASK, slug=slug) for slug in ("ship", "other")]
    form = post(page, yaml=text, version=version).context["form"]
    assert cause in form.errors["yaml"][0]
    assert form["yaml"].value() == text
    assert [plan.statuses() for plan in plans] == [{"build": "ready"}] * 2


def test_a_conflict_is_shown_before_the_persons_plan_replaces_anothers(team, owner, post):
    plan = WorkedPlan(team, owner, TASK)
    plan.save("id: theirs, kind: task")
    shown = post("ship/edit/", yaml=plan_text("id: mine, kind: task"), version=1)
    assert re.search('class="removed".*theirs', shown.text)
    assert "theirs" in plan.statuses()
    post("ship/edit/", **shown.context["form"].data)
    assert plan.statuses() == {"mine": "ready"}


def test_the_editor_lists_what_a_save_would_lose_before_it_saves(team, owner, post):
    plan = WorkedPlan(team, owner, TASK)
    plan.complete("build")
    renamed = {"yaml": plan_text("id: compile, kind: task"), "version": 1}
    shown = post("ship/edit/", **renamed)
    assert "is removed, and loses its status of done" in shown.text
    assert plan.statuses() == {"build": "done"}
    post("ship/edit/", **renamed, discard=re.search(r'name="discard" value="(\w+)"', shown.text)[1])
    assert plan.statuses() == {"compile": "ready"}


def test_a_person_ends_a_claim_reopens_a_node_and_shelves_a_plan(team, owner, open_form):
    plan = WorkedPlan(team, owner, TASK)
    plan.claim("build")
    assert open_form("build", "end-claim")().context["node"].status == "ready"
    plan.complete("build")
    assert open_form("build", "reopen")().context["node"].status == "ready"
    assert open_form("build", "archive")().context["plan"].archived
    assert not open_form("build", "restore")().context["plan"].archived


def test_an_old_page_takes_no_claim_from_an_agent_that_came_since(team, owner, teammate, open_form):
    plan = WorkedPlan(team, owner, TASK)
    claim = plan.claim("build")
    end_claim, archive = open_form("build", "end-claim"), open_form("build", "archive")
    plan.call("report_node", "build", claim=claim, note="Over", done=True)
    reopen = open_form("build", "reopen")
    plan.reopen("build")
    holder = teammate.call("claim_node", plan="ship", node="build")["node"]["holder"]

    assert f"It is now claimed by {holder['person']}" in end_claim().text
    assert "It has started again" in reopen().text
    assert "these are claimed: build" in archive().text
    assert (plan.node("build")["holder"], plan.board().plan.archived) == (holder, False)


def test_reopening_a_red_gate_leaves_the_claim_of_the_agent_that_is_mending_it(team, owner, open_form):
    plan = WorkedPlan(team, owner, "id: tests, kind: gate, run: make test")
    plan.run_gate("tests", exit_code=1)
    claim = plan.claim("tests")

    node = open_form("tests", "reopen")().context["node"]

    assert (node.status, node.evidence) == ("claimed", None)
    assert plan.call("report_node", "tests", claim=claim, note="Still at it")["status"] == "claimed"


def test_an_open_issue_cannot_be_reopened_from_under_its_holder(team, owner, github, sign_in):
    github.issue("open")
    plan = WorkedPlan(team, owner, f"id: fix, kind: issue, repository: {CORE}, number: 41")
    team.work()
    plan.claim("fix")

    assert "/reopen/" not in sign_in().get(f"/t/{team.slug}/plans/ship/").text
    with pytest.raises(Conflict, match="nothing to reopen"):
        plan.reopen("fix")
    assert (plan.node("fix")["status"], plan.node("fix")["origin"]) == ("claimed", "observed")


def test_a_reopening_does_not_undo_an_answer_that_came_after_the_page(team, owner, open_form):
    plan = WorkedPlan(team, owner, TASK, f"{GO}, needs: [build]")
    plan.complete("build")
    reopen = open_form("build", "reopen")
    plan.answer("go", "yes", role="admin")

    assert "A gate or decision after it has moved on" in reopen().text
    assert plan.statuses() == {"build": "done", "go": "done"}


def test_a_yes_that_comes_second_is_shown_the_no_and_changes_nothing(team, owner, open_form):
    plan = WorkedPlan(team, owner, GO)
    first, second = open_form("go", "answer", role="admin"), open_form("go", "answer")
    first(answer="no", reason="The backup is not verified")

    refused = second(answer="yes", reason="No hurry")

    assert f"{team.email('admin')} has already answered" in refused.text
    assert "The backup is not verified" in refused.text
    assert "No hurry" in refused.text
    assert plan.statuses() == {"go": "failed"}
    open_form("go", "answer")(answer="yes")
    assert plan.statuses() == {"go": "done"}


def test_an_answer_that_is_sent_twice_counts_once(team, owner, open_form):
    plan = WorkedPlan(team, owner, "id: go, kind: decision, question: Well, options: [Ship, Hold]")
    answer = open_form("go", "answer")
    assert "Choose Proceed or Stop" in answer(answer="Hold").text

    for _ in "12":
        assert "Answered, and recorded" in answer(answer="Hold", proceeds="false").text

    assert [event["data"]["state"] for event in plan.events("DecisionAnswered")] == ["failed"]


def test_an_answer_to_a_question_that_has_changed_is_refused(team, owner, open_form):
    plan = WorkedPlan(team, owner, GO)
    answer = open_form("go", "answer")
    plan.save_as_person(plan_text(GO.replace("Ship it?", "Ship it next year?")))
    refused = answer(answer="yes", reason="No hurry")
    assert "has changed since you saw it" in refused.text
    assert "No hurry" in refused.text
    assert plan.statuses() == {"go": "waiting"}


def test_an_answer_that_comes_second_keeps_its_text_and_is_not_asked_for_again(team, owner, open_form):
    plan = WorkedPlan(team, owner, GO)
    answer = open_form("go", "answer")
    plan.answer("go", "yes", role="admin")
    refused = answer(answer="no", reason="No hurry")
    assert re.search(r'role="alert">.*has already answered', refused.text)
    assert "No hurry" in refused.text
    assert 'name="answer"' not in refused.text


def test_what_takes_no_answer_has_no_page_for_one(team, owner, sign_in):
    WorkedPlan(team, owner, TASK)
    assert "?node=build" in sign_in().get(f"/t/{team.slug}/plans/ship/nodes/build/answer/").url


def test_a_page_refuses_a_person_without_speaking_of_tools_or_tokens(team, owner, sign_in):
    viewer = sign_in("viewer")
    assert "you are a viewer" in viewer.get(f"/t/{team.slug}/plans/-/new/").text
    missing = viewer.get(f"/t/{team.slug}/plans/nope/").text
    assert ("There is no plan" in missing, "list_plans" in missing) == (True, False)
    assert owner.refusal("get_plan", plan="nope")["detail"].endswith("See list_plans.")


def test_an_untitled_issue_is_drawn_with_its_number_and_its_repository(team, owner, sign_in):
    WorkedPlan(team, owner, f"id: fix, kind: issue, repository: {CORE}, number: 41")
    page = sign_in().get(f"/t/{team.slug}/plans/ship/").text
    assert re.search(r">#41</span>\s*<span[^>]*>acme/core<", page)


def test_no_node_covers_another_and_no_edge_runs_behind_one(team, owner):
    middle = [f"n{number}" for number in range(8)]
    WorkedPlan(
        team,
        owner,
        TASK,
        *(f"id: {key}, kind: task, needs: [build]" for key in middle),
        f"id: last, kind: task, needs: [build, {', '.join(middle)}]",
    )
    with in_team(team.id):
        drawing = draw(plan_detail(team.operator, access_board(team.operator, "ship")).nodes)
    for one, other in combinations(drawing.boxes, 2):
        assert abs(one.x - other.x) >= NODE_WIDTH or abs(one.y - other.y) >= NODE_HEIGHT
    assert len(drawing.edges) == 17
    for edge in drawing.edges:
        for x, top, bottom in re.findall(r"(\d+) (\d+)L\1 (\d+)", edge.path):
            passed = [box for box in drawing.boxes if int(top) <= box.y <= int(bottom)]
            assert passed
            assert not any(box.x <= int(x) <= box.x + NODE_WIDTH for box in passed)
