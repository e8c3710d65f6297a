"""Checks of the database and settings, run before a command starts so that its error is clear."""

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from streams.refusals import Unavailable

_DESCRIBE_DATABASE = """
SELECT rolname, rolsuper OR rolbypassrls, current_database(), current_setting('server_encoding'),
       coalesce(has_schema_privilege(current_schema(), 'CREATE'), false),
       string_to_array(extversion, '.')::int[] >= '{0,8}',
       CASE WHEN NOT has_schema_privilege(extnamespace, 'USAGE') THEN extnamespace::regnamespace::text END
FROM pg_roles LEFT JOIN pg_extension ON extname = 'vector' WHERE rolname = current_user
"""
_SETUP_HELP = r"""As the database's administrator, run:
    CREATE ROLE stoat LOGIN PASSWORD '...';
    GRANT stoat TO CURRENT_USER;
    CREATE DATABASE stoat OWNER stoat ENCODING 'UTF8' TEMPLATE template0;
    \connect stoat
    CREATE EXTENSION vector;
and name that role and database in STOAT_DATABASE_URL."""


def require_database() -> None:
    _require_settings()
    try:
        with connection.cursor() as cursor:
            cursor.execute(_DESCRIBE_DATABASE)
            [(role, bypasses, name, encoding, may_create, has_vectors, closed_schema)] = cursor.fetchall()
    except OperationalError as error:
        raise Unavailable(
            "The database did not answer. Is `stoat-server up` running, or STOAT_DATABASE_URL right?\n"
            f"{error}"
        ) from error
    if bypasses:
        raise Unavailable(
            f"The database role {role} bypasses row-level security, which keeps teams apart. {_SETUP_HELP}"
        )
    if encoding != "UTF8":
        raise Unavailable(f"The database {name} is encoded in {encoding}, and must be in UTF8. {_SETUP_HELP}")
    if not has_vectors:
        raise Unavailable(
            f"The database {name} needs pgvector 0.8 or later. As its administrator, run this in it: "
            + ("CREATE EXTENSION vector;" if has_vectors is None else "ALTER EXTENSION vector UPDATE;")
        )
    if closed_schema:
        raise Unavailable(
            f"The database role {role} may not use pgvector. As the administrator of {name}, run this in it: "
            f"GRANT USAGE ON SCHEMA {closed_schema} TO {role};"
        )
    if not may_create:
        raise Unavailable(
            f"The database role {role} may create no table. As the administrator of {name}, run this in it: "
            f"CREATE SCHEMA AUTHORIZATION {role};"
        )


def _require_settings() -> None:
    names = ("DATABASE_URL", "REDIS_URL")
    if missing := [f"STOAT_{name}" for name in names if not getattr(settings, name)]:
        raise Unavailable(
            f"No server is running on {settings.DATA_DIR}. Start `stoat-server up`, point STOAT_DATA_DIR "
            f"at the folder of one that runs, or set {' and '.join(missing)}."
        )
    try:
        _ = settings.SECRET_KEY
    except ImproperlyConfigured:
        raise Unavailable(
            "Set STOAT_SECRET_KEY to 50 or more random characters, the same for every process."
        ) from None


def has_pending_migrations() -> bool:
    """Refuses a database that a later version of Stoat has migrated."""
    executor = MigrationExecutor(connection)
    known = executor.loader.graph.nodes
    if unknown := sorted(".".join(key) for key in executor.loader.applied_migrations if key not in known):
        raise Unavailable(
            f"A later version of Stoat has migrated this database ({unknown[0]}). "
            "Run that version, or restore a backup that this one made."
        )
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def require_current_schema() -> None:
    if has_pending_migrations():
        raise Unavailable("The database is behind this version of Stoat. Run `stoat-server migrate`.")
