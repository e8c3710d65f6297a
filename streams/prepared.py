"""Running one statement at the least cost.

Building a query with the ORM and planning it cost several times what running it does. Django's cursors also
speak only text, which is slow for vectors and packed bytes.
"""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from pgvector import HalfVector
from pgvector.psycopg.halfvec import HalfVectorBinaryDumper
from psycopg import Connection, Cursor


class PreparingConnection(Connection[Any]):
    @cached_property
    def kept_cursor(self) -> Callable[[str], tuple[Cursor[Any], bytes]]:
        """A cursor that is given the very same query again keeps the adapters that it chose for it."""
        return lru_cache(self.prepared_max)(self._cursor_for)

    def _cursor_for(self, statement: str) -> tuple[Cursor[Any], bytes]:
        cursor = Cursor(self)
        cursor.adapters.register_dumper(HalfVector, HalfVectorBinaryDumper)
        return cursor, statement.encode()


def execute(statement: str, parameters: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    """Its rows, if it has any. Postgres keeps the plan for as long as the connection lasts."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.connection is None:
        connection.ensure_connection()
    if connection.queries_logged:  # so that whatever counts queries counts these too
        connection.queries_log.append({"sql": statement, "time": "0"})
    with connection.wrap_database_errors:
        cursor, encoded = connection.connection.kept_cursor(statement)
        cursor.execute(encoded, parameters, binary=True, prepare=True)
        rows = [] if cursor.rownumber is None else cursor.fetchall()
        cursor.pgresult.clear()
        return rows
