from argparse import ArgumentParser
from typing import Any

from accounts.actions.teams import change_role
from accounts.management.base import TeamCommand
from accounts.models import Role
from streams.tenancy.principal import Principal


class Command(TeamCommand):
    help = "Change a member's role."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("email", metavar="EMAIL")
        parser.add_argument("role", choices=Role.values)

    def handle_team(self, operator: Principal, options: dict[str, Any]) -> None:
        membership = change_role(operator, options["email"], Role(options["role"]))
        self.stdout.write(f"{membership.person.email} is now {membership.role}.")
