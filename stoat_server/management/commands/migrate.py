from typing import Any

from django.core.management.commands import migrate

from accounts.management.base import OperatorCommand
from streams.postgres.checks import has_pending_migrations, require_database
from streams.postgres.migrating import changing_schema, lift_isolation


class Command(OperatorCommand, migrate.Command):
    help = "Bring the database up to this version of Stoat, in one transaction. `up` does this by itself."
    needs_database = False  # it takes one that is behind

    def handle(self, *args: Any, **options: Any) -> None:
        require_database()
        with changing_schema():
            has_pending_migrations()  # refuses a database that a later version has migrated
            super().handle(*args, **options)

    def migration_progress_callback(self, action: str, migration: Any = None, fake: bool = False) -> None:
        if action in ("apply_start", "unapply_start"):
            lift_isolation()
        super().migration_progress_callback(action, migration, fake)
