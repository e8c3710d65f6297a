from contextlib import ExitStack

import psycopg
import pytest
from django.db import DataError, connection

from streams import sql
from streams.postgres import base
from tests.support.databases import using_database
from tests.support.waiting import wait_until


def backend():
    """Takes a connection from the pool, as a request does, and names its Postgres process."""
    try:
        [(pid,)] = sql.run("SELECT pg_backend_pid()")
        return pid
    finally:
        connection.close()


@pytest.fixture
def pooled(services):
    """The processes behind a full pool, all of whose connections were in use a moment ago."""
    with using_database(services.database_url):
        backend()
        with ExitStack() as taken:
            held = [taken.enter_context(connection.pool.connection()) for _ in range(8)]
        for _ in held:
            backend()
        yield [each.info.backend_pid for each in held]


@pytest.mark.parametrize("lay_idle", [False, True])
def test_no_request_fails_on_connections_that_postgres_has_ended(services, pooled, monkeypatch, lay_idle):
    monkeypatch.setattr(base, "_TRUSTED_SECONDS", 0 if lay_idle else 600)
    if lay_idle:  # as when the network lost them
        monkeypatch.setattr(base, "_has_spoken", lambda connection: False)
    with psycopg.connect(services.database_url, autocommit=True) as other:
        other.execute("SELECT pg_terminate_backend(pid) FROM unnest(%s::int[]) AS pid", [pooled])
        wait_until(
            lambda: not other.execute("SELECT FROM pg_stat_activity WHERE pid = ANY(%s)", [pooled]).rowcount
        )

    assert not {backend() for _ in pooled} & {*pooled}


def test_a_kept_statement_takes_values_of_another_size_and_outlives_a_failure(services):
    divide = "SELECT 10::bigint / %(by)s"

    assert [sql.run(divide, by=by) for by in (2, 2**40, None)] == [[(5,)], [(0,)], [(None,)]]
    with pytest.raises(DataError):
        sql.run(divide, by=0)
    assert sql.run(divide, by=5) == [(2,)]
