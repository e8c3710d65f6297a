from unittest.mock import Mock

from streams import jobs
from streams.tenancy import reading
from tests.support.waiting import wait_until


def test_a_message_that_cannot_be_sent_is_logged(team, monkeypatch, caplog):
    monkeypatch.setattr(jobs, "current_app", Mock(send_task=Mock(side_effect=TypeError)))

    with reading(team.id):
        jobs.JOBS["find_duplicates"].request(team.id)

    record = wait_until(
        lambda: next((each for each in caplog.records if "find_duplicates" in each.message), None)
    )
    assert (record.name, record.exc_info[0]) == ("streams.jobs", TypeError)
