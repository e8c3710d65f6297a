import psycopg
import pytest
from django.db import DataError

from streams import sql
from tests.support.databases import END_OTHER_CONNECTIONS
from tests.support.teams import API


def test_no_request_fails_on_connections_that_postgres_has_ended(services, owner):
    slug = owner.record(repository=API)

    for _ in range(3):
        with psycopg.connect(services.database_url, autocommit=True) as other:
            own = sql.run("SELECT pg_backend_pid()")[0]
            assert other.execute(f"{END_OTHER_CONNECTIONS} AND pid <> %s", own).rowcount

        assert [owner.get(slug)["slug"] for _ in range(8)] == [slug] * 8


def test_a_repeated_statement_is_prepared_takes_values_of_another_size_and_outlives_a_failure(services):
    divide = "SELECT 10::bigint / %(by)s"

    assert [sql.run(divide, by=by) for by in (2, 2, 2**40, None)] == [[(5,)], [(5,)], [(0,)], [(None,)]]
    assert ("SELECT 10::bigint / $1",) in sql.run("SELECT statement FROM pg_prepared_statements")
    with pytest.raises(DataError):
        sql.run(divide, by=0)
    assert sql.run(divide, by=5) == [(2,)]
