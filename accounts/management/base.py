"""What the operator's commands share."""

from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from accounts.actions.links import PRINTED_LIFETIME, sign_in_link
from accounts.queries import find_team
from streams.postgres.checks import require_current_schema, require_database
from streams.refusals import Refusal
from streams.tenancy.principal import Principal


class OperatorCommand(BaseCommand):
    """Turns a refusal into a message and exit status 1."""

    needs_database = True
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.needs_database:
                require_database()
                require_current_schema()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from refusal

    def write_link(self, email: str) -> None:
        self.stdout.write(f"This sign-in link works once, for {PRINTED_LIFETIME.days} days:")
        self.stdout.write(sign_in_link(email))


class TeamCommand(OperatorCommand):
    """A command whose first argument is a team, in which the operator may do anything."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("team", metavar="TEAM", help="the team's slug")

    def handle(self, *args: Any, team: str, **options: Any) -> None:
        self.handle_team(Principal.server(find_team(team).pk), options)

    def handle_team(self, operator: Principal, options: dict[str, Any]) -> None:
        raise NotImplementedError
