from argparse import ArgumentParser
from typing import Any

from accounts.actions.teams import add_member
from accounts.management.base import TeamCommand
from accounts.models import Role
from streams.tenancy.principal import Principal


class Command(TeamCommand):
    help = "Add a member to a team, and print their one-time sign-in link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("email", metavar="EMAIL")
        parser.add_argument("--role", choices=Role.values, default=Role.MEMBER, help="default: member")

    def handle_team(self, operator: Principal, options: dict[str, Any]) -> None:
        membership = add_member(operator, options["email"], Role(options["role"]))
        self.stdout.write(f"Added {membership.person.email} as {membership.role}.")
        self.write_link(membership.person.email)
