from argparse import ArgumentParser
from typing import Any

from accounts.actions.teams import remove_member
from accounts.management.base import TeamCommand
from streams.tenancy.principal import Principal


class Command(TeamCommand):
    help = "Remove a member from a team, and end their tokens. What they wrote stays."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("email", metavar="EMAIL")

    def handle_team(self, operator: Principal, options: dict[str, Any]) -> None:
        remove_member(operator, options["email"])
        self.stdout.write(f"Removed {options['email']}.")
