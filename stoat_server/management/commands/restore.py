from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.template.defaultfilters import pluralize

from accounts.management.base import OperatorCommand
from stoat_server.hosting.archives.restoring import restore
from streams.postgres.checks import require_database


class Command(OperatorCommand):
    help = "Load a backup or a team's export into an empty server. An untouched starter team counts as empty."
    needs_database = False  # it takes one that has no tables yet

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="what `backup` or `exportteam` wrote")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        require_database()
        manifest = restore(file)
        teams = f"{len(manifest.teams)} team{pluralize(manifest.teams)}"
        self.stdout.write(f"Restored {teams}, as of {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
