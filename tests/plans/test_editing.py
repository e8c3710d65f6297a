from concurrent.futures import ThreadPoolExecutor

import pytest

from accounts.events import RepositoryFolded, append_audit_event
from plans.actions import editing
from plans.events import NodeReopened
from streams.log.payloads import payload_of
from streams.models import Event
from streams.refusals import Conflict, Forbidden
from streams.tenancy import writing
from tests.support.plans import CONSOLE, CORE, RELEASE, WorkedPlan, plan_text
from tests.support.teams import Refused

BUILD = "id: build, kind: task"
GATE = "id: tests, kind: gate, run: make test, needs: [build]"


def test_a_saved_plan_is_listed_and_read_back(team, owner):
    plan = WorkedPlan(team, owner, text=RELEASE)

    [card] = owner.call("list_plans")["plans"]
    assert (card["plan"], card["version"], card["repositories"]) == ("core-7", 1, [CONSOLE, CORE])
    assert card["counts"] == {"unknown": 1, "blocked": 5}
    assert plan.node("go")["options"] == ["yes", "no"]
    assert owner.call("get_plan", plan="core-7", include_yaml=True)["yaml"] == RELEASE
    assert owner.call("save_plan", yaml=RELEASE)["version"] == 1
    assert [event["type"] for event in plan.events("PlanSaved")] == ["PlanSaved"]


def test_of_edits_from_one_version_one_wins(team, owner):
    WorkedPlan(team, owner, BUILD)

    def save(index):
        try:
            return owner.call("save_plan", yaml=plan_text(f"{BUILD}, title: t{index}"), expected_version=1)[
                "version"
            ]
        except Refused as refused:
            return -refused.problem["current_version"]

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(save, range(4))) == [-2, -2, -2, 2]


def test_editing_keeps_the_progress_of_what_did_not_change(team, owner):
    plan = WorkedPlan(team, owner, BUILD, GATE, "id: docs, kind: task", "id: spare, kind: task")
    plan.complete("build")
    plan.run_gate("tests")
    claim = plan.claim("docs")

    saved = plan.save("id: new, kind: task", "id: docs, kind: task, title: Write it", GATE, BUILD)

    assert (saved["version"], saved["added"], saved["changed"], saved["removed"]) == (
        2,
        ["new"],
        ["docs"],
        ["spare"],
    )
    assert plan.statuses() == {"new": "ready", "docs": "claimed", "build": "done", "tests": "done"}
    assert plan.call("report_node", "docs", claim=claim, note="Over", done=True)["status"] == "done"


def test_a_node_that_becomes_other_work_starts_again(team, owner):
    plan = WorkedPlan(team, owner, BUILD, "id: docs, kind: task")
    plan.complete("build")
    claim = plan.claim("docs")

    plan.save_losing_progress(f"{BUILD}, repository: {CORE}", "id: docs, kind: gate")

    assert plan.statuses() == {"build": "ready", "docs": "ready"}
    assert plan.refusal("report_node", "docs", claim=claim, note="x")["field"] == "claim"


def test_a_gate_must_pass_again_once_it_has_more_to_judge(team, owner):
    plan = WorkedPlan(team, owner, BUILD, GATE)
    plan.complete("build")
    plan.run_gate("tests")

    saved = plan.save_losing_progress(BUILD, "id: more, kind: task", GATE.replace("[build]", "[build, more]"))
    plan.complete("more")

    assert (saved["reset"], plan.statuses()["tests"]) == (["tests"], "ready")


def test_a_gate_must_pass_again_if_work_further_before_it_is_added_or_starts_again(team, owner):
    first, second = "id: first, kind: task", f"{BUILD}, needs: [first]"
    plan = WorkedPlan(team, owner, first, second, GATE)
    plan.complete("first"), plan.complete("build"), plan.run_gate("tests")

    for nodes in ([f"{first}, repository: {CORE}"], ["id: new, kind: task", f"{first}, needs: [new]"]):
        refused = owner.refusal("save_plan", yaml=plan_text(*nodes, second, GATE))
        assert "'tests' starts again" in refused["detail"]


def test_a_rename_first_lists_what_it_would_lose_and_consent_covers_only_that(team, owner):
    go, docs = "id: go, kind: decision, question: Well, options: [yes, no]", "id: docs, kind: task"
    plan = WorkedPlan(team, owner, BUILD, GATE, f"{go}, needs: [tests]", docs)
    plan.complete("build"), plan.run_gate("tests"), plan.answer("go", "yes")
    renamed = [node.replace("build", "compile") for node in (BUILD, GATE, f"{go}, needs: [tests]")]

    refused = owner.refusal("save_plan", yaml=plan_text(*renamed))

    assert (refused["status"], plan.statuses()["go"]) == (409, "done")
    assert refused["would_lose"] == [
        "'build' is removed, and loses its status of done and its holders' notes.",
        "'tests' starts again, and loses its status of done.",
        f"'go' starts again, and loses the answer of {team.email('member')}.",
    ]
    plan.claim("docs")
    again = owner.refusal("save_plan", yaml=plan_text(*renamed), discard=refused["discard"])
    assert "'docs' is removed, and loses the claim of" in again["detail"]
    assert plan.save(*renamed, discard=again["discard"])["lost"] == again["would_lose"]
    assert plan.statuses() == {"compile": "ready", "tests": "blocked", "go": "blocked"}


