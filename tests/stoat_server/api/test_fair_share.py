import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from memories import presentation
from streams.concurrency import fair_share
from streams.operations.registry import OPERATIONS
from streams.tenancy import writing
from tests.stoat_server.test_access import by_mcp, by_name
from tests.support.waiting import wait_until

_WAITING = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted AND classid = %s"


@pytest.mark.parametrize("way", [by_name, by_mcp])
def test_a_team_whose_writes_are_held_up_leaves_threads_for_the_others(
    services, team, outsider, settings, way
):
    agents = [team.agent() for _ in range(3 * settings.REQUEST_THREADS)]
    for agent in agents:
        agent.call("list_repositories")

    def record(agent):
        memory = {"title": agent.name, "body": "Held", "kind": "todo", "scope": "global"}
        return way(agent, OPERATIONS["record_memory"], memory)[0]

    with ThreadPoolExecutor(len(agents)) as pool, psycopg.connect(services.database_url) as observer:
        with writing(team.id, alone=True):  # as a rebuild does
            statuses = pool.map(record, agents)
            wait_until(
                lambda: observer.execute(_WAITING, [team.id]).rowcount >= settings.REQUEST_THREADS // 2
            )

            assert record(outsider) == 200
            assert observer.execute(_WAITING, [team.id]).rowcount == settings.REQUEST_THREADS // 2

        assert set(statuses) == {200}


@pytest.mark.parametrize("way", ["rest", "mcp", "page"])
def test_a_requests_cpu_time_is_charged_to_its_team_on_every_way_in(team, owner, sign_in, monkeypatch, way):
    login = {"Cookie": f"stoat_login={sign_in().cookies['stoat_login'].value}"}
    slug, detail = owner.record(), presentation.detail

    def costly_detail(*arguments, **options):
        until = time.thread_time() + 0.1
        while time.thread_time() < until:
            pass
        return detail(*arguments, **options)

    def charge(caller, cpu_seconds, elapsed):
        charges[caller.team] += cpu_seconds

    charges = Counter()
    monkeypatch.setattr(fair_share.scheduler, "charge", charge)
    monkeypatch.setattr(presentation, "detail", costly_detail)
    if way == "page":
        status = team.http.get(f"/t/{team.slug}/memories/{slug}/", headers=login).status_code
    else:
        status, _ = (by_mcp if way == "mcp" else by_name)(owner, OPERATIONS["get_memory"], {"slug": slug})

    assert status == 200
    assert charges[fair_share.usage_of(team.id)] >= 0.1
