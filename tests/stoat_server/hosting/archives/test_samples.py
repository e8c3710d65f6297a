"""Data that each format version stored must open whole under today's code."""

import io
import zipfile
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from accounts.encryption import decrypt
from accounts.models import Team
from memories.models import Memory
from memories.search.ranking import search_widely
from memories.tasks import reindex_outdated
from plans.models import Credential
from streams.log.replay import rebuild
from streams.models import Event
from streams.operations.registry import find_operation
from streams.tenancy import in_team
from streams.tenancy.principal import Principal
from tests.streams.postgres.test_migrating import add_shouting_migration
from tests.support.databases import using_database
from tests.support.teams import snapshots_of

SAMPLES = sorted(Path(__file__).with_name("samples").glob("*.zip"))


def rows_in(sample, table):
    return len(zipfile.ZipFile(sample).read(f"tables/{table}.tsv").splitlines()) - 1


def restore(sample):
    call_command("restore", str(sample), stdout=io.StringIO())
    return {team.slug: Principal.server(team.pk) for team in Team.objects.all()}


def call(principal, operation, **arguments):
    return find_operation(operation).call(principal, arguments)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_a_sample_opens_whole_and_replays_to_the_same_state(services, sample):
    with using_database(services.new_database()):
        teams = restore(sample)

        events = memories = searched = 0
        for team in teams.values():
            with in_team(team.team_id):
                events, memories = events + Event.objects.count(), memories + Memory.objects.count()
            assert not reindex_outdated(team.team_id)  # as the worker does after an upgrade, in one batch
            with in_team(team.team_id):
                archived = Memory.objects.filter(archived=True, redacted=False)
                for memory in archived:
                    assert (
                        search_widely(team, memory.title, limit=1, archived=True).hits[0].memory_id
                        == memory.id
                    )
                    searched += 1
            stored = snapshots_of(team.team_id)
            rebuild(team.team_id)
            assert snapshots_of(team.team_id) == stored
            assert call(team, "events", limit=1000).events
        assert searched
        assert (events, memories) == (rows_in(sample, "streams_event"), rows_in(sample, "memories_memory"))
        found = call(teams["shop"], "recall", query="invoice numbers", everywhere=True)
        assert found.results[0].slug == "invoice-numbers"
        assert (
            call(teams["shop"], "recall", query="next_number", everywhere=True).results[0].slug
            == "invoice-numbers"
        )
        assert call(teams["shop"], "list_plans").plans
        assert call(teams["other"], "get_memory", slug="kept").body == "Tabs\tand 用户\n\\."
        with in_team(teams["other"].team_id):
            assert decrypt(Credential.objects.get(service="github").encrypted) == "made-up-github-token"
            [tombstone] = Memory.objects.filter(redacted=True)
            assert tombstone.slug.startswith("redacted-")


def test_a_backup_from_before_a_migration_is_migrated_as_it_is_restored(
    services, tmp_path, monkeypatch, settings
):
    add_shouting_migration(tmp_path, monkeypatch, settings, "after_the_backup")
    with using_database(services.new_database()):
        teams = restore(SAMPLES[0])

        assert call(teams["other"], "get_memory", slug="kept").title == "TO BE KEPT"


def test_every_migration_can_be_undone_and_runs_in_a_transaction(services):
    """A restore takes the empty tables back to the backup's schema, inside its one transaction."""
    for migration in MigrationLoader(connection).graph.nodes.values():
        assert migration.atomic, migration
        assert all(operation.reversible for operation in migration.operations), migration
