import pytest
from celery import current_app
from django.db import connection

from memories import tasks
from streams.jobs import team_task, team_tasks
from streams.tasks import sweep
from streams.tenancy import current, in_team
from tests.support.waiting import wait_until


def do_nothing(team_id):
    return False


@pytest.fixture
def declare():
    """Declares a task for the length of a test, and lists the teams that it is sent for."""
    names = []

    def declare_task(name, is_pending):
        task, sent = team_task(name, is_pending=is_pending)(do_nothing), []
        task.apply_async = lambda arguments, **options: sent.extend(arguments)
        names.append(name)
        return sent

    yield declare_task
    for name in names:
        current_app.tasks.unregister(name)


def test_every_task_is_named_for_the_app_whose_tasks_module_declares_it():
    assert "memories.embed_memories" in [task.name for task in team_tasks()]
    for task in team_tasks():
        assert task.__module__ == f"{task.name.split('.')[0]}.tasks"


def test_an_error_in_one_teams_or_one_tasks_check_does_not_stop_the_sweep(
    own_database, team, make_team, declare, caplog
):
    other = make_team()

    def fails_in_the_first_team():
        if current().team_id == team.id:
            connection.cursor().execute("SELECT 1 / 0")
        return current().team_id == other.id

    failing = declare("tests.a_failing", fails_in_the_first_team)
    sound = declare("tests.b_sound", lambda: current().team_id in (team.id, other.id))

    sweep.apply(throw=True)

    wait_until(lambda: sorted(sound) == [team.id, other.id])
    assert failing == [other.id]
    assert f"could not check tests.a_failing for team {team.id}" in caplog.text


def test_a_message_that_cannot_be_sent_is_logged(team, monkeypatch, caplog):
    def refuse(*arguments, **options):
        raise TypeError

    monkeypatch.setattr(tasks.find_duplicates, "apply_async", refuse)

    with in_team(team.id):
        tasks.find_duplicates.enqueue(team.id)

    record = wait_until(
        lambda: next((each for each in caplog.records if "find_duplicates" in each.message), None)
    )
    assert (record.name, record.exc_info[0]) == ("streams.jobs", TypeError)
