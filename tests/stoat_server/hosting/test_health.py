from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from streams.operations.registry import OPERATIONS
from tests.stoat_server.test_access import by_mcp, by_name
from tests.support.freezing import frozen
from tests.support.sockets import events_socket, next_event
from tests.support.waiting import wait_until


def test_a_frozen_postgres_gives_a_503_on_every_way_in_and_the_process_stays_alive(services, owner, http):
    status, browser = (
        OPERATIONS["list_plans"],
        {"Accept": "text/html", "Cookie": "stoat_login=someonesignedin"},
    )
    owner.call("status")

    with ThreadPoolExecutor(20) as pool, frozen(services.postgres.process):
        calls = [pool.submit(way, owner, status, {}) for way in [by_name] * 12 + [by_mcp]]
        page = pool.submit(http.get, "/", headers=browser)

        assert {call.result()[0] for call in calls} == {503}
        assert (page.result().status_code, page.result().headers["Content-Type"][:9]) == (503, "text/html")
        assert http.get("/healthz").status_code == 200
        assert http.get("/readyz").json() == {"ready": False, "database": False, "redis": True}

    wait_until(lambda: http.get("/readyz").is_success)
    assert owner.call("status")


@pytest.mark.parametrize(
    "setting", ["temp_file_limit = 0", "default_transaction_read_only = on"], ids=["no space", "read-only"]
)
def test_a_database_that_can_be_read_but_not_written_is_not_ready(services, owner, http, setting):
    owner.call("status")  # a token's first use is written down
    with psycopg.connect(services.superuser_url, autocommit=True) as superuser:
        superuser.execute(f"ALTER SYSTEM SET {setting}")
        superuser.execute("SELECT pg_reload_conf()")
        try:
            wait_until(lambda: http.get("/readyz").status_code == 503)
            assert owner.call("status")
        finally:
            superuser.execute("ALTER SYSTEM RESET ALL")
            superuser.execute("SELECT pg_reload_conf()")

    wait_until(lambda: http.get("/readyz").is_success)


def test_writes_are_stored_and_heard_while_redis_is_frozen(services, owner, http):
    with frozen(services.redis.process), events_socket(owner) as socket:
        slug = owner.record()

        assert next_event(socket)["data"]["slug"] == slug

    wait_until(lambda: http.get("/readyz").json()["redis"])
