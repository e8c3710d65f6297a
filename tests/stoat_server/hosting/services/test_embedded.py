import subprocess
import sys
from contextlib import contextmanager

import psutil
import psycopg
import pytest
import redis

from stoat_server.hosting.services.postgres import Postgres
from stoat_server.hosting.services.process import LOOPBACK, Child, ServiceError
from stoat_server.hosting.services.programs import install_programs
from tests.support.services import CACHE, scratch_services
from tests.support.waiting import wait_until, wait_until_gone


@pytest.fixture(scope="module")
def embedded():
    with scratch_services() as services:
        yield services


@contextmanager
def running_postgres(data):
    postgres = Postgres(install_programs(CACHE), data, durable=False)
    try:
        postgres.start()
        with psycopg.connect(postgres.url, autocommit=True) as connection:
            yield connection
    finally:
        postgres.process.stop()


def test_the_serving_role_cannot_bypass_row_level_security(embedded):
    with psycopg.connect(embedded.database_url) as connection:
        rights = "SELECT rolsuper, rolbypassrls, rolcreaterole FROM pg_roles WHERE rolname = current_user"
        assert connection.execute(rights).fetchone() == (False, False, False)


def test_a_new_database_has_vectors_and_unicode(embedded):
    with psycopg.connect(embedded.new_database()) as connection:
        row = connection.execute("SELECT '[3,4]'::vector <-> '[0,0]', lower('ÉCOLE'), length('用户')")
        assert row.fetchone() == (5, "école", 2)


def test_both_services_need_their_password(embedded):
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(embedded.database_url, password="guess")
    port = redis.connection.parse_url(embedded.redis_url)["port"]
    with pytest.raises(redis.AuthenticationError):
        redis.Redis(LOOPBACK, port).ping()


def test_both_services_listen_on_loopback_only_and_never_as_root(embedded):
    for service in (embedded.postgres, embedded.redis):
        process = psutil.Process(service.process.pid)
        assert process.uids().effective != 0
    with psycopg.connect(embedded.superuser_url) as connection:
        assert connection.execute("SHOW listen_addresses").fetchone() == (LOOPBACK,)
    assert redis.Redis.from_url(embedded.redis_url).config_get("bind") == {"bind": LOOPBACK}


def test_data_survives_a_restart_and_a_move_in_a_private_folder_with_an_awkward_name(tmp_path):
    tmp_path.chmod(0o700)
    data = tmp_path / 'José\'s "data" $HOME' / ("long" * 40)
    with running_postgres(data) as connection:
        connection.execute("CREATE TABLE kept AS SELECT 7 AS number")
    with running_postgres(data.rename(tmp_path / "moved")) as connection:
        assert connection.execute("SELECT number FROM kept").fetchone() == (7,)


def test_a_program_that_fails_to_start_is_reported_with_its_log(tmp_path):
    child = Child("Broken", ["sh", "-c", "echo no space left"], tmp_path / "log", is_ready=lambda: False)
    with pytest.raises(ServiceError, match=r"(?s)Broken stopped while starting.*no space left"):
        child.start()


def test_children_and_their_children_end_when_the_parent_is_killed():
    script = (
        "import time; from stoat_server.hosting.services.process import Child\n"
        "child = Child('Nest', ['sh', '-c', 'sleep 600 & sleep 600']); child.start(); time.sleep(600)"
    )
    with psutil.Popen([sys.executable, "-c", script], stdin=subprocess.DEVNULL) as parent:
        try:
            wait_until(lambda: [c.name() for c in parent.children(recursive=True)].count("sleep") == 2)
            descendants = parent.children(recursive=True)
        finally:
            parent.kill()
    wait_until_gone(descendants)
