"""Errors inside one team's jobs, raised by Postgres on the writes that only jobs make."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psycopg

# The sequence counts the errors, since it alone is not rolled back with them.
_INSTALL = """
CREATE SCHEMA faults;
CREATE TABLE faults.failing (team_id integer);
CREATE SEQUENCE faults.raised;
CREATE FUNCTION faults.raise_if_failing() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    IF NEW.team_id IN (SELECT team_id FROM faults.failing) THEN
        RAISE 'Injected error %', nextval('faults.raised');
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER fault BEFORE INSERT ON memories_section
    FOR EACH ROW EXECUTE FUNCTION faults.raise_if_failing();
CREATE TRIGGER fault BEFORE UPDATE ON memories_verdict
    FOR EACH ROW WHEN (NOT NEW.pending) EXECUTE FUNCTION faults.raise_if_failing();
CREATE TRIGGER fault BEFORE INSERT OR UPDATE ON streams_bookmark
    FOR EACH ROW EXECUTE FUNCTION faults.raise_if_failing();
"""
_RAISED = "SELECT coalesce(pg_sequence_last_value('faults.raised'), 0)"


def install(superuser_url: str) -> None:
    with psycopg.connect(superuser_url, autocommit=True) as superuser:
        superuser.execute(_INSTALL)


@contextmanager
def failing_jobs(superuser_url: str, team_id: int) -> Iterator[Callable[[], bool]]:
    """Fails the team's embedding, anchor checks and log readers. Gives a test of whether any has failed."""
    with psycopg.connect(superuser_url, autocommit=True) as superuser:
        before = superuser.execute(_RAISED).fetchone()
        superuser.execute("INSERT INTO faults.failing VALUES (%s)", [team_id])
        try:
            yield lambda: superuser.execute(_RAISED).fetchone() != before
        finally:
            superuser.execute("DELETE FROM faults.failing")
