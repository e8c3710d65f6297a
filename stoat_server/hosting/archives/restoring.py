"""Loading an archive into an empty server, in one transaction: all of it or nothing."""

import shutil
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import psycopg
from django.core.management import call_command
from django.db import DataError, IntegrityError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import F
from psycopg import sql
from pydantic import ValidationError

from accounts.encryption import add_data_key
from accounts.models import Team
from stoat_server.hosting.archives.manifest import FORMAT, MANIFEST, Manifest, member_name
from stoat_server.hosting.up.starter import is_untouched_starter
from streams.models import LogHead
from streams.postgres.migrating import changing_schema, lift_isolation, own_tables
from streams.refusals import Conflict, Invalid

_CORRUPT_ARCHIVE_ERRORS = (
    BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValidationError,
    psycopg.Error,
    DataError,
    IntegrityError,
)
_SERIAL_COLUMNS = """
SELECT pg_get_serial_sequence(owner, attname), owner, quote_ident(attname)
FROM pg_attribute, CAST(attrelid::regclass AS text) AS owner
WHERE attidentity <> '' AND attrelid = ANY(%s::regclass[])
"""


def restore(path: Path) -> Manifest:
    try:
        with ZipFile(path) as file:
            manifest = Manifest.model_validate_json(file.read(MANIFEST))
            _require_known(manifest)
            with changing_schema():
                _replace_everything(file, manifest)
    except OSError as error:
        raise Invalid(f"Could not read {path}: {error.strerror}.") from error
    except _CORRUPT_ARCHIVE_ERRORS as error:
        raise Invalid(f"{path} is not a whole Stoat backup, so nothing was restored: {error}") from error
    return manifest


def _require_known(manifest: Manifest) -> None:
    known = MigrationExecutor(connection).loader.graph.nodes
    if manifest.format > FORMAT or any(migration not in known for migration in manifest.migrations):
        raise Conflict(
            f"Stoat {manifest.stoat_version} made this backup, in a form that this version does not know. "
            "Restore it with that version or a later one."
        )


def _replace_everything(file: ZipFile, manifest: Manifest) -> None:
    call_command("migrate", verbosity=0)
    _require_empty()  # before the locks, so that a server in use is not held up
    lift_isolation()
    _require_empty()
    with connection.cursor() as cursor:
        cursor.execute(f"TRUNCATE {', '.join(own_tables())}")
    _migrate_back_to(manifest)
    lift_isolation()
    for table, columns in manifest.tables.items():
        _load(file, table, columns)
    for key in manifest.data_keys:
        add_data_key(key)
    _finish_loading()
    call_command("migrate", verbosity=0)  # what an upgrade would have done to these rows
    LogHead.objects.update(restored_to=F("position"))


def _require_empty() -> None:
    if used := [team.slug for team in Team.objects.order_by("slug") if not is_untouched_starter(team)]:
        raise Conflict(
            f"This server is not empty: it holds {', '.join(used)}. Restore never overwrites data. "
            "Restore into a new data folder or database, or first run `stoat-server removeteam`."
        )


def _migrate_back_to(manifest: Manifest) -> None:
    executor = MigrationExecutor(connection)
    history = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    later = [step for step, _ in history if (step.app_label, step.name) not in manifest.migrations]
    executor.migrate([], plan=[(step, True) for step in reversed(later)])


def _load(file: ZipFile, table: str, columns: list[str]) -> None:
    statement = sql.SQL("COPY {} ({}) FROM STDIN (HEADER MATCH)").format(
        sql.Identifier(table), sql.SQL(", ").join(map(sql.Identifier, columns))
    )
    with file.open(member_name(table)) as rows, connection.cursor() as cursor, cursor.copy(statement) as copy:
        shutil.copyfileobj(rows, copy)


def _finish_loading() -> None:
    """Moves each sequence past the loaded ids, and tells the planner how much there is."""
    with connection.cursor() as cursor:
        cursor.execute(_SERIAL_COLUMNS, [own_tables()])
        for sequence, table, column in cursor.fetchall():
            cursor.execute(
                f"SELECT setval(%s, coalesce(max({column}), 0) + 1, false) FROM {table}", [sequence]
            )
        cursor.execute(f"ANALYZE {', '.join(own_tables())}")
