"""Pointing the test process, and the server in it, at another database for a while."""

from contextlib import contextmanager, suppress

import environ
import psycopg
from django.conf import settings
from django.db import connection

from memories.usage.counting import save_counts

END_OTHER_CONNECTIONS = """
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()
"""


def use_database(url):
    """The server's threads find their connections ended, and open new ones."""
    previous = settings.DATABASE_URL
    connection.close()
    settings.DATABASE_URL = url
    settings.DATABASES["default"].update(environ.Env.db_url_config(url) if url else {})
    if previous:
        with suppress(psycopg.OperationalError), psycopg.connect(previous, autocommit=True) as left:
            left.execute(END_OTHER_CONNECTIONS)


@contextmanager
def using_database(url):
    shared = settings.DATABASE_URL
    use_database(url)
    try:
        yield
    finally:
        save_counts()  # or they would go to a team with the same id in the next database
        use_database(shared)
