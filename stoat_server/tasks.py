from typing import Any

from stoat_server.administration import maintenance
from stoat_server.administration.redaction.apply import apply_redaction
from streams.jobs import team_task
from streams.log.replay import ProgressReport, rebuild
from streams.models import MaintenanceJob


def _apply_rebuild(team_id: int, arguments: str, report: ProgressReport) -> dict[str, Any]:
    return {"replayed_events": rebuild(team_id, report)}


_HANDLERS: dict[str, maintenance.Handler] = {
    MaintenanceJob.Kind.REBUILD: _apply_rebuild,
    MaintenanceJob.Kind.REDACTION: apply_redaction,
}


@team_task(
    "stoat_server.run_maintenance",
    is_pending=lambda: maintenance.unfinished_jobs().exists(),
    inside=None,
    signal=maintenance.job_queued,
)
def run_maintenance(team_id: int) -> bool:
    return maintenance.run_next_job(team_id, _HANDLERS)
