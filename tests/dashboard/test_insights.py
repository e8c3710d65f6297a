"""The Insights page, and the same figures in the API."""

import re
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from accounts.actions.addresses import change_address
from memories import unanswered
from memories.insights import lists
from stoat_client.hooks.usage import take_noted
from stoat_server.administration.repositories import rename_repository
from streams.log.replay import rebuild
from tests.stoat_client.hooks.test_usage import NU1102, deliver, shell
from tests.stoat_server.access_table import BASELINE, CHECKOUT, MARK
from tests.support.teams import API, WEB
from tests.support.waiting import wait_until


@pytest.fixture(autouse=True)
def words_only(settings):
    settings.EMBEDDING_MODEL = "none"


def text_of(page, element):
    """The words of one section of a page."""
    markup = re.search(f'(?s)id="{element}".*?</section>', page.text)[0]
    return " ".join(re.sub("<[^>]*>", " ", markup).split())


def listed(agent, show, **arguments):
    return [memory["slug"] for memory in agent.call("list_by_usage", show=show, **arguments)["memories"]]


def days_later(days):
    return time_machine.travel(timezone.now() + timedelta(days=days))


def test_real_recalls_hooks_and_ratings_reach_the_page_and_the_api(team, mine, owner, sign_in):
    unanswered.choose(team.operator, keep=True)
    junk = owner.record("Lunch is at noon", repository=API)
    take_noted()  # whatever other tests left unsent
    deliver(mine, "session-start", source="startup")
    cure = mine.record(title="On NU1102, restore with --no-http-cache")
    shell(mine, "dotnet restore", NU1102)
    shell(mine, "dotnet restore --no-http-cache")
    shell(mine, "make", "Exit code 2\nerror: zebra_stripes is undefined")
    lucky, unlucky = team.teammate.in_session("lucky"), team.teammate.in_session("unlucky")
    lucky.call("recall", query="lunch", repository=API)
    for query in ("rotate <b>signing</b> keys", "rotate the <b>signing</b> keys"):
        unlucky.call("recall", query=query, repository=API)
    lucky.call("rate_memory", slug=cure, verdict="helped")
    for agent in (lucky, owner):
        agent.call("rate_memory", slug=junk, verdict="irrelevant")

    def hooks_have_reported():
        totals = owner.call("get_insights")["totals"]
        return totals["fixed"] and totals["failures"] == 2

    wait_until(hooks_have_reported)
    team.work()

    found = owner.request("GET", "/api/v1/insights", params={"repository": API, "days": 7}).json()
    client = sign_in("member")
    page = client.get(f"/t/{team.slug}/insights/", {"repository": API, "days": 7, "show": "irrelevant"})

    assert found["totals"] == {
        "sessions": 3,
        "sessions_given": 2,
        "first_helped_other": 1,
        "fixed": 1,
        "helped": 1,
        "irrelevant": 2,
        "wrong": 0,
        "recalls": 3,
        "recalls_unanswered": 2,
        "failures": 2,
        "failures_unanswered": 1,
    }
    assert found["by_day"] == {found["counted_since"]: found["totals"]}
    assert [listed(owner, name) for name in found["lists"]] == [[cure], [cure], [junk], []]
    assert [group["count"] for group in found["unanswered"]] == [2, 1]
    assert page.context["insights"].model_dump(mode="json") == found
    for element, words in {
        "sessions": "67% 2 of 3",
        "helped": "rated 1 memory",
        "fixed": "observed 1 command",
        "recalls": "67% 2 of 3",
        "failures": "50% 1 of 2",
        "listed": "Lunch is at noon",
        "unanswered": "&lt;b&gt;signing&lt;/b&gt; keys Asked 2 times",
    }.items():
        assert words in text_of(page, element)
    assert "only part of this period" in page.text
    assert re.search(r"<td>2</td><td>1</td></tr>", page.text)  # the sessions' chart, for a screen reader
    write_down = re.search(r'href="([^"]*new/\?title=[^"]*)"', page.text)[1]
    assert "signing" in client.get(write_down).context["form"]["title"].value()


def test_a_memory_is_never_delivered_only_after_two_weeks_of_its_own_and_of_counting(team, owner):
    old, _, archived = (owner.record(title, repository=API) for title in ("Old", "Given", "Archived"))
    owner.call("archive_memory", slug=archived)
    with days_later(100):  # the team upgrades
        assert (owner.call("get_insights")["counted_since"], listed(owner, "undelivered")) == (None, [])
        owner.call("recall", query="given", repository=API)
        team.work()
        assert listed(owner, "undelivered") == []
    with days_later(110):
        new = owner.record("New", repository=API)
        owner.get(old)  # opening is not delivery
        team.work()
    with days_later(115):
        rebuild(team.id)
        assert listed(owner, "undelivered") == [old]
    with days_later(125):
        assert listed(owner, "undelivered") == [old, new]
        assert owner.call("get_insights", days=25)["totals"]["recalls"] == 0
        assert owner.call("get_insights", days=26)["totals"]["recalls"] == 1


def test_an_imported_memory_is_new_whatever_date_its_file_gives(team, owner):
    owner.call("recall", query="anything")
    team.work()
    memory = {"slug": "moved", "title": "Moved", "body": "Moved", "kind": "todo", "scope": "global"}
    with days_later(30):
        step = {"type": "MemoryRecorded", "at": "2020-01-01T00:00:00Z", "arguments": memory}
        owner.call("import_memories", steps=[step])
        assert listed(owner, "undelivered") == []
    with days_later(45):
        assert listed(owner, "undelivered") == ["moved"]


