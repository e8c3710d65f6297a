"""Ratings count once a session, and "wrong" shows until someone settles it."""

import pytest

from accounts.actions.tokens import create_token
from accounts.authentication import person_principal
from memories.usage.models import MemoryUsage, Rating
from streams.tenancy import in_team
from tests.support.teams import API, Agent


@pytest.fixture
def slug(owner):
    return owner.record(repository=API)


def rate(agent, slug, verdict, **more):
    return agent.call("rate_memory", slug=slug, verdict=verdict, **more)


def verdicts(agent, slug):
    usage = agent.get(slug)["usage"]
    return usage["helped"], usage["irrelevant"], usage["wrong"]


def notes(agent, slug):
    return [report["note"] for report in agent.get(slug).get("reported_wrong", [])]


def test_a_sessions_second_rating_replaces_its_first_and_a_token_with_no_session_has_one(
    owner, teammate, slug, daily
):
    one, two = teammate.in_session("one"), teammate.in_session("two")
    assert rate(one, slug, "helped") == rate(one, slug, "Helped", note="") == {"slug": slug}
    assert (verdicts(owner, slug), daily(API)["first_helped_other"]) == ((1, 0, 0), 1)

    rate(one, slug, "wrong", note="It is --no-cache")
    rate(two, slug, "irrelevant")
    assert (verdicts(owner, slug), notes(owner, slug)) == ((0, 1, 1), ["It is --no-cache"])

    rate(one, slug, "irrelevant")
    for _ in range(2):
        rate(owner, slug, "helped")
    assert (verdicts(owner, slug), notes(owner, slug)) == ((1, 2, 0), [])
    assert daily(API).keys() == {"helped", "irrelevant", "opened"}  # its author does not count as another
    assert owner.get(slug)["version"] == 1


def test_a_person_has_one_vote_whatever_their_sessions_and_tokens(team, owner, slug):
    me = person_principal(team.member("owner").person, team.slug)
    lent = [create_token(me, team.member(role), role)[1] for role in ("admin", "member")]
    for number in range(22):
        rate(team.teammate.in_session(f"made-up-{number}"), slug, "irrelevant")
    rate(team.agent("member"), slug, "irrelevant")
    for secret in lent:
        rate(Agent(team.http, "", "", secret, None), slug, "helped")

    with in_team(team.id):
        totals = MemoryUsage.objects.get()
        assert (totals.irrelevant_votes, totals.helped_votes, Rating.objects.count()) == (1, 1, 22)


def test_it_takes_two_people_to_rest_a_new_memory_and_what_helped_leaves_it_a_place(team, owner, teammate):
    helpful = [owner.record(f"Helpful {number}", repository=API) for number in range(3)]
    plain, new = owner.record("Plain", repository=API), owner.record("New", repository=API)

    def briefed():
        return [memory["slug"] for memory in owner.call("briefing", repository=API)["memories"]]

    for slug in helpful:
        rate(teammate, slug, "helped")
    for session in "abc":
        rate(teammate.in_session(session), new, "irrelevant")
    assert briefed() == [helpful[2], new, helpful[1], plain, helpful[0]]
    rate(owner, new, "irrelevant")
    assert briefed()[-1] == new


def test_wrong_is_one_event_and_shows_on_results_until_it_is_settled(owner, teammate, slug):
    for session in ("one", "one", "two"):
        rate(teammate.in_session(session), slug, "wrong", note="It is --no-cache")

    [event] = [event for event in owner.events() if event["type"] == "MemoryReportedWrong"]
    assert event["data"] == {"slug": slug, "note": "It is --no-cache"}
    assert "reported as wrong" in str(owner.call("get_journal", session="one"))
    [recalled] = owner.call("recall", query="clean cache", repository=API)["results"]
    [briefed] = owner.call("briefing", repository=API)["memories"]
    assert recalled["reported_wrong"] == briefed["reported_wrong"] == owner.get(slug)["reported_wrong"]
    assert recalled["reported_wrong"][0]["by"]["agent"] == "teammate-agent"

    owner.call("revise_memory", slug=slug, expected_version=1, tags=["cache"])
    assert notes(owner, slug) == ["It is --no-cache"]
    for settle in [
        lambda: owner.call("revise_memory", slug=slug, expected_version=2, body="Use --no-cache"),
        lambda: owner.call("confirm_memory", slug=slug),
        lambda: owner.call("confirm_memory", slug=slug),  # the same again is no repeat after a report
        lambda: owner.call("archive_memory", slug=slug),
    ]:
        rate(teammate, slug, "wrong", note="Still")
        assert notes(owner, slug) == ["Still"]
        settle()
        assert notes(owner, slug) == []

    assert "archived" in teammate.refusal("rate_memory", slug=slug, verdict="wrong")["detail"]
    owner.call("restore_memory", slug=slug)
    assert notes(owner, slug) == ["Still"]


def test_a_confirmation_settles_no_report_that_its_session_was_not_shown(owner, teammate, mine):
    slug = owner.record(repository=API)
    rate(teammate, slug, "wrong", note="First")
    mine.tool("review_memories")
    rate(teammate, slug, "wrong", note="Second")
    item = {"slug": slug, "expected_version": 1, "action": "confirm"}

    [refused] = mine.tool("settle_memories", items=[item])["outcomes"]

    assert (refused["status"], notes(owner, slug)) == ("refused", ["Second"])
    assert "Second" in refused["detail"]
    mine.tool("settle_memories", items=[item])
    assert notes(owner, slug) == []

    rate(teammate, slug, "wrong", note="Third")
    mine.tool("get_memory", slug=slug)
    mine.tool("confirm_memory", slug=slug)
    assert notes(owner, slug) == []


def test_withdrawing_a_confirmation_reopens_what_it_settled(owner, teammate, slug):
    rate(teammate, slug, "wrong", note="No")
    owner.call("confirm_memory", slug=slug, withdraw=owner.call("confirm_memory", slug=slug)["version"])

    assert notes(owner, slug) == ["No"]


def test_a_report_is_refused_for_a_secret_an_old_version_or_a_token_that_may_not_write(team, owner, slug):
    for_all, limited = owner.record("For all"), team.agent(repositories=[API])
    owner.call("revise_memory", slug=slug, expected_version=1, body="Mended")

    def status(agent, slug, verdict="wrong", **more):
        return agent.refusal("rate_memory", slug=slug, verdict=verdict, **more)["status"]

    assert status(owner, slug, note="Use ghp_" + "a1B2c3D4e5F6" * 3) == 422
    assert status(owner, slug, "great") == 422
    assert status(owner, slug, expected_version=1) == 409
    assert status(team.agent(access="read"), slug, "helped") == 403
    assert status(limited, for_all) == 403
    assert rate(limited, for_all, "helped")
    assert (verdicts(owner, slug), verdicts(owner, for_all)) == ((0, 0, 0), (1, 0, 0))


def test_a_report_on_a_personal_memory_is_its_owners_alone(owner, teammate):
    mine = teammate.record("My editor", scope="personal")
    rate(teammate, mine, "wrong", note="I changed it")

    assert (notes(teammate, mine), owner.events()) == (["I changed it"], [])
