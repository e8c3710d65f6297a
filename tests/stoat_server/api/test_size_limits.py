"""Lists are bounded in bytes, and so is what one token can make the server hold."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from urllib.parse import urlsplit
from uuid import UUID

import pytest
from pydantic_core import to_json
from websockets.exceptions import InvalidStatus

from memories.events import MemoryArchived
from streams import log
from streams.concurrency import fair_share
from streams.log import feed, wakeups
from streams.log.feed import MAX_PAGE_BYTES
from streams.tenancy import writing
from tests.support.sockets import events_socket
from tests.support.waiting import wait_until

LARGE = 32_000


@pytest.fixture
def large_events(team, owner):
    """Forty, by the owner's session `big`."""
    slug = owner.record()
    stream = UUID(owner.events()[0]["stream"])
    author = replace(team.operator, actor=owner.in_session("big").principal.actor)
    with writing(team.id):
        for number in range(40):
            log.append(
                author, stream, MemoryArchived(reason=f"{number} ".ljust(LARGE, "x")), subjects=[stream]
            )
    return slug


def numbers(texts):
    return [int(text.split()[0]) for text in texts]


@pytest.mark.parametrize(
    ("operation", "options"), [("events", {"limit": 1000}), ("await_memories", {"timeout": 0})]
)
def test_pages_of_large_events_are_short_and_miss_none(owner, large_events, operation, options):
    reasons, cursor = [], 0
    while True:
        response = owner.request("POST", f"/api/v1/call/{operation}", json={"after": cursor, **options})
        assert len(response.content) < MAX_PAGE_BYTES + 2 * LARGE
        events, cursor = response.json()["events"], response.json()["cursor"]
        if not events:
            break
        reasons += [event["data"]["reason"] for event in events if event["type"] == "MemoryArchived"]

    assert numbers(reasons) == list(range(40))


def test_a_journal_of_large_entries_holds_the_latest_and_says_so(owner, large_events):
    journal = owner.call("get_journal", session="big")

    shown = numbers(entry["text"] for entry in journal["entries"])
    assert 0 < len(shown) <= MAX_PAGE_BYTES // LARGE + 1
    assert (shown, journal["truncated"]) == (list(range(40 - len(shown), 40)), True)


def test_plans_are_listed_in_pages(owner, monkeypatch):
    for slug in "abc":
        owner.call("save_plan", yaml=f"plan: {slug}\ntitle: Ship\nnodes: [{{id: build, kind: task}}]")
    monkeypatch.setattr(feed, "MAX_PAGE_BYTES", len(to_json(owner.call("list_plans")["plans"][0])) + 20)

    first = owner.call("list_plans")
    last = owner.call("list_plans", offset=first["next_offset"])

    assert [[card["plan"] for card in page["plans"]] for page in (first, last)] == [["c", "b"], ["a"]]
    assert "next_offset" not in last


def test_sockets_and_long_polls_count_against_a_tokens_connections(team, owner, teammate, settings):
    settings.CONNECTION_LIMIT = 2
    wait_until(lambda: not wakeups.parked_count())
    with events_socket(owner), ThreadPoolExecutor() as pool:
        polling = pool.submit(owner.call, "await_memories", timeout=50)
        wait_until(lambda: wakeups.parked_count() == 2)

        respelt = owner.request("GET", "/api/v1/status", headers={"Authorization": f"bearer  {owner.token}"})
        assert (respelt.status_code, respelt.headers["Retry-After"]) == (429, "1")
        with pytest.raises(InvalidStatus, match="429"), events_socket(owner):
            pass
        teammate.record()
        assert polling.result()["events"]
        assert owner.call("status")


def test_a_token_that_reads_no_answers_is_refused_until_it_hangs_up(
    owner, teammate, large_events, monkeypatch
):
    monkeypatch.setattr(fair_share, "MAX_BUFFERED_BYTES", MAX_PAGE_BYTES)
    address = urlsplit(owner.url)
    request = (
        f"GET /api/v1/events?limit=1000 HTTP/1.1\r\nHost: {address.netloc}\r\n"
        f"Authorization: Bearer {owner.token}\r\n\r\n"
    )

    def status():
        return owner.request("GET", "/api/v1/status").status_code

    with ExitStack() as connections:
        unread = connections.enter_context(socket.create_connection((address.hostname, address.port)))
        unread.sendall(request.encode() * 45)  # more than the network holds

        wait_until(lambda: status() == 429)
        assert teammate.call("status")
    wait_until(lambda: status() == 200)
