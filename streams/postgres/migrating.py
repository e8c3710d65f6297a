"""Changing the schema under row-level security.

With no team set, a policy hides every row: a data migration would update nothing, and a new foreign key
would be checked against nothing. So the policies are lifted for the owner, inside one transaction whose
locks keep every other session out until they are back.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.apps import apps
from django.db import OperationalError, connection, transaction
from psycopg.errors import LockNotAvailable

from streams.postgres.connection import FIND_PGVECTOR

# By app rather than by model, since an older schema has tables that no model describes any more.
_OWN_TABLES = """
SELECT oid::regclass::text, relrowsecurity, relforcerowsecurity FROM pg_class
WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
  AND (relname ^@ ANY(%s) OR relname IN ('django_session', 'django_content_type'))
ORDER BY 1
"""


@contextmanager
def changing_schema() -> Iterator[None]:
    """All or nothing, and one process at a time. Call `lift_isolation` before each step that reads rows."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_xact_lock(0, 0), {FIND_PGVECTOR}")  # no team has the id 0
        yield
        _force_isolation(True)


def lift_isolation() -> None:
    while not _try_to_lock_everything():
        time.sleep(0.5)
    _force_isolation(False)


def own_tables() -> list[str]:
    return [table for table, _, _ in _describe_tables()]


def _describe_tables() -> list[tuple[str, bool, bool]]:
    with connection.cursor() as cursor:
        cursor.execute(_OWN_TABLES, [[f"{app.label}_" for app in apps.get_app_configs()]])
        return list(cursor.fetchall())


def _try_to_lock_everything() -> bool:
    """Times out before Postgres's deadlock check, which would abort a request or the migration."""
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL lock_timeout = '200ms'")
            for table in own_tables():
                cursor.execute(f"LOCK TABLE {table}")
            cursor.execute("SET LOCAL lock_timeout = DEFAULT")
    except OperationalError as error:
        if not isinstance(error.__cause__, LockNotAvailable):
            raise
        return False
    return True


def _force_isolation(wanted: bool) -> None:
    connection.check_constraints()  # a table with deferred checks outstanding cannot be altered
    with connection.cursor() as cursor:
        for table, isolated, forced in _describe_tables():
            if isolated and forced != wanted:
                cursor.execute(f"ALTER TABLE {table} {'' if wanted else 'NO'} FORCE ROW LEVEL SECURITY")
