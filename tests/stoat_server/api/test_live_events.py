from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import UUID

import pytest
from django.utils import timezone
from websockets.exceptions import ConnectionClosed, InvalidStatus

from accounts.actions.teams import remove_member
from accounts.actions.tokens import revoke_token
from memories.events import MemoryArchived
from stoat_server.api.socket import EventsConsumer
from streams import log
from streams.log import feed, wakeups, writer
from streams.tenancy import writing
from tests.support.sockets import events_socket, next_event
from tests.support.teams import API, WEB
from tests.support.waiting import wait_until


def titles(events):
    return [event["data"]["title"] for event in events]


def when_parked(count=1):
    wait_until(lambda: wakeups.parked_count() == count, f"{count} parked")


@pytest.fixture(autouse=True)
def nobody_is_parked(server_url):
    when_parked(0)


@pytest.fixture
def background():
    with ThreadPoolExecutor(40) as pool:
        yield pool.submit


def test_the_feed_pages_by_cursor_and_an_empty_page_means_caught_up(team, owner, monkeypatch):
    monkeypatch.setattr(feed, "PAGE_SIZE", 2)
    limited = team.agent(repositories=[WEB])
    for number, repository in enumerate([WEB, API, API, API, API, API, WEB, WEB, API]):
        owner.record(f"Note {number}", repository=repository)

    pages, cursor = [], 0
    for _ in range(3):
        page = limited.request("GET", "/api/v1/events", params={"after": cursor, "limit": 2}).json()
        pages, cursor = [*pages, titles(page["events"])], page["cursor"]

    assert pages == [["Note 0", "Note 6"], ["Note 7"], []]
    assert cursor == log.head(team.id)


def test_the_feed_filters_by_repository_and_type_and_keeps_what_is_the_whole_teams(owner):
    for title, repository in (("Api", API), ("Web", WEB), ("All", None)):
        owner.call("archive_memory", slug=owner.record(title, repository=repository))

    assert titles(owner.events(repository="acme/web", type="MemoryRecorded")) == ["Web", "All"]
    assert owner.refusal("events", type="MemoryRecord")["field"] == "type.0"


def test_a_socket_sends_the_backlog_then_live_events_exactly_as_the_feed_does(owner, teammate):
    owner.record("Before")

    with events_socket(teammate, after=0) as socket:
        received = [next_event(socket)]
        owner.record("After")
        received.append(next_event(socket))

    assert titles(received) == ["Before", "After"]
    assert received == teammate.events()


def test_a_socket_with_no_cursor_starts_now_and_obeys_its_filters(owner):
    owner.record("Before", repository=WEB)

    with events_socket(owner, repository=WEB, type="MemoryRecorded") as socket:
        owner.record("Elsewhere", repository=API)
        owner.call("archive_memory", slug="before")
        owner.record("Wanted", repository=WEB)

        assert titles([next_event(socket)]) == ["Wanted"]


def test_a_subscriber_that_reconnects_gets_every_event_once_though_every_wake_up_is_lost(owner, monkeypatch):
    monkeypatch.setattr(writer, "announce", lambda team_id, position: None)
    received = [{"position": 0}]

    for batch in ("a", "b"):
        owner.record(f"{batch} while away")
        with events_socket(owner, after=received[-1]["position"]) as socket:
            received.append(next_event(socket))
            owner.record(f"{batch} while connected")
            received.append(next_event(socket))

    assert received[1:] == owner.events()


def test_a_wake_up_alone_delivers_an_event(owner, monkeypatch):
    class NoHeads:
        objects = wakeups.LogHead.objects.none()

    monkeypatch.setattr(wakeups, "LogHead", NoHeads)
    owner.record("Before")

    with events_socket(owner, after=0) as socket:
        next_event(socket)
        owner.record("After")

        assert titles([next_event(socket)]) == ["After"]


