"""Rebuilds and redactions in the worker. A row lock, held from outside, stops one halfway."""

import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from stoat_server.administration.maintenance import MAX_ATTEMPTS, request_rebuild
from stoat_server.tasks import run_maintenance
from streams.jobs import team_tasks
from tests.support.waiting import wait_until

_BLOCKED = "SELECT pid FROM pg_locks WHERE NOT granted AND %s = ANY(pg_blocking_pids(pid))"


def work(team):
    try:
        return run_maintenance(team.id)
    finally:
        connection.close()


@contextmanager
def stopped_before_its_end(services, team):
    """Runs the team's next job up to its indexing. Gives a function that cuts off its worker."""
    with ThreadPoolExecutor(1) as worker, psycopg.connect(services.superuser_url) as holder:
        holder.execute("SELECT pg_advisory_xact_lock(hashtextextended('search index', %s))", [team.id])
        running = worker.submit(work, team)
        wait_until(lambda: holder.execute(_BLOCKED, [holder.info.backend_pid]).rowcount)
        [(pid,)] = holder.execute(_BLOCKED, [holder.info.backend_pid])
        yield lambda: holder.execute("SELECT pg_terminate_backend(%s, 5000)", [pid])
    running.result()


def test_during_a_rebuild_the_team_recalls_and_nothing_waits_for_it(
    services, team, admin, owner, outsider, make_checkout, sign_in, settings
):
    checkout = make_checkout(owner, {"app.txt": "One\n"})
    checkout.call("record_memory", title="Lines of the app", body="One", kind="gotcha", anchors=["app.txt"])
    person = sign_in("admin")
    job = request_rebuild(team.operator)
    assert request_rebuild(team.operator).id == job.id

    with stopped_before_its_end(services, team):
        for _ in range(settings.REQUEST_THREADS + 1):
            memory = {"title": "New", "body": "New", "kind": "todo", "scope": "global"}
            refused = owner.request("POST", "/api/v1/call/record_memory", json=memory)
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        checkout.commit({"app.txt": "Two\n"})
        assert checkout.call("recall", query="lines of the app")["results"][0]["trust"] == "stale"
        for task in team_tasks():  # each returns, so that the worker's threads serve other teams
            task(team.id)
        assert outsider.record()
        shown = admin.call("GET", f"jobs/{job.id}/")
        assert (shown["state"], shown["progress"]["stage"]) == ("running", "indexing")
        assert "Indexing" in person.get(f"/t/{team.slug}/settings/jobs/").text

    assert admin.call("GET", f"jobs/{job.id}/")["result"]["replayed_events"] > 0
    assert owner.record()


def test_a_redaction_whose_worker_dies_changes_nothing_until_another_does_it(services, team, admin, owner):
    slug = owner.record("The key is zq81kfm2x")
    admin.call("POST", "redactions/", slug=slug, reason="Leak", wait=0)

    with stopped_before_its_end(services, team) as cut_off:
        cut_off()
    assert owner.get(slug)["title"] == "The key is zq81kfm2x"
    team.work()

    assert owner.refusal("get_memory", slug=slug)["status"] == 404
    assert [job["state"] for job in admin.call("GET", "jobs/")["jobs"]] == ["done"]


def test_a_job_that_keeps_losing_its_worker_is_given_up(services, team, admin, owner):
    owner.record()
    request_rebuild(team.operator)

    for _ in range(MAX_ATTEMPTS):
        with stopped_before_its_end(services, team) as cut_off:
            cut_off()
    team.work()

    assert "interrupted 5 times" in admin.call("GET", "jobs/")["jobs"][0]["error"]


def test_the_command_names_a_rebuild_that_failed(services, team, owner):
    slug = owner.record()
    with psycopg.connect(services.superuser_url, autocommit=True) as superuser:
        superuser.execute(
            f"ALTER TABLE streams_subject ADD CONSTRAINT broken CHECK (team_id <> {team.id}) NOT VALID"
        )
        try:
            with pytest.raises(CommandError, match="It failed with IntegrityError"):
                call_command("rebuild", team.slug, stdout=io.StringIO())
        finally:
            superuser.execute("ALTER TABLE streams_subject DROP CONSTRAINT broken")

    assert owner.get(slug)
