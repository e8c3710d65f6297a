from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.utils import timezone

from accounts.actions.tokens import create_token
from accounts.management.base import TeamCommand
from accounts.models import Membership, Role, TokenAccess
from accounts.queries import access_member
from streams.refusals import Invalid
from streams.tenancy.principal import Principal

_MAX_DAYS = 3650


class Command(TeamCommand):
    help = "Make a token for an agent, and print it. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("name", metavar="NAME", help="shown as the agent on all that the token writes")
        parser.add_argument("--user", metavar="EMAIL", help="whose token it is (default: the first owner's)")
        parser.add_argument(
            "--access",
            choices=TokenAccess.values,
            default="write",
            help="default: write; admin is for /api/admin/ alone",
        )
        parser.add_argument(
            "--repository",
            action="append",
            default=[],
            metavar="R",
            help="limit it to this one; may be repeated",
        )
        parser.add_argument("--days", type=float, help="expire after this many days (default: never)")

    def handle_team(self, operator: Principal, options: dict[str, Any]) -> None:
        owners = Membership.objects.filter(team_id=operator.team_id, role=Role.OWNER)
        holder = access_member(operator, options["user"]) if options["user"] else owners.earliest("id")
        days = options["days"]
        if days is not None and not 0 < days <= _MAX_DAYS:
            raise Invalid(f"must be above 0 and at most {_MAX_DAYS}.", field="--days")
        _, secret = create_token(
            operator,
            holder,
            options["name"],
            TokenAccess(options["access"]),
            options["repository"],
            timezone.now() + timedelta(days=days) if days else None,
        )
        self.stdout.write(secret)
        if holder.role == Role.VIEWER and options["access"] == TokenAccess.WRITE:
            self.stderr.write(f"This token can only read while {holder.person.email} is a viewer.")
