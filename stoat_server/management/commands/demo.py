import secrets
import subprocess
import sys
import tempfile
from argparse import SUPPRESS, ArgumentParser
from datetime import timedelta
from pathlib import Path
from typing import Any

import httpx2
from django.conf import settings
from django.utils import timezone

from accounts.actions.team_removal import remove_team
from accounts.actions.teams import add_member, create_team
from accounts.actions.tokens import create_token
from accounts.management.base import OperatorCommand
from accounts.models import Role, Team
from stoat_server.hosting.demo import DemoAgent, play
from stoat_server.hosting.sample import fill_sample_team
from stoat_server.hosting.up.scratch import scratch_server
from stoat_server.hosting.up.server import STOAT_SERVER
from streams.refusals import Unavailable
from streams.tenancy.principal import Principal

_OWNER = "owner@example.com"


class Command(OperatorCommand):
    help = (
        "Play a memory's life, from recording it to mending it on a branch, with a scratch team. "
        "It uses the running server, or starts one of its own."
    )
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--keep", action="store_true", help="leave a sample team on the running server")
        parser.add_argument("--server-is-running", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, keep: bool, server_is_running: bool, **options: Any) -> None:
        if server_is_running or _server_answers():
            self._play(keep=keep)
        elif keep:
            raise Unavailable("--keep needs a server to keep the team on. Start `stoat-server up` first.")
        else:
            print("No server is running, so the demo starts one of its own.", flush=True)
            with scratch_server() as server:
                played = subprocess.run(
                    [*STOAT_SERVER, "demo", "--server-is-running"], env=server.environment
                )
            sys.exit(played.returncode)

    def _play(self, *, keep: bool) -> None:
        team = create_team(f"demo-{secrets.token_hex(3)}", _OWNER)
        try:
            with tempfile.TemporaryDirectory(prefix="stoat-demo-") as folder:
                play(_demo_agent(team, "author", Path(folder)), _demo_agent(team, "teammate", Path(folder)))
        finally:
            if not keep:
                remove_team(team)
        if keep:
            fill_sample_team(team)
            self.stdout.write(f"\nThe sample team {team.slug} is ready to explore, as {_OWNER}.")
            self.write_link(_OWNER)
            self.stdout.write(f"To remove it: stoat-server removeteam {team.slug} --yes")


def _demo_agent(team: Team, name: str, folder: Path) -> DemoAgent:
    operator = Principal.server(team.pk)
    member = add_member(operator, f"{name}@example.com", Role.MEMBER)
    _, secret = create_token(
        operator, member, f"{name}-agent", expires_at=timezone.now() + timedelta(hours=1)
    )
    return DemoAgent(name, folder, settings.PUBLIC_URL, secret)


def _server_answers() -> bool:
    try:
        return bool(settings.DATABASE_URL) and httpx2.get(f"{settings.PUBLIC_URL}/readyz").is_success
    except httpx2.HTTPError:
        return False
