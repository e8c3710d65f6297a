"""A session that was given a memory hears when someone else corrects it."""

import json
import subprocess
import sys

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.search.corrections import find_corrections
from memories.search.schemas import Given
from memories.supersession import EVERY_PLACE
from streams.tenancy import writing
from tests.support.clones import EDITED, RETRY
from tests.support.plans import plan_text
from tests.support.teams import API


@pytest.fixture(autouse=True)
def registered(owner):
    owner.call("register_repository", repository=API)


def revise(agent, slug, **changes):
    agent.call("revise_memory", slug=slug, expected_version=agent.get(slug)["version"], **changes)


def recalled(session):
    found = session.tool("recall", query="zebra").get("corrections", [])
    return [(correction["slug"], correction["change"]) for correction in found]


def test_the_next_hook_says_once_what_was_archived_superseded_or_reworded(mine, teammate, start_session):
    for title in ("Archived", "Superseded", "Reworded", "Tagged"):
        teammate.record(title, repository=API)
    session = start_session(mine)
    for title in ("Successor", "Never given"):
        teammate.record(title, body=f"{title} holds.", repository=API)
    teammate.call("archive_memory", slug="archived", reason="It was <b>never</b> so.")
    teammate.call("archive_memory", slug="never-given")
    teammate.call("link_memories", slug="successor", relation="supersedes", target="superseded")
    revise(teammate, "reworded", body="Now it is four.")
    revise(teammate, "tagged", tags=["ci"])

    by = f'by "{teammate.email} via teammate-agent"'
    assert session.prompt().splitlines()[1:] == [
        f"- archived: archived {by}",
        "  | It was &lt;b>never&lt;/b> so.",
        f"- reworded: reworded {by}",
        "  | Reworded",
        "  | Now it is four.",
        f"- superseded: superseded {by}; successor replaces it",
        "  | Successor",
        "  | Successor holds.",
    ]
    assert (session.prompt(), recalled(session)) == ("", [])

    revise(teammate, "reworded", body="Now it is five.")
    teammate.call("archive_memory", slug="successor")
    assert recalled(session) == [("reworded", "reworded"), ("successor", "archived")]
    assert session.prompt() == ""


def test_what_a_tool_gave_is_corrected_by_a_hook_and_each_session_hears(
    mine, team, owner, teammate, start_session
):
    first = start_session(mine)
    for title in ("Found by recall", "Read in full", "Bump the core package"):
        teammate.record(title, repository=API)
    owner.call(
        "save_plan", yaml=plan_text(f"id: a, kind: task, title: Bump the core package, repository: {API}")
    )
    first.tool("recall", query="found by recall")
    first.tool("get_memory", slug="read-in-full")
    first.tool("claim_node", plan="ship", node="a")
    second = start_session(mine, "two")
    for slug in ("found-by-recall", "read-in-full", "bump-the-core-package"):
        teammate.call("archive_memory", slug=slug)

    assert [session.prompt().count(": archived by") for session in (first, second, first)] == [3, 3, 0]


def test_a_session_is_not_told_of_its_own_changes_but_is_of_another_with_its_token(
    mine, owner, start_session
):
    for title in ("Archived", "Superseded", "Reworded", "Successor"):
        owner.record(title, repository=API)
    session = start_session(mine)
    session.tool("archive_memory", slug="archived")
    session.tool("revise_memory", slug="reworded", expected_version=1, title="Said anew")
    session.tool("link_memories", slug="successor", relation="supersedes", target="superseded")
    assert session.prompt() == ""
    revise(owner, "reworded", title="Said again")
    assert recalled(session) == [("reworded", "reworded")]


def test_a_change_on_a_branch_is_told_only_once_its_code_is_here(mine, theirs, start_session):
    slug = mine.record(RETRY)
    session = start_session(mine)
    theirs.branch("rename")
    theirs.push({"src/app.py": EDITED})
    theirs.tool("revise_memory", slug=slug, expected_version=1, title="Retry fails", anchors=[RETRY])
    assert (session.prompt(), recalled(session)) == ("", [])

    mine.git("pull", "--quiet", "origin", "rename")
    assert recalled(session) == [(slug, "reworded")]
    mine.git("push", "--quiet", "origin", "main")
    mine.sync()
    assert (session.prompt(), recalled(session)) == ("", [])


def test_a_long_list_comes_a_few_at_a_time_and_costs_a_recall_no_request(
    mine, teammate, gateway, start_session
):
    mine.environment["STOAT_URL"] = gateway.url
    slugs = [teammate.record(f"Rule {number}", repository=API) for number in range(6)]
    session = start_session(mine)
    recalled(session)
    for slug in slugs:
        teammate.call("archive_memory", slug=slug)
    gateway.requests.clear()
    assert [len(recalled(session)) for _ in range(3)] == [4, 2, 0]
    assert gateway.operations == ["recall"] * 3


def test_a_hook_that_runs_out_of_time_leaves_the_correction_for_the_next(mine, teammate, start_session):
    slug = teammate.record(repository=API)
    session = start_session(mine)
    revise(teammate, slug, body="Now it is four.")
    program = (
        "import json, sys; from stoat_client.hooks import offered, payloads, responses;"
        "print(responses.respond(payloads.Payload('prompt', json.load(sys.stdin))));"
        "offered.withdraw_claims()"
    )
    fields = json.dumps({"session_id": "one", "cwd": str(mine.folder)})
    unsent = subprocess.check_output(
        [sys.executable, "-c", program], input=fields, env=mine.environment, text=True
    )
    assert "Now it is four." in unsent
    assert [recalled(session), recalled(session)] == [[(slug, "reworded")], []]


def test_nothing_is_looked_up_while_the_log_stands_still(team, owner):
    principal = owner.principal
    given = Given(memories={owner.record(): "outdated"}, checked_at=principal.as_of)
    with writing(team.id), CaptureQueriesContext(connection) as queries:
        assert find_corrections(principal, given, EVERY_PLACE, None).corrections == []
    assert len(queries) == 0
