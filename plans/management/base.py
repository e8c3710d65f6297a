import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from accounts.management.base import TeamCommand
from plans.actions.credentials import remove_host_token, set_host_token
from plans.observers.protocol import CodeHost
from streams.tenancy.principal import Principal


class HostTokenCommand(TeamCommand):
    """Sets or removes a team's token for `host`."""

    host: CodeHost

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--remove", action="store_true", help="forget the token")

    def handle_team(self, operator: Principal, options: dict[str, Any]) -> None:
        label = self.host.label
        if options["remove"]:
            remove_host_token(operator, self.host)
            self.stdout.write(f"The team has no {label} token now.")
        else:
            token = getpass(f"{label} token: ") if sys.stdin.isatty() else sys.stdin.read()
            set_host_token(operator, self.host, token)
            self.stdout.write(f"The {label} token is stored. It is never shown again.")
