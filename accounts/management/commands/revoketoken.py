from argparse import ArgumentParser
from typing import Any

from accounts.actions.tokens import revoke_token
from accounts.management.base import TeamCommand
from streams.tenancy.principal import Principal


class Command(TeamCommand):
    help = "End a token, and close its sockets."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("name", metavar="NAME")

    def handle_team(self, operator: Principal, options: dict[str, Any]) -> None:
        revoke_token(operator, options["name"])
        self.stdout.write(f"Revoked {options['name']}.")