@pytest.mark.parametrize("ending", ["revoked", "removed", "expired"])
def test_a_socket_closes_when_its_token_ends(team, ending):
    agent = team.agent(expires_at=timezone.now() + timedelta(seconds=3) if ending == "expired" else None)

    with events_socket(agent) as socket:
        if ending == "revoked":
            revoke_token(team.operator, agent.name)
        if ending == "removed":
            remove_member(team.operator, agent.email)
        if ending != "expired":
            team.owner.record("Not for them")

        with pytest.raises(ConnectionClosed) as closed:
            next_event(socket)

    assert closed.value.rcvd.code == 4401


def test_a_reader_that_stalls_is_sent_no_more_than_the_network_holds(team, owner, monkeypatch):
    stream = UUID(owner.get(owner.record(), include_history=True)["history"][0]["stream"])
    with writing(team.id):
        for _ in range(600):
            log.append(team.operator, stream, MemoryArchived(reason="x" * 100_000), subjects=[stream])
    sent, send = Counter(), EventsConsumer.send

    async def counting(consumer, text):
        await send(consumer, text)
        sent[consumer] += 1

    monkeypatch.setattr(EventsConsumer, "send", counting)
    with events_socket(owner, after=0), events_socket(owner, after=0) as reading:
        for _ in range(601):
            next_event(reading)

        assert min(sent.values()) < 400
        assert len(sent) == 2


def test_a_socket_whose_sender_fails_is_closed_and_others_go_on(owner, teammate, monkeypatch):
    send = EventsConsumer.send

    async def failing(consumer, text):
        if b"after" in consumer.scope["query_string"]:
            raise ValueError
        await send(consumer, text)

    monkeypatch.setattr(EventsConsumer, "send", failing)
    with events_socket(owner, after=0) as broken, events_socket(teammate) as sound:
        owner.record("Heard")

        with pytest.raises(ConnectionClosed) as closed:
            next_event(broken)
        assert closed.value.rcvd.code == 4500
        assert titles([next_event(sound)]) == ["Heard"]


def test_a_socket_refuses_a_page_on_another_origin(owner):
    with events_socket(owner, origin=owner.url):
        when_parked()

    with pytest.raises(InvalidStatus, match="403"), events_socket(owner, origin="http://127.0.0.1:1"):
        pass


def test_a_refused_socket_is_told_why(owner):
    with pytest.raises(InvalidStatus) as refused, events_socket(owner, after=-1):
        pass

    assert refused.value.response.status_code == 422
    assert b'"field":"after"' in refused.value.response.body


def test_await_memories_starts_now_and_wakes_for_its_repository(owner, teammate, background):
    owner.record("Before", repository=API)
    waiting = background(teammate.call, "await_memories", repository=API, timeout=50)
    when_parked()

    owner.record("Elsewhere", repository=WEB)
    owner.record("Here", body="long " * 1000, repository=API)

    [event] = waiting.result()["events"]
    assert event["data"]["title"] == "Here"
    assert len(event["data"]["body"]) <= 400
    assert teammate.call("await_memories", after=waiting.result()["cursor"], timeout=0.05)["events"] == []


def test_a_wait_that_runs_out_returns_a_cursor_past_what_did_not_concern_it(team, owner, background):
    owner.record("Before", repository=API)
    waiting = background(owner.call, "await_memories", repository=API, timeout=2)
    when_parked()

    owner.record("Elsewhere", repository=WEB)

    assert waiting.result() == {"events": [], "cursor": log.head(team.id)}


def test_more_callers_can_park_than_there_are_threads_or_connections(owner, background):
    cursor = owner.call("status")["position"]
    waiting = [background(owner.call, "events", after=cursor, wait=50) for _ in range(40)]
    when_parked(40)

    owner.record("Wakes all")

    assert [titles(one.result()["events"]) for one in waiting] == [["Wakes all"]] * 40


def test_a_parked_call_is_refused_when_its_token_is_revoked(team, background):
    agent = team.agent()
    waiting = background(agent.refusal, "await_memories", timeout=50)
    when_parked()

    revoke_token(team.operator, agent.name)

    assert waiting.result()["status"] == 401
