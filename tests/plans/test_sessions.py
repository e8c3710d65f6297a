import html
import re
from datetime import UTC, datetime

import pytest

from accounts.actions.addresses import change_address
from stoat_server.administration.repositories import rename_repository
from streams.tenancy import writing
from tests.support.plans import CONSOLE, CORE


def listed(agent, **filters):
    return [card["session"] for card in agent.call("list_sessions", **filters)["sessions"]]


@pytest.mark.parametrize("stretch", [1, 500])
def test_pages_hold_each_session_once_though_sessions_overlap(teammate, monkeypatch, stretch):
    monkeypatch.setattr("plans.sessions._FIRST_STRETCH", stretch)
    for number, session in enumerate("abcdeadb"):
        teammate.in_session(session).record(f"Note {number}")

    pages, before = [], None
    for _ in range(3):
        page = teammate.call("list_sessions", limit=2, before=before)
        pages.append("".join(card["session"] for card in page["sessions"]))
        before = page.get("before")

    assert (pages, before) == (["bd", "ae", "c"], None)


def test_filters_combine_and_a_day_is_in_utc(team, owner, teammate, monkeypatch, sign_in):
    for at, agent, session, repository in [
        ("2026-03-01T23:59:59.999999", owner, "late", CORE),
        ("2026-03-02T00:00:00", owner, "early", CONSOLE),
        ("2026-03-02T12:00:00", teammate, "noon", CORE),
    ]:
        with monkeypatch.context() as patch:
            now = datetime.fromisoformat(at).replace(tzinfo=UTC)
            patch.setattr("streams.log.writer.timezone", type("Clock", (), {"now": lambda now=now: now}))
            agent.in_session(session).record(f"Noted {session}", repository=repository)
    person = owner.principal.actor.person

    assert listed(owner, day="2026-03-01") == ["late"]
    assert listed(owner, day="2026-03-02") == ["noon", "early"]
    assert listed(owner, person=person.upper()) == ["early", "late"]
    assert listed(owner, repository="acme/core") == ["noon", "late"]
    assert listed(owner, repository=CORE, person=person, day="2026-03-02") == []
    assert listed(owner, day="9999-12-31") == listed(owner, repository="acme/other") == []

    client, address = sign_in("viewer"), f"/t/{team.slug}/sessions/"
    page = client.get(address, {"person": person, "day": "2026-03-01"})
    assert [card.session for card in page.context["page"].sessions] == ["late"]
    assert "23:59:59" in page.text
    for nonsense in ({"day": "soon"}, {"before": "soon"}, {"repository": "/tmp"}, {"person": "x" * 600}):
        assert "errorlist" in client.get(address, nonsense).text


def test_the_page_leads_to_older_sessions_with_its_filters(team, owner, sign_in, monkeypatch):
    monkeypatch.setattr("dashboard.views.sessions._PAGE_SIZE", 1)
    for session, repository in (("first", CORE), ("other", CONSOLE), ("last", CORE)):
        owner.in_session(session).record(f"Noted {session}", repository=repository)
    client, address = sign_in(), f"/t/{team.slug}/sessions/"

    [older] = re.findall('rel="next" href="([^"]+)"', client.get(address, {"repository": CORE}).text)

    page = client.get(address + html.unescape(older)).context["page"]
    assert ([card.session for card in page.sessions], page.before) == (["first"], None)


def test_someone_who_changes_their_address_stays_one_person(team, owner):
    owner.in_session("before").record("One")
    owner.in_session("across").record("Two")
    old, new = team.email("owner"), f"new-{team.email('owner')}"
    change_address(team.member("owner").person, new, proved=True)
    owner.in_session("across").record("Three")

    cards = owner.call("list_sessions", person=new)["sessions"]

    assert [(card["session"], card["actor"]["person"], card["memories"]) for card in cards] == [
        ("across", new, 2),
        ("before", new, 1),
    ]
    assert len(owner.call("get_journal", session="across")["entries"]) == 2
    assert listed(owner, person=old) == ["across", "before"]


def test_a_renamed_repository_keeps_its_sessions(team, owner):
    owner.in_session("before").record("One", repository=CORE)
    with writing(team.id):
        rename_repository(team.operator, CORE, "github.com/acme/kernel")
    owner.in_session("after").record("Two", repository="github.com/acme/kernel")

    assert listed(owner, repository="acme/kernel") == listed(owner, repository=CORE) == ["after", "before"]


def test_no_filter_or_cursor_tells_of_work_that_the_caller_cannot_see(team, owner, teammate):
    owner.in_session("shared").record("In core", repository=CORE)
    seen = teammate.call("list_sessions", limit=1)
    owner.in_session("shared").record("Mine too", scope="personal", repository=CORE)
    owner.in_session("private").record("Mine", scope="personal", repository=CORE)
    person = owner.principal.actor.person

    for filters in ({}, {"person": person}, {"repository": CORE}):
        assert teammate.call("list_sessions", limit=1, **filters) == seen
    owner.in_session("console").record("In the console", repository=CONSOLE)
    limited = team.agent("member", repositories=[CORE])
    assert limited.call("list_sessions", limit=1, person=person) == seen
    assert listed(limited, repository=CONSOLE) == []
