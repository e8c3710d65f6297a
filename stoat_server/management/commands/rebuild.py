import time
from argparse import ArgumentParser
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from django.core.management.base import CommandError
from django.db import connection

from accounts.management.base import OperatorCommand
from accounts.models import Team
from accounts.queries import find_team
from stoat_server.administration.maintenance import access_job, progress_of, request_rebuild
from stoat_server.tasks import run_maintenance
from streams.models import MaintenanceJob
from streams.tasks import worker_is_running
from streams.tenancy.principal import Principal

_POLL_SECONDS = 0.2
_PRINT_EVERY_SECONDS = 2


class Command(OperatorCommand):
    help = (
        "Have a worker replay the log into fresh tables, team by team. "
        "Meanwhile a team reads as before, and its writes are told to try again."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("teams", nargs="*", metavar="TEAM", help="default: every team")

    def handle(self, *args: Any, teams: list[str], **options: Any) -> None:
        for team in [find_team(slug) for slug in teams] or Team.objects.order_by("slug"):
            job = self._rebuild(team)
            if job.error:
                raise CommandError(f"{team.slug} was not rebuilt. {job.error}")
            self.stdout.write(f"{team.slug}: replayed {job.result['replayed_events']:,} events.")

    def _rebuild(self, team: Team) -> MaintenanceJob:
        operator = Principal.server(team.pk)
        job, printed_at = request_rebuild(operator), time.monotonic()
        local_run: Future[None] | None = None
        with ThreadPoolExecutor(1) as thread:
            while not job.finished_at:
                # The server may have been stopped for the repair.
                if (local_run is None or local_run.done()) and not worker_is_running():
                    local_run = thread.submit(_run_in_process, team.pk)
                time.sleep(_POLL_SECONDS)
                job = access_job(operator, job.id)
                if not job.finished_at and time.monotonic() > printed_at + _PRINT_EVERY_SECONDS:
                    printed_at = time.monotonic()
                    self.stderr.write(f"{team.slug}: {progress_of(job) or job.state}", style_func=str)
        return job


def _run_in_process(team_id: int) -> None:
    try:
        run_maintenance(team_id)
    finally:
        connection.close()
