"""Validates a redaction and queues its job."""

import uuid

from stoat_common.secrets import describe_secret
from stoat_common.text import one_line
from stoat_server.administration.maintenance import enqueue
from stoat_server.administration.redaction.apply import RedactionArguments
from stoat_server.administration.redaction.preview import (
    Preview,
    describe,
    find_target,
    job_id_for,
    matches_receipt,
)
from stoat_server.administration.redaction.search import Target
from streams.models import MaintenanceJob
from streams.refusals import Conflict, Invalid
from streams.tenancy import lock
from streams.tenancy.principal import Access, Principal

MAX_REASON_LENGTH = 300


class PreviewOutdated(Conflict):
    pass


def request_redaction(
    principal: Principal, reason: str, slug: str = "", secret: str = "", receipt: str | None = None
) -> tuple[MaintenanceJob, Preview]:
    """Idempotent: a confirmation that is sent again returns its first job.

    `receipt` is the preview's. A script that names a memory may leave it out.
    """
    principal.require(Access.ADMIN)
    job_id = job_id_for(receipt, slug, secret) if receipt else uuid.uuid4()
    lock(f"job {job_id}")
    if earlier := MaintenanceJob.objects.filter(id=job_id).first():
        return earlier, Preview(earlier.result.get("tombstone"), earlier.result.get("erased_events", 0))
    target = find_target(principal, slug, secret)
    reason = _checked_reason(reason, target)
    if receipt is None and not target.memory_id:
        raise Invalid("is needed when no memory is named. Preview the redaction first.", field="receipt")
    positions = target.candidate_positions()
    if receipt is not None and not matches_receipt(receipt, target, positions):
        raise PreviewOutdated(
            "Nothing was erased: this is not what was previewed, or it has changed since. Preview it again."
        )
    order = RedactionArguments(
        actor=principal.actor,
        owner_id=principal.owner_id,
        memory_id=target.memory_id,
        secret=target.secret,
        reason=reason,
        receipt=receipt,
    )
    preview = describe(target, positions)
    return enqueue(principal, MaintenanceJob.Kind.REDACTION, job_id, order), preview


def _checked_reason(reason: str, target: Target) -> str:
    reason = one_line(reason)
    if not 0 < len(reason) <= MAX_REASON_LENGTH:
        raise Invalid(f"must be 1 to {MAX_REASON_LENGTH} characters.", field="reason")
    if describe_secret(reason) or target.redactor.matches(reason):
        raise Invalid("stays in the audit log, so it must not repeat the memory or a secret.", field="reason")
    return reason
