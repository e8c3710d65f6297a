import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from accounts.management.base import TeamCommand
from plans.actions.credentials import remove_host_token, set_host_token
from plans.observers.github import GITHUB
from streams.tenancy.principal import Principal


class Command(TeamCommand):
    help = "Stores, encrypted, the token with which a team's plans read GitHub. Reads it from standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--remove", action="store_true", help="forget the token")

    def handle_team(self, operator: Principal, options: dict[str, Any]) -> None:
        if options["remove"]:
            remove_host_token(operator, GITHUB)
            self.stdout.write("The team has no GitHub token now.")
        else:
            token = getpass("GitHub token: ") if sys.stdin.isatty() else sys.stdin.read()
            set_host_token(operator, GITHUB, token)
            self.stdout.write("The GitHub token is stored. It is never shown again.")
