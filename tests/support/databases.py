"""Pointing the test process, and the server in it, at another database for a while."""

from contextlib import contextmanager

import environ
from django.conf import settings
from django.db import connection


def use_database(url):
    connection.close()
    connection.close_pool()
    settings.DATABASE_URL = url
    settings.DATABASES["default"].update(
        environ.Env.db_url_config(url, engine="streams.postgres") if url else {}
    )


@contextmanager
def using_database(url):
    shared = settings.DATABASE_URL
    use_database(url)
    try:
        yield
    finally:
        use_database(shared)
