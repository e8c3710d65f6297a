import socket

from plans.tasks import mail_decisions
from streams.models import Bookmark
from streams.tenancy import reading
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
    plan.answer("b", "yes", role="owner")
    team.work()
    [mail] = inbox
    assert mail["Subject"].endswith("2 decisions are waiting")
    assert [f"Ship {key}?" in mail.get_content() for key in "abc"] == [True, False, True]


def test_a_mail_that_could_not_be_sent_is_sent_after_a_rest(team, owner, inbox, settings):
    WorkedPlan(team, owner, GO)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        port, settings.EMAIL_PORT = settings.EMAIL_PORT, not_listening.getsockname()[1]
        team.work()
    settings.EMAIL_PORT = port
    team.work()
    assert inbox == []
    with reading(team.id):
        Bookmark.objects.update(resting_until=None)
    team.work()
    assert len(inbox) == 1


def test_without_a_mail_server_there_is_nothing_to_do(team, owner):
    WorkedPlan(team, owner, GO)
    with reading(team.id):
        assert not mail_decisions.is_pending()