def test_spelling_out_that_yes_proceeds_keeps_the_answer(team, owner):
    go = "id: go, kind: decision, question: Well, options: [yes, no]"
    plan = WorkedPlan(team, owner, go)
    plan.answer("go", "yes")

    assert plan.save(f"{go}, proceed_on: [yes]")["reset"] == []


def test_a_save_that_names_no_version_cannot_undo_someone_elses(team, owner, teammate):
    plan = WorkedPlan(team, owner, BUILD)
    teammate.call("save_plan", yaml=plan_text(BUILD, "id: theirs, kind: task"))

    refused = owner.refusal("save_plan", yaml=plan_text(BUILD, "id: mine, kind: task"))

    assert (refused["field"], refused["current_version"]) == ("expected_version", 2)
    assert "theirs" in plan.statuses()
    assert plan.save(BUILD, expected_version=2)["removed"] == ["theirs"]


def test_only_a_signed_in_person_can_weaken_a_gate(team, owner):
    plan = WorkedPlan(team, owner, BUILD, GATE)
    weaker = plan_text(BUILD, GATE.replace("make test", "true"))

    problem = owner.refusal("save_plan", yaml=weaker)

    assert (problem["status"], problem["line"], plan.node("tests")["run"]) == (403, 4, "make test")
    plan.save_as_person(weaker)
    assert plan.node("tests")["run"] == "true"


def test_a_question_outlives_edits_and_an_agent_cannot_drop_it(team, owner):
    plan = WorkedPlan(team, owner, BUILD)
    asked = plan.call("ask_person", "build", claim=plan.claim("build"), question="Which?")["id"]

    plan.save(BUILD, "id: docs, kind: task")

    assert plan.statuses() == {asked: "waiting", "build": "waiting", "docs": "ready"}
    for nodes in (["id: docs, kind: task"], ["id: build, kind: gate"], [BUILD, f"id: {asked}, kind: task"]):
        assert asked in owner.refusal("save_plan", yaml=plan_text(*nodes))["detail"]
    with pytest.raises(Conflict, match="its questions") as refused:
        plan.save_as_person(plan_text("id: docs, kind: task"))
    plan.save_as_person(plan_text("id: docs, kind: task"), discard=refused.value.facts["discard"])
    assert plan.statuses() == {"docs": "ready"}


def test_a_limited_token_sees_a_plan_only_if_it_covers_all_that_the_plan_has_named(team, owner):
    in_core = f"{BUILD}, repository: {CORE}"
    plan = WorkedPlan(team, owner, in_core)
    limited = team.agent(repositories=[CORE])
    assert limited.call("next_ready")["total"] == 1

    plan.save(in_core, f"id: bump, kind: task, repository: {CONSOLE}")
    plan.save(in_core)

    assert (limited.call("list_plans")["plans"], limited.call("next_ready")["total"], limited.events()) == (
        [],
        0,
        [],
    )
    hidden, absent = (limited.refusal("get_plan", plan=slug) for slug in ("ship", "none"))
    assert hidden["detail"].replace("ship", "none") == absent["detail"]
    assert "is taken" in limited.refusal("save_plan", yaml=plan_text(in_core), expected_version=9)["detail"]
    assert team.agent(repositories=[CORE, CONSOLE]).call("get_plan", plan="ship")["version"] == 3


def test_spellings_of_one_repository_in_a_plan_are_one_repository(team, owner):
    plan = WorkedPlan(
        team, owner, f"{BUILD}, repository: acme/core", f"id: b, kind: task, repository: 'https://{CORE}.git'"
    )

    assert plan.node("build")["repository"] == plan.node("b")["repository"] == CORE


def test_a_password_in_a_remote_is_not_kept(owner):
    problem = owner.refusal("save_plan", yaml=plan_text(f"{BUILD}, repository: 'https://me:hunter@{CORE}'"))

    assert (problem["line"], "hunter" in problem["detail"]) == (3, False)


def test_a_folded_repository_takes_its_nodes_along(team, owner):
    plan = WorkedPlan(
        team, owner, f"{BUILD}, repository: {CONSOLE}", f"id: b, kind: task, repository: {CORE}"
    )

    with writing(team.id):
        append_audit_event(team.operator, RepositoryFolded(repository=CORE, folded=CONSOLE))

    assert plan.node("build")["repository"] == CORE
    assert owner.call("list_plans")["plans"][0]["repositories"] == [CORE]


def test_a_person_archives_a_plan_and_it_offers_no_work_until_restored(team, owner):
    plan = WorkedPlan(team, owner, BUILD)
    with pytest.raises(Forbidden), writing(team.id):
        editing.set_archived(owner.principal, "ship", "", archived=True)

    plan.set_archived(True)

    assert (plan.ready(), owner.call("list_plans")["plans"]) == ([], [])
    assert "archived" in plan.refusal("claim_node", "build")["detail"]
    plan.set_archived(False)
    assert plan.ready() == ["build"]


def test_a_person_reopens_a_task_that_was_wrongly_called_done(team, owner):
    plan = WorkedPlan(team, owner, BUILD)
    plan.complete("build")
    assert owner.call("list_plans")["plans"][0]["done"]

    plan.reopen("build")

    assert [node["id"] for node in owner.call("next_ready")["nodes"]] == ["build"]


def test_a_reopening_that_the_first_version_stored_still_ends_the_claim():
    stored = Event(type="NodeReopened", schema_version=1, data={"node": "build"})

    assert payload_of(stored) == NodeReopened(node="build", keeps_claim=False)
