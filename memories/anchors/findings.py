"""Storing what clients found, with a bound on the work that one request can cause."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from memories.anchors.models import Anchor, AnchorFinding, CachedTrust, Checkout
from memories.anchors.schemas import Evidence, ReportedFinding
from memories.baselines import clean_name
from memories.queries import id_array
from memories.signals import checks_requested
from streams import tenancy
from streams.log.wakeups import refresh_pages
from streams.tenancy.principal import Principal
from streams.tenancy.viewer import Viewer

_REPORTED_FIELDS = list(ReportedFinding.model_fields)
# The cost of storing, counted in characters of a name that has to be searched for secrets.
REQUEST_BUDGET, _ROW_COST, _NAME_COST = 60_000, 120, 40


class StoreResult(NamedTuple):
    unknown: list[UUID]  # they name no anchor for this caller to judge
    deferred: list[UUID]  # past the budget: they count as not reported, and are asked for again


def reportable_anchors(principal: Principal, repository: str) -> QuerySet[Anchor]:
    in_use = Q(active=True) | Q(is_pending=True)
    return Anchor.objects.filter(Viewer.of(principal).rows("memory"), in_use, repository=repository)


def drop_obsolete(checkout: Checkout, current: QuerySet[Anchor]) -> list[UUID]:
    findings = AnchorFinding.objects.filter(checkout=checkout)
    # NOT IN is hashed. NOT EXISTS takes quadratic time until a new checkout's rows are analyzed.
    obsolete = findings.exclude(anchor_id__in=current.values("id"))
    ids = list(obsolete.values_list("anchor_id", flat=True))
    if ids:
        obsolete.delete()
    return ids


def store(
    principal: Principal, checkout: Checkout, sent: Mapping[UUID, ReportedFinding], *, replace_all: bool
) -> StoreResult:
    """Saves the findings that differ from the stored ones, up to the request's budget."""
    anchors = reportable_anchors(principal, checkout.repository).filter(id__in=id_array(sent))
    memory_of = dict(anchors.values_list("id", "memory_id"))
    findings = AnchorFinding.objects.filter(checkout=checkout)
    rows = findings.filter(anchor_id__in=id_array(memory_of)).values("anchor_id", "landed", *_REPORTED_FIELDS)
    earlier = {row["anchor_id"]: row for row in rows}
    changed, deferred, budget = [], [], REQUEST_BUDGET
    for anchor_id, memory_id in memory_of.items():
        finding, before = sent[anchor_id], earlier.get(anchor_id, {})
        fields = vars(finding) | {"changed_uses": list(finding.changed_uses)}
        fields["evidence"] = finding.evidence and finding.evidence.model_dump()
        if fields.items() <= before.items():
            continue
        if budget <= 0:
            deferred.append(anchor_id)
            continue
        budget -= _cost(finding)
        held = checkout.is_team_view and finding.state != "unverified" and not finding.unreached
        fields["moved_to"] = finding.moved_to and clean_name(finding.moved_to)
        fields["changed_uses"] = [clean_name(name) for name in finding.changed_uses]
        fields["evidence"] = finding.evidence and _cleaned(finding.evidence)
        fields["landed"] = held or before.get("landed", False)
        changed.append(
            AnchorFinding(
                team_id=checkout.team_id,
                checkout_id=checkout.id,
                anchor_id=anchor_id,
                memory_id=memory_id,
                **fields,
            )
        )
    AnchorFinding.objects.bulk_create(
        changed,
        update_conflicts=True,
        unique_fields=["team", "checkout", "anchor_id"],
        update_fields=[*_REPORTED_FIELDS, "landed"],
    )
    _mark_pending(checkout, {finding.memory_id for finding in changed})
    if replace_all:
        _clear_states(checkout, findings.exclude(anchor_id__in=id_array(memory_of)))
    if outdated := [anchor_id for anchor_id in deferred if earlier.get(anchor_id, {}).get("state")]:
        _clear_states(checkout, findings.filter(anchor_id__in=id_array(outdated)))
    return StoreResult([anchor_id for anchor_id in sent if anchor_id not in memory_of], deferred)


def _cost(finding: ReportedFinding) -> int:
    mentioned = finding.evidence.left + finding.evidence.entered if finding.evidence else []
    names = [*finding.changed_uses, *mentioned]
    return _ROW_COST + len(finding.moved_to) + sum(_NAME_COST + len(name) for name in names)


def _cleaned(evidence: Evidence) -> dict[str, Any]:
    names = {side: list(map(clean_name, getattr(evidence, side))) for side in ("left", "entered")}
    return evidence.model_dump() | names


def _clear_states(checkout: Checkout, findings: QuerySet[AnchorFinding]) -> None:
    """Marks findings as not reported. Their rows stay, to record whether the code ever landed."""
    reported = findings.exclude(state="")
    check_again(CachedTrust.objects.filter(checkout=checkout, memory_id__in=reported.values("memory_id")))
    reported.update(state="", moved_to="")


def check_again(cached: QuerySet[CachedTrust]) -> None:
    if cached.update(pending=True):
        request_check()


def _mark_pending(checkout: Checkout, memory_ids: Collection[UUID]) -> None:
    if not memory_ids:
        return
    shared = {"team_id": checkout.team_id, "of_team_view": checkout.is_team_view, "since": timezone.now()}
    CachedTrust.objects.bulk_create(
        [CachedTrust(checkout=checkout, memory_id=memory_id, **shared) for memory_id in sorted(memory_ids)],
        update_conflicts=True,
        unique_fields=["team", "checkout", "memory"],
        update_fields=["pending"],
    )
    request_check()


def request_check() -> None:
    refresh_pages(tenancy.current().team_id)  # badges follow the findings, without waiting for the check
    checks_requested.send(CachedTrust, team_id=tenancy.current().team_id)
