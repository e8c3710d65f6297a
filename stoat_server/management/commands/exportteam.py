from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from accounts.management.base import TeamCommand
from accounts.queries import find_team
from stoat_server.hosting.archives.saving import export_team


class Command(TeamCommand):
    help = "Save one team to a file that `restore` loads, without passwords, webhooks or code hosts' tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", metavar="FILE", type=Path, help="the zip file to write")

    def handle(self, *args: Any, team: str, **options: Any) -> None:
        export_team(find_team(team), options["file"])
        self.stdout.write(f"Saved the team {team} to {options['file']}.")
