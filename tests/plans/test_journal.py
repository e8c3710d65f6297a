import pytest

from tests.support.plans import COMMIT, CONSOLE, CORE, WorkedPlan


@pytest.fixture
def worker(team, owner):
    """Has worked on a plan over two repositories, and recorded a memory in each."""
    worker = owner.in_session("monday")
    plan = WorkedPlan(
        team, worker, f"id: a, kind: task, repository: {CORE}", f"id: b, kind: task, repository: {CONSOLE}"
    )
    plan.call("report_node", "a", claim=plan.claim("a"), note="Fixed", commits=[COMMIT], pull_requests=[44])
    worker.record("Core needs a clean cache", repository=CORE, slug="in-core")
    worker.record("The console is slow", repository=CONSOLE, slug="in-console")
    return worker


def test_a_journal_shows_claims_reports_commits_pull_requests_and_memories(worker, teammate):
    worker.in_session("tuesday").record("Another day")

    journal = teammate.call("get_journal", session="monday")

    assert [
        (entry["deed"], entry["node"] or entry["memory"], entry["text"]) for entry in journal["entries"]
    ] == [
        ("saved", None, "ship"),
        ("claimed", "a", ""),
        ("reported on", "a", "Fixed"),
        ("recorded", "in-core", "Core needs a clean cache"),
        ("recorded", "in-console", "The console is slow"),
    ]
    assert (journal["commits"], journal["pull_requests"], journal["memories"]) == (
        [COMMIT],
        [f"{CORE}#44"],
        2,
    )
    assert [card["session"] for card in teammate.call("list_sessions")["sessions"]] == ["tuesday", "monday"]
    assert [card["session"] for card in teammate.call("list_sessions", plan="ship")["sessions"]] == ["monday"]


def test_a_limited_token_learns_nothing_of_the_rest_not_even_a_count(team, worker):
    limited = team.agent(repositories=[CORE])

    journal = limited.call("get_journal", session="monday")

    assert [entry["memory"] for entry in journal["entries"]] == ["in-core"]
    assert (journal["claims"], journal["reports"], journal["memories"], journal["commits"]) == (0, 0, 1, [])
    worker.call("refile_memory", slug="in-core", scope="repository", repository=CONSOLE)
    assert limited.call("list_sessions")["sessions"] == []
    assert limited.refusal("get_journal", session="monday")["status"] == 404


def test_one_session_id_under_two_tokens_is_two_journals(team, worker, teammate):
    teammate.in_session("monday").record("Mine", slug="mine")
    third = team.agent()

    assert [entry["memory"] for entry in teammate.call("get_journal", session="monday")["entries"]] == [
        "mine"
    ]
    assert third.refusal("get_journal", session="monday")["field"] == "agent"
    assert third.call("get_journal", session="monday", agent="owner-agent")["claims"] == 1


def test_the_latest_sessions_are_listed_once_however_far_back_they_began(teammate, monkeypatch):
    monkeypatch.setattr("plans.sessions._FIRST_STRETCH", 1)
    for number, session in enumerate("abcaddddd"):
        teammate.in_session(session).record(f"Note {number}")

    cards = teammate.call("list_sessions", limit=3)["sessions"]

    assert [(card["session"], card["memories"]) for card in cards] == [("d", 5), ("a", 2), ("c", 1)]


def test_a_session_that_imports_stays_one_session(worker, teammate):
    note = {"title": "Use tabs", "body": "In Makefiles.", "kind": "convention", "scope": "global"}
    step = {"type": "MemoryRecorded", "author": {"person": "Somebody"}, "arguments": note}
    assert worker.call("import_memories", steps=[step])["outcomes"][0]["outcome"] == "added"

    journal = teammate.call("get_journal", session="monday")

    assert (journal["claims"], journal["memories"], journal["entries"][-1]["text"]) == (1, 3, "Use tabs")
    assert [card["session"] for card in teammate.call("list_sessions")["sessions"]] == ["monday"]
