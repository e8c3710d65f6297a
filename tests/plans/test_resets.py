import pytest

from streams.refusals import Conflict
from tests.support.plans import WorkedPlan, plan_text

GO = "id: go, kind: decision, question: Ship it?, options: [yes, no]"
RELEASE = "id: release, kind: publish, registry: npm, package: core, version: 7.0.0, needs: [go]"
DEPLOY = "id: deploy, kind: task, title: Deploy to staging, needs: [release]"
EIGHT = RELEASE.replace("7.0.0", "8.0.0")

CHANGES = {
    "another version": [GO, EIGHT, DEPLOY],
    "a renamed node": [GO, EIGHT.replace("release", "eight"), DEPLOY.replace("release", "eight")],
    "a second release": [GO, RELEASE, EIGHT.replace("release", "eight"), DEPLOY],
    "a reworded task": [GO, RELEASE, DEPLOY.replace("staging", "production")],
    "a replaced task": [GO, RELEASE, "id: live, kind: task, needs: [release]"],
    "a reworded decision": [f"{GO}, description: With the migration", RELEASE, DEPLOY],
}


@pytest.fixture
def plan(team, owner):
    return WorkedPlan(team, owner, GO, RELEASE, DEPLOY)


@pytest.mark.parametrize("change", CHANGES)
def test_a_token_that_changes_what_was_approved_has_the_decision_asked_again(plan, owner, change):
    memory = plan.answer("go", "yes")

    saved = plan.save_losing_progress(*CHANGES[change])

    assert "'go' starts again, and loses the answer" in saved["lost"][0]
    assert (plan.statuses()["go"], plan.ready()) == ("waiting", [])
    assert owner.get(memory.slug)["title"].startswith("No longer decided")


def test_an_approval_outlasts_a_tokens_harmless_edits_and_a_persons_own_change(plan):
    plan.answer("go", "yes")
    added = ["id: announce, kind: task, needs: [deploy]", "id: smoke, kind: gate, needs: [deploy]"]

    assert plan.save(GO, f"{RELEASE}, title: Publish", DEPLOY, *added)["reset"] == []
    assert plan.save_as_person(plan_text(GO, EIGHT, DEPLOY, *added)).reset == ["release", "smoke"]
    assert plan.statuses()["go"] == "done"


@pytest.mark.parametrize("by_person", [False, True])
@pytest.mark.parametrize("change", ["another version", "a reworded task"])
def test_an_answer_from_a_page_that_showed_other_work_is_refused(plan, change, by_person):
    seen = plan.seen("go")
    if by_person:
        plan.save_as_person(plan_text(*CHANGES[change]))
    else:
        plan.save(*CHANGES[change])

    with pytest.raises(
        Conflict, match="asked again" if (change, by_person) == ("another version", False) else "edited"
    ):
        plan.answer("go", "yes", seen=seen)
