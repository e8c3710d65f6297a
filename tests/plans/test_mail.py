import socket
import threading

from django.db import connection
from psycopg.pq import TransactionStatus

from plans.tasks import mail_decisions
from streams.tenancy import in_team
from tests.support.plans import WorkedPlan

GO = "id: go, kind: decision, question: 'Ship it?'"


def test_those_who_can_answer_get_one_mail_when_a_decision_begins_to_wait(team, owner, inbox, server_url):
    team.member("member"), team.member("viewer")
    plan = WorkedPlan(team, owner, "id: build, kind: task", f"{GO}, needs: [build]")
    team.work()
    assert inbox == []
    plan.complete("build")
    team.work()
    owner.record()
    team.work()
    assert sorted(mail["To"] for mail in inbox) == [team.email("member"), team.email("owner")]
    assert inbox[0]["Subject"] == f"[{team.slug}] A decision is waiting: Ship it?"
    assert f"{server_url}/t/{team.slug}/inbox/" in inbox[0].get_content()


def test_decisions_that_wait_together_share_a_mail_and_answered_ones_are_left_out(team, owner, inbox):
    plan = WorkedPlan(team, owner, *(f"id: {key}, kind: decision, question: 'Ship {key}?'" for key in "abc"))
    plan.answer("b", "yes", role="owner", proceeds=True)
    team.work()
    [mail] = inbox
    assert mail["Subject"].endswith("2 decisions are waiting")
    assert [f"Ship {key}?" in mail.get_content() for key in "abc"] == [True, False, True]


def test_a_mail_that_could_not_be_sent_is_sent_after_a_rest(team, owner, inbox, settings, pass_time):
    WorkedPlan(team, owner, GO)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        port, settings.EMAIL_PORT = settings.EMAIL_PORT, not_listening.getsockname()[1]
        team.work()
    settings.EMAIL_PORT = port
    team.work()
    assert inbox == []
    pass_time(minutes=6)
    team.work()
    assert len(inbox) == 1


def test_only_those_whom_the_mail_missed_are_mailed_again(team, owner, inbox, pass_time):
    team.member("member")
    WorkedPlan(team, owner, GO)
    inbox.refused = [team.email("member")]
    team.work()
    inbox.refused = []
    for _ in "12":
        pass_time(minutes=6)
        team.work()
    assert [mail["To"] for mail in inbox] == [team.email("owner"), team.email("member")]


def test_no_transaction_waits_on_the_mail_server_for_postgres_to_end_it(team, owner, inbox):
    team.member("member")
    WorkedPlan(team, owner, GO)
    postgres, statuses = connection.connection, []
    inbox.before_reply = lambda: statuses.append(postgres.info.transaction_status)
    team.work()
    assert statuses == [TransactionStatus.IDLE] * 2


def test_a_mail_server_that_is_too_slow_to_confirm_gets_each_mail_once(
    team, owner, inbox, settings, pass_time
):
    team.member("member")
    WorkedPlan(team, owner, GO)
    given_up = threading.Event()
    settings.EMAIL_TIMEOUT, inbox.before_reply = 1, given_up.wait
    team.work()
    given_up.set()
    pass_time(minutes=6)
    team.work()
    assert sorted(mail["To"] for mail in inbox) == [team.email("member"), team.email("owner")]


def test_without_a_mail_server_there_is_nothing_to_do(team, owner):
    WorkedPlan(team, owner, GO)
    with in_team(team.id):
        assert not mail_decisions.is_pending()
