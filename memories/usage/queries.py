"""Reads of usage and of reports."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from accounts.queries import repositories
from memories.models import Memory
from memories.schemas import Usage
from memories.usage.models import MemoryUsage, UsageSettings, WrongReport
from streams.tenancy.principal import Principal


def usage_of(memory: Memory) -> Usage:
    totals = MemoryUsage.objects.filter(memory=memory).first() or MemoryUsage()
    return Usage.model_validate(totals, from_attributes=True)


def in_repository(principal: Principal, repository: str | None) -> Q:
    """Rows of one repository, or of all that the caller covers, under any name that they have had."""
    if repository is None and not principal.limited:
        return Q()
    known = repositories(principal)
    chosen = [name for name in known if repository in (None, name)]
    return Q(repository__in=[spelling for name in chosen for spelling in (name, *known[name])])


def open_reports() -> QuerySet[WrongReport]:
    """The latest first."""
    return WrongReport.objects.filter(settled_in=None).order_by("-number")


def reported_wrong(memories: QuerySet[Memory]) -> QuerySet[Any]:
    """Those with an open report on the wording that the default branch has, with `since`."""
    reports = open_reports().filter(memory=OuterRef("id"), change=None)
    flagged = memories.filter(Exists(reports), reported_wrong=True)
    return flagged.annotate(since=Subquery(reports.values("at")[:1]))


def keeps_unanswered() -> bool:
    return UsageSettings.objects.filter(keeps_unanswered=True).exists()
