import time
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from stoat_server.administration.api.base import AdminView, Given, Shown, answers, endpoint, principal_in
from stoat_server.administration.api.jobs import Job
from stoat_server.administration.maintenance import access_job
from stoat_server.administration.redaction.preview import preview_redaction
from stoat_server.administration.redaction.request import request_redaction
from streams.operations.registry import database_or_refusal
from streams.refusals import Conflict
from streams.tenancy import writing
from streams.tenancy.principal import Access, Principal

_MAX_WAIT_SECONDS = 5
_POLL_SECONDS = 0.05


class Reach(Shown):
    tombstone = fields.CharField(allow_null=True, help_text="The memory's slug afterwards.")
    events = fields.IntegerField(help_text="How many events lose all their text.")
    cut_from = fields.ListField(child=fields.CharField(), help_text="Where text is cut out.")
    left_in = fields.ListField(
        child=fields.CharField(), help_text="Memories and plans that share its wording, and keep it."
    )
    unlisted = fields.IntegerField(help_text="How many more events may lose text.")
    renames = fields.BooleanField(help_text="A name holds the text, so the team is rebuilt.")


class RedactionPreview(Reach):
    receipt = fields.CharField(help_text="Send this with the redaction.")


class Redaction(Reach):
    job = Job()


class Leak(Given):
    slug = fields.CharField(default="", allow_blank=True, help_text="A memory to erase whole.")
    secret = fields.CharField(
        default="", allow_blank=True, help_text="Text to cut wherever it is in the team."
    )


class NewRedaction(Leak):
    reason = fields.CharField(help_text="Stays in the audit log.")
    receipt = fields.CharField(required=False, help_text="The preview's. Needed if no memory is named.")
    wait = fields.IntegerField(
        default=_MAX_WAIT_SECONDS,
        min_value=0,
        max_value=_MAX_WAIT_SECONDS,
        help_text="Seconds, for the worker.",
    )


@extend_schema(tags=["recovery"])
class RedactionPreviews(AdminView):
    @endpoint("preview_redaction", Access.ADMIN, takes=Leak, gives=RedactionPreview())
    def post(self, principal: Principal, slug: str, secret: str) -> Any:
        """Changes nothing. A POST, to keep the secret out of the address."""
        return preview_redaction(principal, slug, secret)


@extend_schema(tags=["recovery"])
class Redactions(AdminView):
    # Without `endpoint`, whose transaction would keep the job from the worker while this waits.
    @extend_schema(
        operation_id="redact",
        request={"application/json": NewRedaction},
        responses=answers(Redaction()) | answers(Redaction(), HTTPStatus.ACCEPTED),
    )
    def post(self, request: Request, team: str) -> Response:
        """Erases for good. 200 when it is done, 202 if the job goes on, 409 if the preview is out of date."""
        with database_or_refusal():
            principal = principal_in(request, team)
            principal.require(Access.ADMIN)
            given = NewRedaction(data=dict(request.data))
            given.is_valid(raise_exception=True)
            deadline = time.monotonic() + given.validated_data.pop("wait")
            with writing(principal.team_id):
                job, preview = request_redaction(principal, **given.validated_data)
            while not job.finished_at and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
                job = access_job(principal, job.id)
        if job.error:
            raise Conflict(job.error)
        status = HTTPStatus.OK if job.finished_at else HTTPStatus.ACCEPTED
        return Response(
            Redaction({**asdict(preview), "job": job}).data, status, headers={"Cache-Control": "no-store"}
        )
