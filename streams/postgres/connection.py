"""Raw statements on Django's connection to Postgres, which may lead through a pooler such as PgBouncer."""

from collections.abc import Mapping
from typing import Any

import psycopg
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper

# Lasts one transaction, and finds pgvector in whichever schema the administrator installed it.
FIND_PGVECTOR = """set_config('search_path', concat_ws(', ', current_setting('search_path'), (
    SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector'
)), true)"""


def execute(statement: str, parameters: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    """Returns the rows, if there are any. Django's own cursors speak only text and are never prepared."""
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        cursor.execute(statement, parameters, binary=True)
        return [] if cursor.rownumber is None else cursor.fetchall()


def is_direct(opened: psycopg.Connection[Any]) -> bool:
    """False behind a pooler, which announces a made-up process id. No state outlives a transaction there."""
    return opened.execute("SELECT pg_backend_pid()").fetchone() == (opened.info.backend_pid,)


def prepare_if_direct(connection: BaseDatabaseWrapper, **kwargs: Any) -> None:
    """Lets psycopg prepare the statements that `execute` repeats. Django turns that off by default."""
    if is_direct(connection.connection):
        connection.connection.prepare_threshold = 1
