"""Postgres as a provider runs it: no superuser, extensions in their own schema, and a pooler in front."""

import io
import os
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
from django.core.management import CommandError, call_command

from memories.search import hnsw
from stoat_server.hosting.services.programs import install_programs
from streams import sql
from streams.log.replay import rebuild
from tests.support.databases import using_database
from tests.support.pgbouncer import pgbouncer
from tests.support.services import CACHE
from tests.support.teams import API, ScratchTeam

RECIPE = Path(__file__).parents[3] / "docker" / "create-database.sql"


class Provider:
    """Gives its customer an administrator who may make roles and databases, and installs extensions."""

    def __init__(self, services):
        self.postgres, self.name = services.postgres, f"hosted_{uuid.uuid4().hex}"
        self.administrator = f"admin_{self.name}"
        self.as_superuser(
            f"CREATE ROLE {self.administrator} LOGIN CREATEROLE CREATEDB PASSWORD 'made-up'", "postgres"
        )

    def url(self, role, database=None):
        address = self.postgres.url.partition("@")[2].partition("/")[0]
        return f"postgresql://{role}:made-up@{address}/{database or self.name}"

    def as_superuser(self, statement, database=None):
        with psycopg.connect(
            self.postgres.url_of(database or self.name, "postgres"), autocommit=True
        ) as root:
            root.execute(statement)

    def set_up(self):
        """The documented recipe under another name, but for the extension, which the provider installs."""
        recipe = RECIPE.read_text().replace("stoat", self.name).replace("CREATE EXTENSION vector;", "")
        psql = [
            install_programs(CACHE) / "psql",
            "--set=ON_ERROR_STOP=1",
            self.url(self.administrator, "postgres"),
        ]
        environment = {**os.environ, "STOAT_DATABASE_PASSWORD": "made-up"}
        subprocess.run(psql, input=recipe, env=environment, text=True, check=True)
        self.as_superuser("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
        return self.url(self.name)


def test_stoat_runs_behind_a_pooler_with_pgvector_in_another_schema_and_no_superuser(
    services, http, monkeypatch, tmp_path
):
    provider = Provider(services)
    monkeypatch.setattr(hnsw, "SCAN_LIMIT", 3)

    with pgbouncer(provider.set_up()) as url, using_database(url):
        grant = f"GRANT USAGE ON SCHEMA extensions TO {provider.name};"
        with pytest.raises(CommandError, match=grant):
            call_command("migrate")
        provider.as_superuser(grant)
        call_command("migrate", verbosity=0)
        team = ScratchTeam(http)
        agents = [team.owner, team.teammate]
        for number in range(12):
            team.owner.record(f"Queue {number} drains slowly", repository=API)
        team.owner.record("Rotate the TLS certificate", body="Run certbot renew.", slug="tls", repository=API)
        team.work()

        def best(number):
            answer = agents[number % 2].call("recall", query="ssl cert is outdated", repository=API)
            return answer["semantic"], answer["results"][0]["slug"]

        with ThreadPoolExecutor(4) as callers:
            assert set(callers.map(best, range(40))) == {(True, "tls")}
        assert http.get("/readyz").json() == {"ready": True, "database": True, "redis": True}
        assert sql.run("SELECT count(*) FROM pg_indexes WHERE starts_with(indexname, 'graph_')") == [(1,)]
        assert rebuild(team.id) > 13
        call_command("backup", str(tmp_path / "backup.zip"), stdout=io.StringIO())
        call_command("removeteam", team.slug, "--yes", stdout=io.StringIO())
        call_command("restore", str(tmp_path / "backup.zip"), stdout=io.StringIO())
        assert best(0) == (True, "tls")

        left_in_sessions = """
            SELECT current_setting('search_path'), coalesce(current_setting('stoat.team', true), ''),
                (SELECT count(*) FROM pg_prepared_statements),
                (SELECT string_agg(name, ' ') FROM pg_settings
                 WHERE source = 'session' AND setting <> reset_val)
        """
        assert {sql.run(left_in_sessions)[0] for _ in range(8)} == {('"$user", public', "", 0, None)}


def test_a_role_that_may_create_no_table_is_told_what_to_ask_for(services):
    provider = Provider(services)
    url = provider.set_up()
    provider.as_superuser(
        f"GRANT USAGE ON SCHEMA extensions TO PUBLIC; ALTER DATABASE {provider.name} OWNER TO postgres"
    )

    with using_database(url):
        advice = f"CREATE SCHEMA AUTHORIZATION {provider.name};"
        with pytest.raises(CommandError, match=advice):
            call_command("migrate")
        provider.as_superuser(advice)
        call_command("migrate", verbosity=0)
        assert sql.run("SELECT count(*) FROM streams_tenant") == [(0,)]
