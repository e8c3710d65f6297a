"""One machine that is logged in to several teams of one server."""

import json

import pytest

from accounts.actions.teams import rename_team
from stoat_client.logins import Login
from tests.support.plans import plan_text
from tests.support.teams import API, WEB


def recorded(agent):
    return [event["data"]["title"] for event in agent.events(type=["MemoryRecorded"])]


@pytest.fixture
def other(make_team):
    return make_team()


@pytest.fixture
def api(make_checkout, team, other, gateway):
    """A checkout of the first team's, on a machine whose latest login is the other's."""
    team.owner.record("Known to the first", repository=API)
    other.owner.record("Known to the other", repository=WEB)
    client = make_checkout(None)
    for each in (team, other):
        assert client.stoat("login", gateway.url, "--token", each.owner.token).returncode == 0
    return client


def test_a_checkout_uses_the_team_that_registered_its_repository(api, team, other, make_checkout, gateway):
    web = make_checkout(None, remote=f"https://{WEB}")
    team.owner.call("save_plan", yaml=plan_text("id: a, kind: task", slug="first"))

    api.stoat("record", "In the first")
    api.call("record_memory", title="In the other", body="So.", kind="todo", workdir=str(web.folder))
    web.write({"note.md": "# Imported from beside\n"})
    api.stoat("import", web.folder / "note.md")
    gateway.mode = "down"
    api.stoat("record", "Queued for the first")
    gateway.mode = "up"
    assert api.stoat("queue", "--send", cwd=web.folder).returncode == 0

    assert recorded(team.owner)[1:] == ["In the first", "Queued for the first"]
    assert recorded(other.owner)[1:] == ["In the other", "Imported from beside"]
    briefing = api.stoat("hook", "session-start", stdin="{}").stdout
    assert ("Known to the first" in briefing, "Known to the other" in briefing) == (True, False)
    status = json.loads(api.stoat("status", "--json").stdout)
    assert (status["team"], status["other_teams"]) == (team.slug, [other.slug])
    assert "a: would start" in api.stoat("run-plan", "first", "--dry-run").stdout
    assert "several teams" in api.stoat("run-plan", "first", "--dry-run", "--checkout", web.folder).stderr


def test_where_the_team_is_not_certain_nothing_is_sent_until_one_is_chosen(
    api, team, other, gateway, make_checkout
):
    private = make_checkout(None, remote="https://github.com/me/private")
    assert "None of your teams" in api.stoat("record", "Mine", cwd=private.folder).stderr
    assert "private" not in gateway.sent

    other.owner.call("register_repository", repository=API)
    refusal = api.stoat("record", "Whose?").stderr
    assert all(part in refusal for part in (team.slug, other.slug, "git config stoat.team"))
    api.git("config", "stoat.team", team.slug)
    api.stoat("record", "By setting")
    api.stoat("record", "By variable", STOAT_TEAM=other.slug)
    assert "names the team" in api.stoat("record", "By token", STOAT_TOKEN=other.owner.token).stderr

    assert (recorded(team.owner)[1:], recorded(other.owner)[1:]) == (["By setting"], ["By variable"])


def test_a_login_replaces_its_own_teams_and_logging_out_hands_no_checkout_to_the_other(
    api, team, other, gateway
):
    api.stoat("login", gateway.url, "--token", team.teammate.token)
    stored = json.loads((api.home / "logins.json").read_text())["logins"]
    assert [login["token"] for login in stored] == [other.owner.token, team.teammate.token]
    api.stoat("recall")

    assert "Name the team" in api.stoat("logout").stderr
    api.stoat("logout", team.slug)

    assert f"has belonged to the team {team.slug}" in api.stoat("record", "Mine").stderr
    assert recorded(other.owner)[1:] == []


def test_the_logins_and_the_queue_of_version_0_1_still_open(make_checkout, owner, outsider):
    client = make_checkout(None)
    memory = {"title": "Old", "body": "So.", "kind": "todo", "repository": API, "idempotency_key": "k"}
    entry = {
        "id": "0a",
        "queued_at": "2026-12-01T00:00:00+00:00",
        "url": owner.url,
        "team": None,
        "session": None,
    }
    entry |= {
        "login": Login(owner.url, owner.token).key,
        "arguments": memory,
        "refusal": None,
        "announced": False,
    }
    (client.home / "queue").mkdir()
    (client.home / "queue/0a.json").write_text(json.dumps(entry))
    (client.home / "logins.json").write_text(
        json.dumps({"current": owner.url, "tokens": {owner.url: owner.token}})
    )

    assert [found["title"] for found in client.call("recall")["results"]] == ["Old"]
    client.stoat("login", owner.url, "--token", outsider.token)
    client.stoat("record", "New")

    assert (recorded(owner), recorded(outsider)) == (["Old", "New"], [])


def test_a_renamed_team_is_chosen_by_either_name_and_keeps_one_login_and_its_queue(api, team, other, gateway):
    old, new = team.slug, f"{team.slug}-labs"
    gateway.mode = "down"
    api.stoat("record", "Queued before")
    gateway.mode = "up"
    rename_team(team.operator, new)

    assert api.stoat("login", gateway.url, "--token", team.teammate.token).returncode == 0
    api.git("config", "stoat.team", old)
    api.stoat("record", "By the old name")
    rename_team(other.operator, f"{other.slug}-labs")
    api.stoat("record", "By a name that is news", STOAT_TEAM=f"{other.slug}-labs")

    assert recorded(team.owner)[1:] == ["Queued before", "By the old name"]
    assert recorded(other.owner)[1:] == ["By a name that is news"]
    assert json.loads(api.stoat("status", "--json").stdout)["other_teams"] == [f"{other.slug}-labs"]
