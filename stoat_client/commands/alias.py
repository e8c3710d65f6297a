from argparse import ArgumentParser, Namespace
from pathlib import Path

from stoat_client import registrations
from stoat_client.commands import Run
from stoat_client.connection import Server
from stoat_client.errors import StoatError
from stoat_client.git import checked_repository, find_checkout, why_no_repository
from stoat_client.output import add_json_option, show


def alias(parser: ArgumentParser) -> Run:
    parser.add_argument("repository", metavar="REPOSITORY", help="the name that the team knows it by")
    add_json_option(parser)

    def run(options: Namespace) -> None:
        checkout = find_checkout(Path.cwd())
        if not (checkout and checkout.repository):
            raise StoatError(why_no_repository(Path.cwd(), checkout))
        known = checked_repository(options.repository)
        server = Server.of(checkout, repository=known)
        result = server.call("alias_repository", {"repository": known, "alias": checkout.repository})
        registrations.fetch_names(server.login)
        line = f"{checkout.repository} now means {result['name']}, for the whole team."
        show(options, result, lambda _: [line])

    return run
