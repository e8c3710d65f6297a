"""A plan made for the average scope reads a large one's rows to answer for a small one."""

import pytest
from django.core.management import call_command

from memories.search.places import searched_places
from memories.search.ranking import search
from streams import sql
from streams.tenancy import in_team
from tests.support.databases import using_database
from tests.support.teams import API, WEB, ScratchTeam

pytestmark = pytest.mark.usefixtures("model")

COPIES = 5000
# Copies of the large scope's one memory, made in SQL because recording so many would take a minute.
MULTIPLY = [
    """CREATE TEMPORARY TABLE copies ON COMMIT DROP AS
       SELECT gen_random_uuid() AS id, 1000 + copy AS number FROM generate_series(1, {copies}) AS copy""",
    """INSERT INTO memories_entry (team_id, memory_id, number, block, place, wording, kind, length, terms,
           model, changed_at)
       SELECT team_id, id, copies.number, block, place, wording, kind, length, terms, model, changed_at
       FROM copies, memories_entry WHERE memories_entry.number = 1""",
    """INSERT INTO memories_section (team_id, memory_id, ordinal, place, wording, model, vector, detail)
       SELECT team_id, id, ordinal, place, wording, model, vector, detail FROM copies, memories_section
       WHERE memory_id = (SELECT memory_id FROM memories_entry WHERE number = 1)""",
    "ANALYZE memories_entry, memories_section",
]
ROWS_READ = """
SELECT sum(pg_stat_get_xact_tuples_returned(oid))::integer FROM pg_class
WHERE oid IN ('memories_entry'::regclass, 'memories_section'::regclass) OR oid IN (
    SELECT indexrelid FROM pg_index
    WHERE indrelid IN ('memories_entry'::regclass, 'memories_section'::regclass)
)
"""


def rows_read(team, repository):
    with in_team(team.id):
        [(before,)] = sql.run(ROWS_READ)
        assert search(
            team.operator, "expired certificate", searched_places(team.operator, repository, None), limit=5
        ).hits
        [(after,)] = sql.run(ROWS_READ)
        return after - before


def test_a_search_in_a_small_scope_does_not_read_the_large_scope_beside_it(services, http):
    with using_database(services.new_database()):
        call_command("migrate", verbosity=0)
        team = ScratchTeam(http)
        team.owner.record("The certificate expired on the web servers", repository=WEB)
        for number in range(5):
            team.owner.record(f"Certificate {number} expired", repository=API)
        team.work()
        with in_team(team.id):
            for statement in MULTIPLY:
                sql.run(statement.format(copies=COPIES))

        # Postgres thinks of a generic plan once a prepared statement has run five times.
        assert min(rows_read(team, WEB) for _ in range(8)) >= COPIES
        assert max(rows_read(team, API) for _ in range(8)) < COPIES / 20
