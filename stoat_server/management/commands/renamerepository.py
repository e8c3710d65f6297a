from argparse import ArgumentParser
from typing import Any

from accounts.management.base import TeamCommand
from stoat_server.administration.repositories import rename_repository
from streams.tenancy.principal import Principal


class Command(TeamCommand):
    help = "Give a repository its new name. The old one stays as an alias."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("repository", metavar="REPOSITORY")
        parser.add_argument("name", metavar="NAME", help="its new remote URL, or host/org/name")

    def handle_team(self, operator: Principal, options: dict[str, Any]) -> None:
        name = rename_repository(operator, options["repository"], options["name"])
        self.stdout.write(f"The repository is now {name}.")
