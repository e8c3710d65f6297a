"""Queries that find nothing are stored only if an admin chooses that."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memories.unanswered import query_groups
from stoat_client.diagnosis import diagnose
from stoat_common.limits import UNANSWERED_NOTICE
from stoat_common.secrets.queries import anonymous_query
from stoat_server.tasks import run_maintenance
from streams.tenancy import in_team
from tests.support.teams import API, WEB


@pytest.fixture
def kept(team, owner):
    for repository in (API, WEB):
        owner.call("register_repository", repository=repository)

    def groups(principal=team.operator, repository=None):
        team.work()
        with in_team(team.id):
            return [(group.count, group.queries) for group in query_groups(principal, repository)]

    return groups


def ask(agent, *queries, repository=API, **more):
    for query in queries:
        agent.call("recall", query=query, repository=repository, **more)


def test_they_are_kept_by_an_audited_choice_scrubbed_and_erased_when_it_is_reversed(
    team, owner, admin, kept, sign_in
):
    ask(owner, "before the choice")
    assert (kept(), admin.call("GET", "queries/")) == ([], {"keep_unanswered": False})

    for _ in range(2):
        admin.call("PUT", "queries/", keep_unanswered=True)
    owner.record("Zebra crossings")
    ask(
        owner,
        "zebra crossings",
        f"login fails for jo@example.com at 10.1.2.3 2001:db8::7 ghp_{'a1B2c3D4e5F6' * 3} password=pw",
    )
    ask(owner, "a person's prompt", counted=False)
    ask(owner, "an older hook's prompt", min_relevance=0.55)
    owner.call("report_usage", repository=API, route="prompt", answered=False, query="another prompt")
    owner.call("report_usage", repository=WEB, route="failure", answered=False, query="error TS2307")
    assert sorted(kept()) == [(1, ["error TS2307"]), (1, ["login fails for at"])]
    assert kept(repository=WEB) == kept(team.agent(repositories=[WEB]).principal) == [(1, ["error TS2307"])]

    sign_in("admin").post(f"/t/{team.slug}/settings/queries/", {"choice": "erase"})
    assert (kept(), owner.call("status")["keeps_unanswered"]) == ([], False)
    audited = [
        entry["type"] for entry in admin.call("GET", "audit/")["entries"] if "Unanswered" in entry["type"]
    ]
    assert audited == ["UnansweredQueriesErased", "UnansweredQueriesKept"]


@pytest.mark.parametrize(
    ("has_model", "alike"),
    [(True, "rolling back a bad deployment"), (False, "roll back a deploy quickly")],
)
def test_they_are_grouped_by_meaning_or_else_by_words_and_kept_for_30_days(
    owner, admin, kept, settings, has_model, alike
):
    settings.EMBEDDING_MODEL = settings.EMBEDDING_MODEL if has_model else "none"
    admin.call("PUT", "queries/", keep_unanswered=True)
    ask(owner, "how do I roll back a deploy", "how do I rotate a certificate", alike, alike)

    assert kept() == [(3, [alike, "how do I roll back a deploy"]), (1, ["how do I rotate a certificate"])]
    with time_machine.travel(timezone.now() + timedelta(days=30)):
        assert kept() == []


def test_redaction_reaches_them_and_the_notes_of_reports(team, owner, admin, kept):
    def redact(**leak):
        preview = admin.call("POST", "redactions/preview/", **leak)
        admin.call("POST", "redactions/", **leak, reason="Leak", receipt=preview["receipt"], wait=0)
        run_maintenance(team.id)
        return preview["cut_from"]

    admin.call("PUT", "queries/", keep_unanswered=True)
    ask(owner, "why is correct horse refused", "about the merger with Initech", "flaky builds")
    assert len(kept()) == 3
    slug, other = owner.record("The merger with Initech"), owner.record("Other")
    for each in (slug, other):
        owner.call("rate_memory", slug=each, verdict="wrong", note="It is correct horse now")

    assert "unanswered queries" in redact(secret="correct horse")
    assert owner.get(slug)["reported_wrong"][0]["note"] == "It is REDACTED now"
    redact(slug=slug)

    assert kept() == [(1, ["flaky builds"])]
    assert [event["data"].get("note") for event in owner.events(type=["MemoryReportedWrong"])] == [
        None,
        "It is REDACTED now",
    ]


def test_clients_and_doctor_say_that_they_are_kept(admin, mine):
    mine.record()
    admin.call("PUT", "queries/", keep_unanswered=True)

    assert UNANSWERED_NOTICE in mine.stoat("status").stdout
    assert UNANSWERED_NOTICE in mine.stoat("hook", "session-start", stdin='{"session_id": "one"}').stdout
    with mine.logged_in():
        assert any(check.detail == UNANSWERED_NOTICE for check in diagnose(mine.folder))


def test_an_ipv6_address_is_cut_out_but_code_and_times_are_not():
    query = "Face::add at 12:30:45 in a.rs:3:14 from 2001:db8:0:0:0:0:2:1 FE80::1"
    assert anonymous_query(query) == "Face::add at 12:30:45 in a.rs:3:14 from"
