"""Django's backend, with a check on pooled connections that costs a busy process no round trip."""

import select
import time
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
from django.db.backends.postgresql import base
from psycopg_pool import ConnectionPool

# A connection that the network dropped shows no sign of it, so one that lay idle this long is tried out.
_TRUSTED_SECONDS = 2

_last_taken: WeakKeyDictionary[psycopg.Connection[Any], float] = WeakKeyDictionary()


class DatabaseWrapper(base.DatabaseWrapper):
    pool: ConnectionPool | None

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        if self.pool and not _works(connection):
            self.pool.putconn(connection)
            self.pool.drain()  # whatever ended this one has most likely ended the others
            connection = super().get_new_connection(conn_params)
        _last_taken[connection] = time.monotonic()
        return connection


def _works(connection: psycopg.Connection[Any]) -> bool:
    is_recent = time.monotonic() - _last_taken.get(connection, 0) < _TRUSTED_SECONDS
    if not is_recent or _has_spoken(connection):
        try:
            connection.execute("")
        except psycopg.Error:
            connection.close()
    return not connection.closed


def _has_spoken(connection: psycopg.Connection[Any]) -> bool:
    """Postgres sends an idle connection nothing but its reason for hanging up."""
    socket = select.poll()
    socket.register(connection, select.POLLIN)
    return bool(socket.poll(0))
