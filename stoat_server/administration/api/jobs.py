from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers as fields

from stoat_server.administration.api.base import AdminView, Shown, endpoint
from stoat_server.administration.maintenance import access_job, progress_of, recent_jobs
from streams.models import MaintenanceJob
from streams.tenancy.principal import Access, Principal


class Progress(Shown):
    stage = fields.CharField()
    done = fields.IntegerField()
    total = fields.IntegerField(help_text="0 if the stage has no count.")


class Job(Shown):
    id = fields.UUIDField()
    kind = fields.CharField(help_text="rebuild or redaction.")
    state = fields.CharField(help_text="queued, running, done or failed. A job that fails changes nothing.")
    progress = fields.SerializerMethodField()
    result = fields.DictField()
    error = fields.CharField()
    requested_by = fields.CharField(help_text="Empty for the server's operator.")
    created_at = fields.DateTimeField()
    finished_at = fields.DateTimeField(allow_null=True)

    @extend_schema_field(Progress(allow_null=True))
    def get_progress(self, job: MaintenanceJob) -> dict[str, Any] | None:
        progress = progress_of(job)
        return progress._asdict() if progress else None


class JobList(Shown):
    jobs = Job(many=True)


@extend_schema(tags=["recovery"])
class Jobs(AdminView):
    @endpoint("list_jobs", Access.ADMIN, gives=JobList())
    def get(self, principal: Principal) -> Any:
        """The latest rebuilds and redactions, newest first."""
        return {"jobs": recent_jobs(principal)}


@extend_schema(tags=["recovery"])
class OneJob(AdminView):
    @endpoint("get_job", Access.ADMIN, gives=Job())
    def get(self, principal: Principal, job_id: UUID) -> Any:
        return access_job(principal, job_id)
