"""Filters apply before any limit, so near matches that they reject crowd nothing out."""

import pytest

from memories.actions.archiving import archive
from memories.models import Memory
from memories.search.filters import SearchFilters
from memories.search.ranking import search
from streams.tenancy import in_team, writing
from tests.support.teams import API, WEB

pytestmark = pytest.mark.usefixtures("either_way")

QUERY = "restore fails"


def near_matches(count):
    return [f"Restore fails {number}" for number in range(count)]


def weaker_matches(team, record_many, **arguments):
    titles = [f"Restore fails on the {agent} build agent" for agent in ("Linux", "Windows", "macOS")]
    return set(record_many(team, titles, **arguments))


def test_fifty_archived_near_matches_do_not_hide_the_live_one(team, owner, found, record_many):
    archived = record_many(team, near_matches(50))
    live = owner.record("Restore fails on the Linux build agent")
    team.work()
    with writing(team.id):
        for slug in archived:
            archive(team.operator, slug, None)
    assert found(owner, QUERY) == [live]


def test_near_matches_that_a_filter_rejects_do_not_hide_these(team, owner, found, record_many):
    record_many(team, near_matches(70), tags=["ci"])
    wanted = weaker_matches(team, record_many, kind="decision", tags=["ci", "nuget"])
    team.work()
    assert set(found(owner, QUERY, kinds=["decision", "todo"], limit=3)) == wanted
    assert set(found(owner, QUERY, tags=["ci", "nuget"], limit=3)) == wanted
    assert found(owner, QUERY, tags=["nuget"], kinds=["gotcha"]) == []
    with in_team(team.id):
        among = SearchFilters(among=Memory.objects.filter(title__endswith="agent"))
        findings = search(team.operator, QUERY, filters=among, limit=3)
        assert {memory.slug for _, memory in findings.memories()} == wanted
        assert (
            search(team.operator, QUERY, filters=SearchFilters(among=Memory.objects.none()), limit=3).hits
            == []
        )


@pytest.mark.parametrize("either_way", ["with the model"], indirect=True)
def test_five_hundred_near_matches_elsewhere_do_not_hide_the_three_here(make_team, found, record_many):
    large, small = make_team(), make_team()
    record_many(large, near_matches(520), repository=WEB)
    in_repository = weaker_matches(large, record_many, repository=API)
    in_small_team = weaker_matches(small, record_many, repository=WEB)
    for team in (large, small):
        team.work()
    for query in (QUERY, "recovery is broken on a build machine"):
        assert set(found(large.owner, query, repository=API, min_relevance=0)) == in_repository
        assert set(found(small.owner, query, repository=WEB, min_relevance=0)) == in_small_team
