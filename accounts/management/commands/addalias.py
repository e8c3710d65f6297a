from argparse import ArgumentParser
from typing import Any

from accounts.actions.repositories import add_alias
from accounts.management.base import TeamCommand
from streams.tenancy.principal import Principal


class Command(TeamCommand):
    help = "Make another remote, such as a new name or an SSH host alias, mean a repository."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("repository", metavar="REPOSITORY")
        parser.add_argument("alias", metavar="ALIAS")

    def handle_team(self, operator: Principal, options: dict[str, Any]) -> None:
        add_alias(operator, options["repository"], options["alias"])
        self.stdout.write("Added the alias.")
