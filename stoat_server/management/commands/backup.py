from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.template.defaultfilters import pluralize

from accounts.management.base import OperatorCommand
from stoat_server.hosting.archives.saving import back_up


class Command(OperatorCommand):
    help = "Save everything to one file, while the server runs. The file holds secrets: keep it private."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="the zip file to write")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        teams = back_up(file).teams
        self.stdout.write(f"Saved {len(teams)} team{pluralize(teams)} to {file}.")
