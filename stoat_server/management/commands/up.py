from argparse import ArgumentParser
from typing import Any

from accounts.management.base import OperatorCommand
from stoat_server.hosting.up.address import add_address_options
from stoat_server.hosting.up.server import run_server
from stoat_server.hosting.up.supervisor import stop_with_parent


class Command(OperatorCommand):
    help = "Start Postgres, Redis, a worker and the web server, and stay in the foreground."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_options(parser)
        parser.add_argument(
            "--stop-with-parent",
            action="store_true",
            help="stop when what started it, such as make, is killed",
        )

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        if options["stop_with_parent"]:
            stop_with_parent()
        run_server(host, port)
