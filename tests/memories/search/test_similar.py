import pytest

from tests.support.teams import API, WEB

pytestmark = pytest.mark.usefixtures("words_alone")


def similar(agent, title, **arguments):
    arguments.setdefault("scope", "repository" if "repository" in arguments else "global")
    given = {"title": title, "body": title, "kind": "gotcha", **arguments}
    return [other["slug"] for other in agent.call("record_memory", **given)["similar"]]


def test_a_memory_that_differs_in_one_fact_is_kept_and_told_of_the_first(owner, found):
    first = owner.record("port is 5432")
    assert similar(owner, "port is 5433") == [first]
    assert len(found(owner, "port")) == 2


def test_a_rewording_is_noticed_and_a_new_subject_is_not(five, owner):
    body = "Restore cannot find the new version because NuGet cached the feed. Pass --no-http-cache."
    assert similar(owner, "NU1102 after publishing a release", body=body) == ["restore"]
    assert similar(owner, "Run the linter before a release", body="It fails the build otherwise.") == []


def test_a_record_sent_again_is_not_similar_to_itself(owner):
    assert similar(owner, "port is 5432") == similar(owner, "port is 5432") == []


def test_archived_memories_and_other_repositories_are_never_named(team, owner):
    owner.call("archive_memory", slug=owner.record("port is 5431", repository=API))
    web = owner.record("port is 5432", repository=WEB)
    assert similar(team.agent(repositories=[API]), "port is 5433", repository=API) == []
    assert web in similar(owner, "port is 5434")
