"""The database, and the real ASGI application on a thread of the test process."""

import os
import socket
import threading

import pytest
import uvicorn
from django.conf import settings
from django.core.management import call_command
from django.db import close_old_connections, connection

from stoat_server.hosting.services.postgres import DATABASE
from tests.support.databases import use_database, using_database
from tests.support.services import MIGRATED_TEMPLATE, scratch_services
from tests.support.waiting import wait_until


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    close_old_connections()  # as before a request: an earlier test may have ended this thread's connection


@pytest.fixture(scope="session")
def services(django_db_blocker):
    """Started on first use, so that the client's own tests do not wait for it."""
    with scratch_services() as started, django_db_blocker.unblock():
        os.environ.update(STOAT_DATABASE_URL=started.database_url, STOAT_REDIS_URL=started.redis_url)
        use_database(started.database_url)
        settings.REDIS_URL = settings.CELERY_BROKER_URL = started.redis_url
        call_command("migrate", verbosity=0)
        connection.close()
        started.copy_database(DATABASE, MIGRATED_TEMPLATE)
        yield started
        connection.close()


@pytest.fixture
def own_database(services):
    """For a test whose code visits every team. List it before `team`."""
    with using_database(services.migrated_database()):
        yield


@pytest.fixture(scope="session")
def server_url(services):
    from stoat_server.asgi import application

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        settings.PUBLIC_URL = os.environ["STOAT_PUBLIC_URL"] = url
        config = uvicorn.Config(
            application, log_config=None, timeout_graceful_shutdown=1, timeout_keep_alive=600
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: server.started, "the web server")
        yield url
        server.should_exit = True
        thread.join()