def test_nothing_personal_or_beyond_a_limited_token_shows_even_in_totals(team, owner, sign_in):
    unanswered.choose(team.operator, keep=True)
    me = team.teammate.in_session("one")
    api, web = (owner.record(f"Cache {name}", repository=name) for name in (API, WEB))
    owner.record("Idle", repository=WEB)
    personal = me.record("Cache mine", scope="personal")
    me.record("Idle mine", scope="personal")
    for repository in (API, WEB):
        me.call("recall", query="cache", repository=repository)
    me.call("recall", query="zebra", repository=WEB)
    for slug in (api, web, personal):
        me.call("rate_memory", slug=slug, verdict="helped")
    team.work()
    limited = team.agent(repositories=[API])

    def seen(agent, **arguments):
        found = agent.call("get_insights", **arguments)
        counts = found["totals"]["recalls"], found["totals"]["helped"], len(found["unanswered"])
        return *counts, found["lists"]["useful"], found["lists"]["undelivered"]

    with days_later(15):
        assert seen(me) == (3, 2, 1, 2, 1)
        assert seen(limited) == seen(me, repository=API) == (1, 1, 0, 1, 0)
        assert listed(limited, "useful") == [api]
    assert limited.refusal("get_insights", repository=WEB)["status"] == 404
    rename_repository(team.operator, API, "github.com/acme/service")
    page = sign_in("viewer").get(f"/t/{team.slug}/insights/", {"repository": API})
    assert (page.context["insights"].totals.recalls, 'name="ticked"' in page.text) == (1, False)


def test_staleness_says_how_long_it_lasted_and_who_or_what_ended_it(team, owner, sign_in):
    names = ("reverted", "confirmed", "archived", "left")
    for name in names:
        owner.record(name, repository=API, anchors=[MARK], baselines=[BASELINE])
    owner.record(repository=WEB)
    anchors = {one["slug"]: one["id"] for one in owner.call("report_checkout", **CHECKOUT)["wanted"]}

    def report(commit, replaces, **states):
        findings = {anchors[name]: {"state": state} for name, state in states.items()}
        tip = {"commit": commit * 40, "replaces": replaces * 40}
        owner.call("report_team_view", repository=API, branch="main", findings=findings, **tip)
        team.work()

    report("1", "", **dict.fromkeys(names, "valid"))
    report("2", "1", **dict.fromkeys(names, "changed"))
    report("3", "2", **dict.fromkeys(names, "changed") | {"reverted": "valid"})
    with days_later(3):
        team.teammate.call("confirm_memory", slug="confirmed", baseline=BASELINE)
    with days_later(9):
        client = sign_in("owner")
        sign_in("admin").post(f"/t/{team.slug}/memories/archived/archive/")
        change_address(team.member("admin").person, team.email("lead"), proved=True)
        team.work()
        stale, page = owner.call("get_insights")["staleness"], client.get(f"/t/{team.slug}/insights/")
        assert owner.call("get_insights", days=1)["staleness"]["outcomes"] == {"archived": 1}
        elsewhere = team.agent(repositories=[WEB]).call("get_insights")["staleness"]

    assert list(stale["by_day"].values()) == [{"day": 1}, {"week": 1}, {"longer": 1}]
    assert stale["outcomes"] == {"recovered": 1, "confirmed": 1, "archived": 1}
    assert stale["settled_by"] == {f"{team.email('member')} via teammate-agent": 1, team.email("lead"): 1}
    assert re.search("3 days 3 settled.* 1 still stale", text_of(page, "settling"))
    assert "the code came back 1" in text_of(page, "settlers")
    assert (elsewhere["settled"], elsewhere["still_stale"]) == (0, 0)
    assert f'href="/t/{team.slug}/settings/queries/"' in page.text  # since queries are not kept


def test_still_stale_agrees_with_review_after_a_settling_that_did_not_last(team, owner, mine, theirs):
    slug = mine.record("README.md")
    theirs.push({"README.md": "Rewritten\n"})
    theirs.sync()

    def counts():
        theirs.sync()
        team.work()
        figures = [owner.call("get_insights", **where)["staleness"] for where in ({}, {"repository": API})]
        return len(owner.call("review_memories")["memories"]), *(one["still_stale"] for one in figures)

    assert counts() == (1, 1, 1)
    mine.tool("confirm_memory", slug=slug)  # in a clone that is behind
    assert counts() == (1, 1, 1)
    owner.call("archive_memory", slug=slug)
    assert counts() == (0, 0, 0)
    owner.call("restore_memory", slug=slug)
    assert counts() == (1, 1, 1)


def test_the_sample_fills_every_part_and_its_lists_are_paged_and_acted_on(team, sample, sign_in, monkeypatch):
    monkeypatch.setattr(lists, "PAGE_SIZE", 1)
    client, address = sign_in(), f"/t/{team.slug}/insights/?days=364&show=undelivered&page=2"
    page = client.get(address)
    found = page.context["insights"]
    assert all([*found.lists.values(), found.unanswered, *page.context["charts"].values()])
    weeks = page.context["charts"]["sessions"].bars
    assert (len(weeks), sum(bar.segments[0].number for bar in weeks)) == (14, found.totals.sessions_given)

    ticked = re.findall('name="ticked" value="([^"]*)"', page.text)
    assert ticked == ["checkout-flag@1"]
    archive = {"action": "archive", "ticked": ticked}
    referer = {"Referer": f"http://localhost{address}"}
    after = client.post(f"/t/{team.slug}/memories/-/bulk/", archive, headers=referer, follow=True)
    assert [memory.slug for memory in after.context["memories"]] == ["deploy-on-weekdays"]
