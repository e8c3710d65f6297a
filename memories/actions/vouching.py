"""Vouching: a signed-in person states that a memory's current wording is right."""

from datetime import datetime

from memories.actions.stream import append_to
from memories.events import MemoryUnvouched, MemoryVouched
from memories.models import Memory
from memories.queries import access_memory_to_change, revised_since
from memories.usage.queries import open_reports
from streams.refusals import Conflict, Forbidden
from streams.tenancy.principal import Principal


def vouch(
    principal: Principal, slug: str, version_read: int, latest_report: datetime | None = None
) -> Memory:
    """It settles the reports that the memory is wrong, so `latest_report` dates the last one read."""
    if not principal.signed_in:
        raise Forbidden("Only a person signed in to the dashboard can vouch, never a token.")
    memory = access_memory_to_change(principal, slug)
    if memory.archived:
        raise Conflict("This memory is archived. Restore it first.")
    if revised_since(memory, version_read):
        raise Conflict("This memory was revised after you read it. Read it again before you vouch for it.")
    if principal.actor.person in memory.vouched_by:
        return memory
    report = open_reports().filter(memory=memory, change=None).first()
    if report and not (latest_report and report.at <= latest_report):
        raise Conflict("This memory was reported wrong after you read it. Read why before you vouch for it.")
    return append_to(principal, memory, MemoryVouched())


def withdraw(principal: Principal, slug: str) -> Memory:
    memory = access_memory_to_change(principal, slug)
    if principal.actor.person not in memory.vouched_by:
        return memory
    return append_to(principal, memory, MemoryUnvouched())
