import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from accounts.management.base import TeamCommand
from plans.actions.credentials import remove_host_token, set_host_token
from plans.observers.catalog import CODE_HOSTS
from streams.tenancy.principal import Principal

_HOSTS = {host.name: host for host in CODE_HOSTS}


class Command(TeamCommand):
    help = "Stores, encrypted, the token with which plans read a code host. Reads it from standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        self.add_host_argument(parser)
        parser.add_argument("--remove", action="store_true", help="forget the token")

    def add_host_argument(self, parser: ArgumentParser) -> None:
        parser.add_argument("host", metavar="HOST", choices=_HOSTS, help=" or ".join(_HOSTS))

    def handle_team(self, operator: Principal, options: dict[str, Any]) -> None:
        host = _HOSTS[options["host"]]
        if options["remove"]:
            remove_host_token(operator, host)
            self.stdout.write(f"The team has no {host.label} token now.")
        else:
            token = getpass(f"{host.label} token: ") if sys.stdin.isatty() else sys.stdin.read()
            set_host_token(operator, host, token)
            self.stdout.write(f"The {host.label} token is stored. It is never shown again.")
