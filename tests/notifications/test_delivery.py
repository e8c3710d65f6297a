import logging
import socket
import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from django.utils.http import http_date

from notifications import actions, sending
from tests.support.chat import CREDENTIAL, PATHS, FakeChat, destinations
from tests.support.plans import WorkedPlan
from tests.support.waiting import wait_until

GO = "id: go, kind: decision, question: 'Ship it?'"


@pytest.fixture
def hold(chat):
    """Keeps Slack from answering until the event is set."""
    released = threading.Event()
    chat.before_reply = lambda post: post.service == "slack" and released.wait()
    yield released
    released.set()


def wait_of(destination):
    return round((destination.due_at - destination.failed_at).total_seconds())


def test_what_follows_a_message_is_gathered_into_the_next(chat, team, owner, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    chat.add(team)
    sent = []
    for slug in "abc":
        WorkedPlan(team, owner, GO, slug=slug)
        sent += chat.work(team)
    time_machine.shift(11)
    sent += chat.work(team)
    assert [post.text.count("Ship it?") for post in sent] == [1, 2]


def test_a_failure_is_retried_ever_later_under_the_same_id_and_then_sent_once(chat, team, owner, pass_time):
    chat.add(team, "webhook")
    WorkedPlan(team, owner, GO)
    chat.fail("webhook", 503, f"Cannot POST {PATHS['webhook']}".encode())
    waits = []
    for _ in range(3):
        chat.work(team), chat.work(team)
        [failing] = destinations(team)
        waits.append(wait_of(failing))
        pass_time(seconds=waits[-1])
    assert (waits, failing.status, failing.error) == ([30, 60, 120], "failing", "It answered HTTP 503.")
    chat.errors.clear()
    assert len(chat.deliver(team)) == 1
    assert (len(chat.requests), len({post.headers["webhook-id"] for post in chat.requests})) == (4, 1)
    assert destinations(team)[0].status == "working"


def test_retry_after_is_honoured_and_old_news_is_given_up(chat, team, owner, pass_time):
    for service in ("discord", "slack", "teams"):
        chat.add(team, service)
    chat.fail("discord", 429, b'{"retry_after": 1336.57, "global": false}', {"Retry-After": "1337"})
    chat.fail("slack", 429, b"rate_limited", {"Retry-After": "9" * 30})
    tomorrow = timezone.now() + timedelta(hours=10)
    chat.fail("teams", 503, headers={"Retry-After": http_date(tomorrow.timestamp())})
    WorkedPlan(team, owner, GO)
    chat.work(team)
    discord, slack, teams = destinations(team)
    assert (wait_of(discord), wait_of(slack)) == (1337, 24 * 3600)
    assert abs(teams.due_at - tomorrow) < timedelta(minutes=1)
    chat.errors.clear()
    pass_time(days=4)
    assert chat.work(team) == []


@pytest.mark.parametrize(
    ("service", "status", "body", "error"),
    [
        ("slack", 410, b"channel_is_archived", "It answered HTTP 410: channel_is_archived."),
        ("discord", 404, b'{"message": "Unknown Webhook", "code": 10015}', "It answered HTTP 404."),
    ],
)
def test_a_webhook_that_is_gone_is_left_alone_until_a_test_arrives(
    chat, team, owner, pass_time, service, status, body, error
):
    destination = chat.add(team, service)
    chat.fail(service, status, body)
    WorkedPlan(team, owner, GO)
    chat.work(team)
    pass_time(hours=2)
    chat.work(team)
    [stopped] = destinations(team)
    assert (stopped.status, stopped.error, len(chat.requests)) == ("stopped", error, 1)
    chat.errors.clear()
    actions.request_test(team.operator, destination.id)
    test, backlog = chat.deliver(team)
    assert ("This is a test" in test.text, "Ship it?" in backlog.text) == (True, True)


def test_redirects_and_hosts_taken_off_the_list_are_not_called_and_no_error_holds_the_address(
    chat, team, owner, make_service, settings, caplog
):
    caplog.set_level(logging.DEBUG, "stoat_server")
    elsewhere, unlisted = make_service(FakeChat), make_service(FakeChat)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        settings.WEBHOOK_HOSTS = [chat.url, elsewhere.url, closed, unlisted.url]
        chat.add(team, name="1"), chat.add(team, name="2", url=closed + PATHS["slack"])
        unlisted.add(team, name="3"), chat.add(team, "teams", name="4")
        settings.WEBHOOK_HOSTS = settings.WEBHOOK_HOSTS[:-1]
        chat.fail("slack", 307, headers={"Location": elsewhere.url + PATHS["slack"]})
        chat.fail("teams", 500, b"x" * 100, {"Content-Length": str(2**40)})  # which is never read
        WorkedPlan(team, owner, GO)
        chat.work(team)
    errors = [destination.error for destination in destinations(team)]
    assert errors[0] == "It answered with a redirect (HTTP 307), which Stoat does not follow."
    assert errors[1] == "It could not be reached."
    assert errors[2].startswith("Nothing was sent: this host is not in STOAT_WEBHOOK_HOSTS")
    assert errors[3] == "It answered HTTP 500."
    assert elsewhere.requests == unlisted.requests == []
    assert CREDENTIAL not in caplog.text + "".join(errors)


def test_a_slow_destination_has_one_sender_and_holds_no_worker_transaction_or_other_destination(
    chat, team, owner, hold
):
    slow = chat.add(team)
    chat.add(team, "discord")
    WorkedPlan(team, owner, GO)
    team.work()
    wait_until(lambda: len(chat.requests) == 2 and destinations(team)[0].status == "working")
    actions.request_test(team.operator, slow.id)  # which needs the row's lock
    team.work()
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE relation = 'notifications_destination'::regclass")
        assert cursor.fetchone() == (0,)
    assert len(chat.requests) == 2
    hold.set()
    wait_until(lambda: not destinations(team)[1].leased_until)
    chat.deliver(team)
    assert ["Ship it?" in post.text for post in chat.messages if post.service == "slack"] == [True, False]


def test_a_destination_that_does_not_answer_is_given_up_on_in_time(chat, team, owner, hold, monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 0.2)
    actions.request_test(team.operator, chat.add(team).id)
    chat.work(team)
    assert destinations(team)[0].error == "It did not answer within 0.2 seconds."


def test_the_answer_of_a_replaced_address_does_not_stop_the_new_one(chat, team, owner, hold):
    destination = chat.add(team)
    WorkedPlan(team, owner, GO)
    chat.fail("slack", 404, b"no_service")
    team.work()
    actions.change_destination(team.operator, destination.id, url=f"{chat.url}/services/T0/B0/new")
    hold.set()
    wait_until(lambda: not destinations(team)[0].leased_until)
    chat.errors.clear()
    assert [post.path for post in chat.work(team)] == ["/services/T0/B0/new"]


def test_a_message_whose_sender_is_lost_is_sent_again_when_its_lease_ends(chat, team, owner, hold, pass_time):
    chat.add(team)
    WorkedPlan(team, owner, GO)
    team.work()
    wait_until(lambda: chat.requests)
    chat.before_reply = lambda post: None
    pass_time(minutes=3)
    assert len(chat.work(team)) == 1
