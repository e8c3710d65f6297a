"""Scope `personal`, as its owner uses it. `test_personal_access` walks everyone else's routes."""

import json

from accounts.actions.teams import remove_member
from tests.support.teams import API, WEB

PORT = "My Postgres is on 5544"


def recalled(agent, **arguments):
    return [one["slug"] for one in agent.call("recall", query="postgres", **arguments)["results"]]


def test_it_is_recalled_and_briefed_everywhere_for_each_of_its_owners_tokens(team, owner, teammate):
    owner.call("register_repository", repository=WEB)
    slug = teammate.record(PORT, scope="personal", repository=API)

    for mine in (teammate, team.agent(access="read"), team.agent(repositories=[WEB])):
        assert recalled(mine, repository=WEB) == [slug]
        assert [one["slug"] for one in mine.call("briefing", repository=WEB)["memories"]] == [slug]
    assert recalled(owner, everywhere=True) == []
    assert teammate.call("export_memories")["memories"] == []


def test_its_slug_is_never_seen_to_be_taken(team, owner, teammate):
    admin = team.agent("admin")
    assert {
        one.record(f"Port of {one.name}", slug="port", scope="personal") for one in (admin, teammate)
    } == {"port"}
    assert teammate.get("port")["title"] == f"Port of {teammate.name}"

    assert owner.record("The port of everyone", slug="port") == "port"

    listed = {one["title"]: one["slug"] for one in teammate.call("recall")["results"]}
    assert listed.pop("The port of everyone") == "port"
    assert teammate.get(listed.pop(f"Port of {teammate.name}"))["scope"] == "personal"
    assert not listed


def test_sharing_it_shows_what_it_says_now_and_nothing_of_its_history(
    owner, teammate, make_checkout, sign_in, team
):
    checkout = make_checkout(teammate, {"db.py": "PORT = 5544\n"})
    rule = owner.record("Databases run locally")
    first = {"title": "Postgres", "body": "zqembarrassing", "kind": "gotcha", "anchors": ["db.py"]}
    slug = checkout.call("record_memory", scope="personal", **first)["slug"]
    teammate.call("revise_memory", slug=slug, expected_version=1, body=PORT, reason="zqembarrassing")
    teammate.call("link_memories", slug=slug, relation="example-of", target=rule)
    assert teammate.refusal("link_memories", slug=rule, relation="explains", target=slug)["field"] == "target"

    for _ in range(2):
        assert checkout.call("refile_memory", slug=slug, scope="repository")["slug"] == slug

    shared = owner.get(slug, include_history=True)
    assert (shared["body"], shared["repository"], shared["links"][0]["target"]) == (PORT, API, rule)
    assert checkout.call("get_memory", slug=slug)["trust"] == "trusted"
    assert recalled(teammate, repository=API) == [slug]
    owner.call("restore_memory", slug=slug, version=1)
    seen = [shared, owner.get(slug), owner.events(), owner.call("export_memories")]
    assert (
        "zqembarrassing"
        not in json.dumps(seen) + sign_in().get(f"/t/{team.slug}/memories/{slug}/history/").text
    )
    assert "zqembarrassing" in json.dumps(teammate.events())


def test_sharing_does_not_let_old_code_verify_words_that_were_written_for_the_new(teammate, make_checkout):
    checkout = make_checkout(teammate, {"db.py": "PORT = 5432\n"})
    checkout.git("update-ref", "refs/remotes/origin/main", "HEAD")
    first = {"title": "Port", "body": "It is 5432", "kind": "gotcha", "anchors": ["db.py"]}
    checkout.call("record_memory", scope="personal", **first)
    checkout.git("update-ref", "refs/remotes/origin/main", checkout.commit({"db.py": "PORT = 5544\n"}))
    assert checkout.call("get_memory", slug="port")["trust"] == teammate.get("port")["trust"] == "stale"
    teammate.call("revise_memory", slug="port", expected_version=1, body=PORT)

    teammate.call("refile_memory", slug="port", scope="global")

    checkout.write({"db.py": "PORT = 5432\n"})
    assert checkout.call("get_memory", slug="port")["trust"] == "unverified"


def test_only_its_sole_author_can_make_a_shared_memory_personal_and_the_team_can_restore_it(owner, teammate):
    slug = teammate.record(PORT)
    assert owner.refusal("refile_memory", slug=slug, scope="personal")["status"] == 403
    assert recalled(owner) == [slug]

    personal = teammate.call("refile_memory", slug=slug, scope="personal")["slug"]

    assert (recalled(owner), recalled(teammate)) == ([], [personal])
    owner.call("restore_memory", slug=slug)
    assert recalled(owner) == [slug]


def test_the_dashboard_files_and_shares_it(team, sign_in, owner):
    client, pages = sign_in("member"), f"/t/{team.slug}/memories/"
    client.post(pages + "-/new/", {"title": "Postgres", "body": PORT, "kind": "gotcha", "place": "personal:"})
    assert (recalled(team.teammate), recalled(owner)) == (["postgres"], [])

    client.post(pages + "postgres/refile/", {"place": "global:", "version": 1})

    assert recalled(owner) == ["postgres"]


def test_it_stays_hidden_when_its_owner_leaves_and_is_there_when_they_return(team, owner, teammate):
    slug = teammate.record(PORT, scope="personal")

    remove_member(team.operator, teammate.email)

    assert owner.refusal("get_memory", slug=slug)["status"] == 404
    assert recalled(team.agent("member")) == [slug]


def test_the_team_view_still_asks_its_owner_about_it_once_others_have_nothing_to_report(
    owner, teammate, make_checkout
):
    make_checkout(teammate, {"db.py": ""}).call(
        "record_memory", title=PORT, body=PORT, kind="gotcha", scope="personal", anchors=["db.py"]
    )
    owner.call(
        "report_team_view",
        repository=API,
        branch="main",
        commit="a" * 40,
        replaces=owner.call("get_team_view", repository=API)["commit"],
    )

    assert owner.call("get_team_view", repository=API)["unreported"] == []
    assert len(teammate.call("get_team_view", repository=API)["unreported"]) == 1
