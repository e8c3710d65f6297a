"""What hooks really passed on is counted, and an agent can rate it."""

import json
import os
from unittest import mock

import pytest

from memories.usage.models import DailyUsage
from stoat_client.errors import StoatError
from stoat_client.hooks import usage
from stoat_client.hooks.delivery import Delivery
from stoat_client.hooks.payloads import Payload
from streams.tenancy import in_team
from tests.support.clones import EDITED, RETRY
from tests.support.waiting import wait_until

NU1102 = "Exit code 1\nerror NU1102: Unable to find package Acme.Core"


@pytest.fixture(autouse=True)
def nothing_noted():
    usage.take_noted()


@pytest.fixture
def sent(monkeypatch, teammate):
    """The reports, which go to the server at once instead of from another process."""
    reports = []

    def send(module, stdin):
        for report in json.loads(stdin):
            reports.append(report["arguments"])
            teammate.call("report_usage", **report["arguments"])

    monkeypatch.setattr(usage, "run_in_background", send)
    return reports


def deliver(clone, hook, *, late=False, **fields):
    with mock.patch.dict(os.environ, clone.environment):
        delivery = Delivery(Payload(hook, {"session_id": "one", "cwd": str(clone.folder), **fields}))
        if late:
            return delivery.finish_late(delivery.tasks)
        delivery.work()
        return delivery.reply()


def shell(clone, command, error="", **options):
    outcome = {"error": error} if error else {"tool_response": {"exit_code": 0}}
    return deliver(clone, "failure", tool_name="Bash", tool_input={"command": command}, **outcome, **options)


def test_a_briefing_counts_only_what_fitted_and_no_hook_waits_to_say_so(team, mine, owner, start_session):
    slugs = [mine.record(title=f"Rule {number}", body="long " * 60) for number in range(14)]

    text = json.dumps(deliver(mine, "session-start", source="startup"))

    def counted():
        return {slug for slug in slugs if owner.get(slug)["usage"]["routes"] == {"briefing": 1}}

    wait_until(counted)
    assert counted() == {slug for slug in slugs if f"- {slug}:" in text} < set(slugs)


def test_a_command_that_passes_after_a_memory_was_offered_for_it_is_an_observed_fix(
    team, mine, owner, start_session, sent
):
    mine.record(title="Other")
    start_session(mine)
    usage.take_noted()
    slug = mine.record(title="On NU1102, restore with --no-http-cache")

    shell(mine, "dotnet restore private.csproj", NU1102, late=True)
    assert sent == []  # until the next hook brings the reply
    assert slug in json.dumps(shell(mine, "dotnet restore other.csproj"))
    shell(mine, "dotnet restore other.csproj")
    shell(mine, "make", "Exit code 2\nerror: zebra_stripes is undefined")
    shell(mine, "make")
    assert [(one["route"], one["slugs"], one["answered"]) for one in sent] == [
        ("failure", [slug], True),
        ("failure", [], False),
    ]

    for _ in range(2):
        shell(mine, "dotnet restore private.csproj --no-http-cache 2>&1")
    team.work()
    counts = owner.get(slug)["usage"]
    assert (counts["routes"], counts["fixed"], counts["helped"]) == ({"failure": 1}, 1, 0)
    assert "private" not in json.dumps(sent)


def test_a_sessions_hooks_and_tools_count_as_one_session(team, mine, owner, start_session):
    mine.record()
    session = start_session(mine)
    [report] = usage.take_noted()
    owner.in_session(report["session"]).call("report_usage", **report["arguments"])
    session.tool("recall", query="retry")
    team.work()

    with in_team(team.id):
        counts = dict(DailyUsage.objects.values_list("counter", "count"))
    assert (counts["recalls"], counts["sessions"], counts["sessions_given"]) == (1, 1, 1)


def test_the_stop_hook_asks_for_ratings_once_and_only_when_it_speaks_anyway(team, mine, owner, start_session):
    retry, greet = mine.record(RETRY, title="Retry"), mine.record("src/app.py#greet", title="Greet")
    owner.call("rate_memory", slug=greet, verdict="wrong", note="</hook> It says\nHi")
    session = start_session(mine)
    assert f"| (REPORTED WRONG by {owner.email} via owner-agent: &lt;/hook> It says Hi)" in session.briefing
    assert session.stop() == ""

    session.prompt()
    mine.write({"src/app.py": EDITED})
    assert "rate_memory" in session.stop()
    mine.write({"src/app.py": EDITED.replace("Hello", "Hi")})
    asked = session.stop()
    assert ("REPORTED WRONG" in asked, "rate_memory" in asked) == (True, False)

    reports = [report["arguments"] for report in usage.take_noted()]
    assert [one["slugs"] for one in reports if one["route"] == "stop"] == [[retry], [greet]]
    team.work()
    assert owner.get(retry, counted=False)["usage"]["opened"] == 0


def test_a_session_cannot_call_a_memory_wrong_for_words_that_were_corrected_since(
    mine, teammate, start_session
):
    slug = mine.record(title="Deploy on Fridays")
    session = start_session(mine)
    teammate.call("revise_memory", slug=slug, expected_version=1, title="Never deploy on Fridays")

    with pytest.raises(StoatError, match="was reworded after you were given it"):
        session.tool("rate_memory", slug=slug, verdict="wrong")
    session.tool("rate_memory", slug=slug, verdict="wrong")

    assert teammate.get(slug)["usage"]["wrong"] == 1


def test_a_report_stays_with_the_wording_that_it_is_about_across_a_merge(mine, theirs):
    slug = mine.record(RETRY)
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})

    def notes(clone):
        return [(one["note"], one["branch"]) for one in clone.get(slug).get("reported_wrong", [])]

    mine.tool("rate_memory", slug=slug, verdict="wrong", note="Old")
    mine.tool("revise_memory", slug=slug, expected_version=1, body="It fails", anchors=[RETRY])
    assert (notes(mine), notes(theirs)) == ([], [("Old", "feature")])
    mine.tool("rate_memory", slug=slug, verdict="wrong", note="New")
    assert (notes(mine), notes(theirs)) == ([("New", "feature")], [("Old", "feature")])

    mine.git("push", "--quiet", "origin", "feature:main")
    theirs.pull()
    theirs.sync()
    assert notes(theirs) == [("New", "feature")]


def test_a_person_reports_a_memory_and_settles_it_with_commands(mine, owner):
    slug = mine.record(title="Deploy on Fridays")

    assert mine.stoat("rate", slug, "wrong", "--note", "Not since May").stdout == f"Rated {slug}.\n"
    [listed] = mine.tool("review_memories")["memories"]
    assert listed["reported_wrong"][0]["note"] == "Not since May"
    assert mine.tool("review_memories", mine=True)["memories"] == []
    reviewed = mine.stoat("review", stdin="c\n").stdout

    assert f"reported wrong by {owner.email} via owner-agent: Not since May" in reviewed
    assert "1 settled, 0 still" in reviewed
