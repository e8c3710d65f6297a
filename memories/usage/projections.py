from uuid import UUID

from django.db.models import Exists, QuerySet

from accounts.events import MemberAddressChanged
from accounts.projections import rename_person
from memories.events import (
    MemoryChangeLanded,
    MemoryConfirmationWithdrawn,
    MemoryConfirmed,
    MemoryRedacted,
    MemoryRevised,
    MemoryVouched,
)
from memories.models import Memory
from memories.usage.events import (
    MemoryReportedWrong,
    UnansweredQueriesErased,
    UnansweredQueriesKept,
    WrongReportDismissed,
)
from memories.usage.models import UsageSettings, WrongReport
from streams.log.payloads import projection
from streams.models import Event


def _reports_of(memory_id: UUID) -> QuerySet[WrongReport]:
    return WrongReport.objects.filter(memory_id=memory_id)


def _flag(memory_id: UUID) -> None:
    unsettled = _reports_of(memory_id).filter(settled_in=None)
    Memory.objects.filter(id=memory_id).update(reported_wrong=Exists(unsettled))


@projection
def reported(event: Event, payload: MemoryReportedWrong) -> None:
    [memory_id] = event.subjects
    WrongReport.objects.create(
        team_id=event.team_id,
        memory_id=memory_id,
        number=event.version,
        version=Memory.objects.values_list("version", flat=True).get(id=memory_id),
        change=payload.change,
        actor=event.actor,
        note=payload.note or "",
        branch=payload.branch or "",
        at=event.at,
    )
    _flag(memory_id)


@projection
def dismissed(event: Event, payload: WrongReportDismissed) -> None:
    [memory_id] = event.subjects
    _reports_of(memory_id).filter(number=payload.report).delete()
    _flag(memory_id)


@projection
def settled(event: Event, payload: MemoryConfirmed | MemoryVouched | MemoryRevised) -> None:
    """Archiving only hides a memory's reports, so that they come back with it."""
    if "imported" in event.actor and not isinstance(payload, MemoryRevised):  # a file has checked nothing
        return
    if isinstance(payload, MemoryRevised) and not (payload.reworded or payload.anchoring):
        return
    earlier = _reports_of(event.stream).filter(settled_in=None, change=None, version__lt=event.version)
    if earlier.update(settled_in=event.version):
        _flag(event.stream)


@projection
def unsettled(event: Event, payload: MemoryConfirmationWithdrawn) -> None:
    if _reports_of(event.stream).filter(settled_in=payload.confirmation).update(settled_in=None):
        _flag(event.stream)


@projection
def landed(event: Event, payload: MemoryChangeLanded) -> None:
    """Reports on a branch's wording pass to the revision that follows this event."""
    _reports_of(event.stream).filter(change=payload.change).update(change=None, version=event.version + 1)


@projection
def redacted(event: Event, payload: MemoryRedacted) -> None:
    _reports_of(event.stream).delete()
    _flag(event.stream)


@projection
def address_changed(event: Event, payload: MemberAddressChanged) -> None:
    rename_person(WrongReport.objects.all(), "actor", payload)


@projection
def chose_whether_to_keep(event: Event, payload: UnansweredQueriesKept | UnansweredQueriesErased) -> None:
    UsageSettings.objects.update_or_create(
        team_id=event.team_id, defaults={"keeps_unanswered": isinstance(payload, UnansweredQueriesKept)}
    )
