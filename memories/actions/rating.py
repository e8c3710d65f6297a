"""Saying that a memory helped, was irrelevant or is wrong."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from memories.actions import proposing
from memories.models import Memory
from memories.queries import access_memory, access_memory_to_change, revised_since
from memories.schemas import RateArguments
from memories.usage.events import MemoryReportedWrong, ReportEvent, WrongReportDismissed, report_stream
from memories.usage.models import WrongReport
from memories.usage.queries import open_reports
from memories.usage.votes import add_rating, own_rating
from streams import log
from streams.refusals import Conflict
from streams.tenancy.principal import Access, Actor, Principal


def rate(principal: Principal, arguments: RateArguments) -> Memory:
    """Other agents read a report, so making one takes the right to change the memory."""
    principal.require(Access.WRITE)
    memory = access_memory(principal, arguments.slug)
    if memory.archived:
        raise Conflict(f"'{memory.slug}' has been archived, so it needs no rating.", field="slug")
    if arguments.verdict == "wrong":
        _report(principal, access_memory_to_change(principal, memory.slug), arguments)
    elif own_rating(principal, memory).filter(verdict="wrong").exists():
        access_memory_to_change(principal, memory.slug)
        dismiss(
            principal, open_reports().filter(memory=memory, actor=principal.actor.model_dump(mode="json"))
        )
    add_rating(principal, memory, arguments.verdict)
    return memory


def _report(principal: Principal, memory: Memory, arguments: RateArguments) -> None:
    """A token, or a person at the dashboard, has one open report on a wording."""
    if arguments.expected_version and revised_since(memory, arguments.expected_version):
        raise Conflict(f"'{memory.slug}' was revised after you read it. Read it again.", field="slug")
    code = arguments.unmerged
    revision = code and proposing.holding_at(principal, memory, code.repository, code.checkout).revision
    report = MemoryReportedWrong(
        note=arguments.note,
        branch=code.branch if code and code.repository == memory.repository else None,
        change=revision.version if revision else None,
    )
    caller = principal.actor.model_copy(update={"session": None})
    earlier = [
        one
        for one in open_reports().filter(memory=memory, change=report.change)
        if Actor(**one.actor | {"session": None}) == caller
    ]
    if not any(report.note in (None, one.note) for one in earlier):
        dismiss(principal, earlier)
        _append(principal, memory, report)


def dismiss(principal: Principal, reports: Iterable[WrongReport]) -> None:
    """Of memories that the caller has locked."""
    for report in reports:
        _append(principal, report.memory, WrongReportDismissed(report=report.number))


def dismiss_seen(principal: Principal, slug: str, latest: datetime) -> None:
    """For a person who finds the memory true. A report that came after their page stays."""
    memory = access_memory_to_change(principal, slug)
    dismiss(principal, open_reports().filter(memory=memory, change=None, at__lte=latest))


def reopen(principal: Principal, reports: Iterable[WrongReport]) -> None:
    """Makes settled reports anew, in their authors' names."""
    for report in reports:
        dismiss(principal, [report])
        again = MemoryReportedWrong(note=report.note or None, branch=report.branch or None, recovery=True)
        _append(replace(principal, actor=Actor(**report.actor)), report.memory, again)


def _append(principal: Principal, memory: Memory, payload: ReportEvent) -> None:
    stream = report_stream(memory.id)
    log.append(
        principal, stream, payload, repository=memory.repository, plan=memory.plan, subjects=[memory.id]
    )
