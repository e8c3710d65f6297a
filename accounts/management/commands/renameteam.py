from argparse import ArgumentParser
from typing import Any

from accounts.actions.teams import rename_team
from accounts.management.base import TeamCommand
from streams.tenancy.principal import Principal


class Command(TeamCommand):
    help = "Rename a team. Tokens, logins and links that use the old name keep working."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("slug", metavar="SLUG", help="lower-case letters, digits and hyphens")

    def handle_team(self, operator: Principal, options: dict[str, Any]) -> None:
        self.stdout.write(f"The team is now {rename_team(operator, options['slug']).slug}.")
