"""Memories recorded while the server is unreachable."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from stoat_client import outbox
from stoat_client.connection import Server
from stoat_client.logins import Login

MEMORY = {"title": "Restore needs a clean cache", "body": "Pass --no-http-cache.", "kind": "gotcha"}


@pytest.fixture
def checkout(make_checkout, owner, gateway):
    client = make_checkout(owner, {"app.py": "def run():\n    return 1\n"})
    client.environment["STOAT_URL"] = gateway.url
    return client


def recorded(agent):
    return [event["data"]["title"] for event in agent.events(type=["MemoryRecorded"])]


def queue_of(checkout):
    return json.loads(checkout.stoat("queue", "--json").stdout)["queued"]


def test_a_memory_is_reported_as_queued_and_the_next_call_delivers_it(checkout, gateway, owner):
    gateway.mode = "down"
    result = checkout.call("record_memory", **MEMORY)
    assert result["queued"]
    assert "not saved" in result["detail"]
    assert "slug" not in result
    assert recorded(owner) == []

    gateway.mode = "up"
    assert checkout.call("recall", query="restore cache")["results"][0]["repository"] == "github.com/acme/api"
    assert recorded(owner) == [MEMORY["title"]]
    assert queue_of(checkout) == []


def test_recall_says_that_nothing_was_searched(checkout, gateway):
    gateway.mode = "down"
    done = checkout.stoat("recall", "restore")
    assert done.returncode == 1
    assert "unreachable" in done.stderr
    assert "Nothing was searched" in done.stderr


def test_a_write_whose_answer_was_lost_is_not_stored_again_even_after_a_revision(checkout, gateway, owner):
    gateway.mode = "loses answers"
    assert "Queued" in checkout.stoat("record", MEMORY["title"]).stdout
    owner.call("revise_memory", slug="restore-needs-a-clean-cache", expected_version=1, body="Reworded.")

    gateway.mode = "up"
    assert checkout.stoat("queue", "--send").stdout == "Nothing is queued.\n"
    assert recorded(owner) == [MEMORY["title"]]


def test_several_processes_delivering_at_once_store_each_memory_once_and_in_order(
    gateway, owner, tmp_path, monkeypatch
):
    monkeypatch.setenv("STOAT_HOME", str(tmp_path))
    server, titles = Server(Login(gateway.url, owner.token)), [f"Fact {number}" for number in range(5)]
    gateway.mode = "down"
    for title in titles:
        outbox.record_or_queue(
            server,
            {**MEMORY, "title": title, "scope": "global"},
            lambda sent: server.call("record_memory", sent),
        )

    gateway.mode = "up"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(outbox.deliver, [server] * 4))
    assert recorded(owner) == titles
    assert outbox.queued() == []


def test_it_goes_to_no_other_team_or_server_but_follows_a_new_token_of_its_own_team(
    checkout, gateway, team, owner, outsider
):
    checkout.stoat("login", gateway.url)
    gateway.mode = "down"
    checkout.call("record_memory", **MEMORY)
    gateway.mode = "up"

    checkout.stoat("recall", "cache", STOAT_TOKEN=outsider.token)
    checkout.stoat("recall", "cache", STOAT_URL=owner.url)
    assert recorded(outsider) == recorded(owner) == []
    assert queue_of(checkout)[0]["team"] == team.slug

    checkout.stoat("logout")
    outsider.record(repository="github.com/acme/api")
    assert (
        "login is gone: 1"
        in checkout.stoat("hook", "session-start", stdin="{}", STOAT_TOKEN=outsider.token).stdout
    )

    checkout.stoat("recall", "cache", STOAT_TOKEN=team.agent("owner").token)
    assert recorded(owner) == [MEMORY["title"]]


def test_a_refused_memory_is_announced_once_and_kept_until_it_is_dropped(checkout, gateway, owner):
    gateway.mode = "down"
    queue_id = checkout.call("record_memory", **{**MEMORY, "kind": "xyz"})["queue_id"]
    checkout.call("record_memory", **{**MEMORY, "title": "The one behind it"})
    gateway.mode = "up"

    assert "kind:" in checkout.call("recall", query="cache")["tell_the_user"]
    assert "tell_the_user" not in checkout.call("recall", query="cache")
    assert recorded(owner) == ["The one behind it"]
    listing = checkout.stoat("queue").stdout
    assert "refused: kind:" in listing
    assert MEMORY["body"] in listing
    assert checkout.stoat("queue", "--drop", queue_id).stdout == "Nothing is queued.\n"


def test_a_secret_is_refused_and_never_reaches_the_queue(checkout, gateway, owner):
    gateway.mode = "down"
    done = checkout.stoat("record", "The CI token", "--body", f"Use {owner.token}")
    assert "body: line 1 holds what looks like a Stoat token" in done.stderr
    assert not any(owner.token in path.read_text() for path in checkout.home.rglob("*.json"))


def test_one_that_cannot_be_delivered_is_reported_and_holds_up_neither_recall_nor_the_rest(
    checkout, gateway, owner
):
    gateway.mode = "down"
    checkout.call("record_memory", **MEMORY)
    checkout.call("record_memory", title="The one behind it", body="Text", kind="todo")
    gateway.mode, gateway.blocks = "up", "--no-http-cache"  # as a firewall might

    assert f'keeps trying: "{MEMORY["title"]}"' in checkout.call("recall")["tell_the_user"]
    again = checkout.call("recall")
    assert [memory["title"] for memory in again["results"]] == ["The one behind it"]
    assert "tell_the_user" not in again
    assert "unreachable" in queue_of(checkout)[0]["failure"]

    gateway.blocks = None
    assert len(checkout.call("recall")["results"]) == 2


def test_a_file_that_was_cut_short_is_reported_and_what_is_left_is_shown(checkout, gateway):
    gateway.mode = "down"
    queue_id = checkout.call("record_memory", **MEMORY)["queue_id"]
    [path] = (checkout.home / "queue").iterdir()
    path.write_text(path.read_text().partition("--no-http")[0])
    gateway.mode = "up"

    assert "Stoat lost 1 of the memories" in checkout.call("recall")["tell_the_user"]
    assert "tell_the_user" not in checkout.call("recall")
    assert MEMORY["title"] in checkout.stoat("queue").stdout
    assert checkout.stoat("queue", "--drop", queue_id).stdout == "Nothing is queued.\n"


def test_one_with_no_place_is_refused_and_never_queued(checkout, gateway, tmp_path):
    gateway.mode = "down"
    assert "say where this belongs" in checkout.stoat("record", "Mine", cwd=tmp_path).stderr
    assert queue_of(checkout) == []
