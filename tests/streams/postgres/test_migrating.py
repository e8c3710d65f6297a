import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from streams.refusals import Unavailable
from streams.tenancy import in_team
from tests.support.databases import using_database
from tests.support.teams import ScratchTeam

DATA_MIGRATION = """
from django.db import migrations

def shout(apps, schema_editor):
    for memory in apps.get_model("memories", "Memory").objects.all():
        memory.title = memory.title.upper()
        memory.save()
    {ending}

class Migration(migrations.Migration):
    dependencies = [("memories", "0001_initial")]
    operations = [migrations.RunPython(shout, migrations.RunPython.noop)]
"""


@pytest.fixture(scope="module")
def two_teams(services, http):
    with using_database(services.migrated_database()):
        agents = [ScratchTeam(http).owner for _ in range(2)]
        yield [(agent, agent.record("quiet")) for agent in agents]


def add_shouting_migration(tmp_path, monkeypatch, settings, name, ending=""):
    (tmp_path / name).mkdir()
    (tmp_path / name / "__init__.py").touch()
    (tmp_path / name / "0001_shout.py").write_text(DATA_MIGRATION.format(ending=ending))
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"stoat_server": name}


def titles(two_teams):
    return [agent.get(slug)["title"] for agent, slug in two_teams]


def rows_seen_with_no_team():
    with connection.cursor() as cursor:
        cursor.execute("SELECT FROM memories_memory")
        return cursor.rowcount


def test_a_failed_migration_changes_nothing(two_teams, tmp_path, monkeypatch, settings):
    before = titles(two_teams)
    add_shouting_migration(tmp_path, monkeypatch, settings, "failing", "1 / 0")

    with pytest.raises(ZeroDivisionError):
        call_command("migrate", verbosity=0)

    assert titles(two_teams) == before
    assert rows_seen_with_no_team() == 0


def test_a_data_migration_reaches_every_team_and_an_older_version_then_refuses_to_run(
    two_teams, tmp_path, monkeypatch, settings
):
    add_shouting_migration(tmp_path, monkeypatch, settings, "shouting")

    call_command("migrate", verbosity=0)

    assert titles(two_teams) == ["QUIET", "QUIET"]
    assert rows_seen_with_no_team() == 0
    settings.MIGRATION_MODULES = {}
    with pytest.raises(CommandError, match="A later version of Stoat"):
        call_command("rebuild")


def test_a_database_without_tables_or_without_pgvector_is_named(services):
    url = services.new_database()
    with using_database(url):
        with pytest.raises(CommandError, match="Run `stoat-server migrate`"):
            call_command("web")
        with psycopg.connect(services.postgres.url_of(url.rpartition("/")[2], "postgres")) as superuser:
            superuser.execute("DROP EXTENSION vector")
        with pytest.raises(CommandError, match="CREATE EXTENSION vector"):
            call_command("migrate")


def test_a_role_that_bypasses_row_level_security_enters_no_team(services):
    with using_database(services.superuser_url), pytest.raises(Unavailable, match="bypasses"), in_team(1):
        pass
