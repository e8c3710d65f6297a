import pytest

from stoat_server.administration.redaction.preview import preview_redaction
from stoat_server.administration.redaction.request import request_redaction
from stoat_server.administration.repositories import fold_repository, rename_repository
from stoat_server.tasks import run_maintenance
from streams.log.replay import rebuild
from streams.tenancy import writing
from tests.support.chat import destinations
from tests.support.clones import APP, RETRY
from tests.support.plans import CONSOLE, CORE, WorkedPlan

GO = "id: go, kind: decision, question: 'Ship it?', options: [yes, no]"
GATE = f"id: tests, kind: gate, repository: {CORE}, run: make test"


@pytest.fixture
def news(chat, team):
    """`news(field)` delivers, and lists that field of each notification that a webhook was sent."""

    def deliver(field="topic"):
        return [one[field] for post in chat.deliver(team) for one in post.json["data"]["notifications"]]

    return deliver


def test_a_plan_is_followed_from_a_red_gate_to_its_end_and_nothing_is_told_twice(chat, team, owner, news):
    chat.add(team, "webhook")
    plan = WorkedPlan(team, owner, GATE, f"{GO}, needs: [tests]")
    assert news() == []
    plan.run_gate("tests", exit_code=2)
    assert news() == ["gate_failed", "plan_stuck"]
    plan.run_gate("tests", exit_code=2)
    rebuild(team.id)
    assert news() == []
    plan.claim("tests")
    plan.run_gate("tests", exit_code=1, commit="b" * 40)
    assert news("text") == ["ship/tests: Failed at bbbbbbb: the command exited with 1."]
    plan.run_gate("tests")
    assert news() == ["decision_waiting"]
    plan.answer("go", "no")
    assert news("text") == ["ship/go: The answer is 'no', which stops it."]
    plan.answer("go", "yes")
    assert news() == ["plan_done"]
    plan.save(f"{GATE}, title: Tests", f"{GO}, needs: [tests]")
    assert news() == []
    plan.reopen("go")
    assert news() == ["decision_waiting"]
    plan.answer("go", "yes")
    assert news() == ["plan_done"]
    told = [one for post in chat.messages for one in post.json["data"]["notifications"]]
    assert len({one["id"] for one in told}) == len(told)
    assert team.email("member") not in "".join(post.text for post in chat.messages)


def test_each_notification_links_to_the_page_where_one_acts(chat, team, owner, news, sign_in, server_url):
    chat.add(team, "webhook")
    WorkedPlan(team, owner, GATE, GO).run_gate("tests", exit_code=1)
    answer, gate = news("url")
    assert gate == f"{server_url}/t/{team.slug}/plans/ship/?node=tests"
    assert 'name="answer"' in sign_in("member").get(answer).text


def test_what_came_before_the_destination_or_is_already_settled_is_not_told(chat, team, owner, news):
    early = WorkedPlan(team, owner, GO, "id: docs, kind: task", slug="early")
    chat.add(team, "webhook")
    early.complete("docs")
    settled = WorkedPlan(team, owner, GATE, GO, "id: docs, kind: task", slug="settled")
    settled.run_gate("tests", exit_code=1)
    settled.run_gate("tests")
    settled.answer("go", "yes")
    WorkedPlan(team, owner, GO, slug="archived").set_archived(True)
    assert news() == []


def test_topics_are_chosen_by_repository_which_may_be_renamed_later(chat, team, owner, news):
    owner.record(repository=CORE), owner.record(repository=CONSOLE), owner.record(repository="acme/next")
    chat.add(team, "webhook", topics=["decision_waiting"], repositories=["acme/console"])
    tasks = [f"id: {name}, kind: task, repository: github.com/acme/{name}" for name in ("core", "console")]
    plan = WorkedPlan(team, owner, *tasks, GO)
    for node in ("core", "console"):
        plan.call("ask_person", node, claim=plan.claim(node), question=f"For {node}?")
    WorkedPlan(team, owner, GATE, GO, slug="elsewhere")
    WorkedPlan(team, owner, f"id: docs, kind: task, repository: {CONSOLE}", slug="other-topic").complete(
        "docs"
    )
    WorkedPlan(team, owner, GO, slug="team-wide")
    assert news("text") == ["ship asks: Ship it?", "ship asks: For console?", "team-wide asks: Ship it?"]
    fold_repository(team.operator, CONSOLE, "acme/next")
    assert destinations(team)[0].repositories == ["acme/next"]
    rename_repository(team.operator, "acme/next", "acme/last")
    rebuild(team.id)
    assert destinations(team)[0].repositories == ["acme/last"]


def test_drift_is_told_once_its_doubt_is_high_in_the_team_view(chat, team, mine, news):
    chat.add(team, "webhook")
    slug = mine.record(RETRY, title="Retry calls `action` and says `done`")
    mine.record(RETRY, title="My own note on `action`", scope="personal")
    harmless = APP.replace('    return "gave up"', '    print()\n    return "gave up"')
    mine.push({"src/app.py": harmless})
    mine.sync()
    assert (news(), mine.get(slug)["doubt"]) == ([], "low")
    mine.commit({"src/app.py": harmless.replace("action", "step")})
    mine.sync()
    assert (news(), mine.get(slug)["doubt"]) == ([], "high")
    mine.git("push", "--quiet", "origin", "HEAD")
    mine.sync()
    assert news("memory") == [slug]
    mine.push({"src/app.py": "LIMIT = 3\n"})
    mine.sync()
    assert news() == []


def test_a_shared_memory_that_is_called_wrong_is_told_of_unless_it_has_been_revised(chat, team, owner, news):
    chat.add(team, "webhook")
    wrong, revised = owner.record("Still wrong", repository=CORE), owner.record("Mended")
    for slug in (wrong, revised, owner.record("Only mine", scope="personal")):
        owner.call("rate_memory", slug=slug, verdict="wrong", note="It is the other way round")
    owner.call("revise_memory", slug=revised, expected_version=1, body="It is the other way round")
    assert news("memory") == [wrong]
    [told] = chat.messages[0].json["data"]["notifications"]
    assert (told["topic"], told["text"], told["repositories"]) == ("memory_wrong", "Still wrong", [CORE])
    rebuild(team.id)
    assert news() == []


def test_text_that_is_redacted_while_it_waits_is_not_sent_nor_is_an_address(chat, team, owner, news):
    chat.add(team, "webhook")
    question = f"Tell {team.email('owner')} that lodash@4.17.21 is under the blue-heron-lamp?"
    WorkedPlan(team, owner, {"id": "go", "kind": "decision", "question": question})
    with writing(team.id):
        preview = preview_redaction(team.operator, secret="blue-heron-lamp")
        request_redaction(team.operator, "Leaked", secret="blue-heron-lamp", receipt=preview.receipt)
    run_maintenance.apply([team.id], throw=True)
    assert news("text") == ["ship asks: Tell [address] that lodash@4.17.21 is under the REDACTED?"]
