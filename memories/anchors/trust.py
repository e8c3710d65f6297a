"""Working out a memory's trust from what clients reported of its anchors."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from accounts.queries import find_repository
from memories.anchors import partial_reports
from memories.anchors.checkouts import checkout_id, checkouts_by_id, team_view_id
from memories.anchors.clientless.verdicts import judge_listing
from memories.anchors.doubt import doubt_of
from memories.anchors.models import NO_BASELINE, Checkout
from memories.anchors.past_texts import wordings_at
from memories.anchors.schemas import (
    CheckoutName,
    Evidence,
    Judged,
    PartialReport,
    RegisteredCheckout,
    ShownAnchor,
    Trust,
    TrustReport,
)
from memories.models import Memory
from stoat_common.anchors.conditions import BROKEN, CHANGED_AROUND
from stoat_common.anchors.states import DRIFTED, INTACT
from streams import sql
from streams.tenancy.principal import Principal

_NONE_PENDING: Mapping[UUID, int] = {}
_NOT_ARRIVED = ("awaiting_merge", "behind")
# One entry however many there are: their paths and their number belong to the other repository.
_HIDDEN = ShownAnchor(target="(in another repository)", state="unverified", reason="other_repository")

# Named SQL and tuples, because every recall runs these: the ORM and its instances took a fifth of its time.
_ANCHORS = """
SELECT id, memory_id, baseline, repository, target, taken_at, previous_wording, reworded_at, commit, problem
FROM memories_anchor
WHERE team_id = %(team)s AND memory_id = ANY(%(memories)b::uuid[]) AND (active OR baseline < 0)
ORDER BY baseline, position
"""
_FINDINGS = """
SELECT checkout_id, anchor_id, state, reason, unreached, moved_to, changed_uses, landed, evidence::text
FROM memories_finding
WHERE team_id = %(team)s AND checkout_id = ANY(%(checkouts)b::uuid[]) AND anchor_id = ANY(%(anchors)b::uuid[])
"""


class AnchorRow(NamedTuple):
    id: UUID
    memory_id: UUID
    baseline: int
    repository: str
    target: str
    taken_at: datetime
    previous_wording: int | None
    reworded_at: int | None
    commit: str
    problem: str


class FindingRow(NamedTuple):
    state: str
    reason: str
    unreached: str
    moved_to: str
    changed_uses: list[str]
    landed: bool
    evidence: str | None  # JSON


_NO_FINDING = FindingRow("", "", "", "", [], landed=False, evidence=None)


class BaselineTrust(NamedTuple):
    """The state of one baseline's anchors in one checkout."""

    first: AnchorRow  # stands for what the baseline's anchors share
    anchors: list[ShownAnchor]

    @property
    def integrity(self) -> float:
        return sum(anchor.state in INTACT for anchor in self.anchors) / len(self.anchors)

    @property
    def trust(self) -> Trust:
        if any(anchor.state in DRIFTED for anchor in self.anchors):
            return "stale"
        return "trusted" if self.integrity == 1 else "unverified"

    @property
    def arrived(self) -> bool:
        return not any(anchor.reason in _NOT_ARRIVED for anchor in self.anchors)

    @property
    def previous_wording(self) -> int | None:
        """The version whose words may be the ones that hold for this code."""
        if self.first.reworded_at and self.anchors[0].reason == "reworded":
            return self.first.reworded_at - 1
        return None if self.arrived else self.first.previous_wording

    def report(self, checkout: Checkout | None) -> TrustReport:
        judged = None
        if checkout and (checkout.commit or not checkout.is_team_view):
            judged = Judged(
                against="team_view" if checkout.is_team_view else "checkout",
                repository=checkout.repository,
                checkout=checkout.name or None,
                branch=checkout.branch or None,
                commit=checkout.commit or None,
                reported_at=checkout.reported_at,
                baseline=self.first.baseline,
            )
        doubt, cause = doubt_of(self.anchors)
        return TrustReport(
            integrity=self.integrity,
            trust=self.trust,
            doubt=doubt,
            doubt_cause=cause,
            anchors=self.anchors,
            judged=judged,
        )


class TrustEvaluator:
    """Some memories' active anchors, and the findings for them in some checkouts and in the team views."""

    def __init__(
        self,
        memory_ids: Collection[UUID],
        checkout_ids: Collection[UUID],
        pending: Mapping[UUID, int] = _NONE_PENDING,
    ) -> None:
        """`pending` numbers the baselines of pending revisions, which stand in for those memories' own."""
        stored = (AnchorRow(*row) for row in sql.run(_ANCHORS, memories=list(memory_ids)))
        anchors = [row for row in stored if min(row.baseline, 0) == pending.get(row.memory_id, 0)]
        self.anchors: dict[UUID, list[AnchorRow]] = defaultdict(list)
        for anchor in anchors:
            self.anchors[anchor.memory_id].append(anchor)
        views = map(team_view_id, {anchor.repository for anchor in anchors})
        self.checkouts = checkouts_by_id([*checkout_ids, *views])
        self._findings: dict[UUID | None, dict[UUID, FindingRow]] = defaultdict(dict)
        rows = sql.run(_FINDINGS, checkouts=list(self.checkouts), anchors=[anchor.id for anchor in anchors])
        for checkout, anchor_id, *finding in rows:
            self._findings[checkout][anchor_id] = FindingRow(*finding)
        # Judged here, so that nobody waits for the worker and no later batch or baseline is overlooked.
        for listing in (checkout for checkout in self.checkouts.values() if checkout.is_listing):
            self._findings[listing.id] = {
                anchor_id: _NO_FINDING._replace(
                    state=found.state, reason=found.reason, moved_to=found.moved_to
                )
                for anchor_id, found in judge_listing(listing, [anchor.id for anchor in anchors]).items()
            }

    def use(
        self, principal: Principal, report: PartialReport, own: Mapping[str, UUID], order: list[UUID]
    ) -> None:
        """Takes the findings of the caller's checkout from its request. `order` is that of the memories."""
        for repository, checkout in own.items():
            about = report.model_dump(include={"name", "branch", "commit"})
            self.checkouts[checkout] = Checkout(
                owner=principal.key, repository=repository, reported_at=timezone.now(), **about
            )
            anchor_ids = [anchor.id for memory_id in order for anchor in self.anchors[memory_id]]
            self._findings[checkout] = {
                anchor_id: FindingRow(
                    **found.model_dump(mode="json", exclude={"evidence"}),
                    landed=False,
                    evidence=found.evidence.model_dump_json() if found.evidence else None,
                )
                for anchor_id, found in partial_reports.findings_for(
                    principal, repository, report, anchor_ids
                ).items()
            }

    def repository_of(self, memory_id: UUID) -> str | None:
        return self.anchors[memory_id][0].repository if self.anchors[memory_id] else None

    def evaluate(self, memory_id: UUID, checkout: UUID | None) -> BaselineTrust:
        """The baseline that fits best. It counts as a whole: halves of two never add up to trust."""
        anchors = self.anchors[memory_id]
        view = team_view_id(anchors[0].repository)
        disputed = checkout == view and view in self.checkouts and bool(self.checkouts[view].disputed_by)
        here, on_default_branch = self._findings[checkout], self._findings[view]
        if self._at_same_commit(checkout, view):
            here = {
                row.id: _with_team_view_history(here[row.id], on_default_branch.get(row.id))
                for row in anchors
                if row.id in here
            }
        candidates = []
        for _, rows in groupby(anchors, attrgetter("baseline")):
            baseline = list(rows)
            shown = [_shown(anchor, here.get(anchor.id), on_default_branch) for anchor in baseline]
            candidates.append(BaselineTrust(baseline[0], shown))
        best = max(candidates, key=_baseline_rank)
        if best.first.reworded_at and best.trust == "trusted":
            best = best._replace(anchors=list(map(_reworded, best.anchors)))
        return best._replace(anchors=list(map(_disputed, best.anchors))) if disputed else best

    def _at_same_commit(self, checkout: UUID | None, view: UUID) -> bool:
        if checkout not in self.checkouts or view not in self.checkouts:
            return False
        return self.checkouts[checkout].commit == self.checkouts[view].commit


def _reworded(anchor: ShownAnchor) -> ShownAnchor:
    return ShownAnchor(target=anchor.target, state="unverified", reason="reworded", moved_to=anchor.moved_to)


def _disputed(anchor: ShownAnchor) -> ShownAnchor:
    if anchor.reason in ("no_baseline", "not_at_commit"):
        return anchor
    return ShownAnchor(target=anchor.target, state="unverified", reason="team_view_disputed")


def _with_team_view_history(finding: FindingRow, in_team_view: FindingRow | None) -> FindingRow:
    """A shallow or rewritten clone cannot tell if the code arrived. A team view of the same commit can."""
    if not finding.unreached or not in_team_view or in_team_view.state not in DRIFTED:
        return finding
    return finding._replace(unreached=in_team_view.unreached, landed=in_team_view.landed)


def _baseline_rank(result: BaselineTrust) -> tuple[bool, bool, float, bool, int]:
    in_place = all(anchor.state == "valid" for anchor in result.anchors)
    # A baseline from code that never came here must not hide that the code which did come has changed.
    return result.trust == "trusted", result.arrived, result.integrity, in_place, result.first.baseline


def _shown(
    anchor: AnchorRow, finding: FindingRow | None, on_default_branch: Mapping[UUID, FindingRow]
) -> ShownAnchor:
    if anchor.problem:
        return ShownAnchor(
            target=anchor.target, state="unverified", reason="not_at_commit", problem=anchor.problem
        )
    if anchor.baseline == NO_BASELINE:
        problem = f"No client has had commit {anchor.commit[:10]} yet." if anchor.commit else None
        return ShownAnchor(target=anchor.target, state="unverified", reason="no_baseline", problem=problem)
    if finding is None or not finding.state:
        return ShownAnchor(target=anchor.target, state="unverified", reason="not_reported")
    if finding.unreached and not finding.landed:
        reason = finding.unreached
        if reason in _NOT_ARRIVED and (merged := on_default_branch.get(anchor.id)):
            reason = "behind" if merged.landed else "awaiting_merge"
        return ShownAnchor(target=anchor.target, state="unverified", reason=reason)
    return ShownAnchor(
        target=anchor.target,
        state=finding.state,
        reason=None if finding.reason in ("", CHANGED_AROUND, BROKEN) else finding.reason,
        changed_around=finding.reason == CHANGED_AROUND,
        is_broken=finding.reason == BROKEN,
        moved_to=finding.moved_to or None,
        changed_uses=finding.changed_uses,
        evidence=_evidence(finding),
    )


def _evidence(finding: FindingRow) -> Evidence | None:
    if finding.state != "changed" or not finding.evidence:
        return None
    # Unvalidated, since a redaction may have made a name longer.
    return Evidence.model_construct(**json.loads(finding.evidence))


def locate(principal: Principal, checkout: CheckoutName | None) -> dict[str, UUID]:
    """The id that the caller's reports are stored under, by repository. Empty if that is not registered."""
    if checkout is None:
        return {}
    is_looked_up = isinstance(checkout, RegisteredCheckout)
    repository = checkout.repository if is_looked_up else find_repository(principal, checkout.repository)
    return {repository: checkout_id(principal.key, repository, checkout.id)} if repository else {}


def trust_reports(
    principal: Principal,
    memories: Sequence[Memory],
    checkout: CheckoutName | None,
    pending: Mapping[UUID, int] = _NONE_PENDING,
) -> list[TrustReport]:
    """Each memory's trust: in the caller's checkout if it is anchored there, or else in the team view."""
    anchored = [memory.id for memory in memories if memory.anchored]
    if not anchored:
        return [TrustReport() for _ in memories]
    own = locate(principal, checkout)
    evaluator = TrustEvaluator(anchored, list(own.values()), pending)
    if checkout and checkout.partial:
        evaluator.use(principal, checkout.partial, own, anchored)
    reports: dict[UUID, TrustReport] = {}
    earlier_versions: dict[UUID, int] = {}
    for memory_id in anchored:
        repository = evaluator.repository_of(memory_id)
        if repository is None:
            continue
        if repository and not principal.covers(repository):
            reports[memory_id] = TrustReport(integrity=0, trust="unverified", anchors=[_HIDDEN])
            continue
        where = own.get(repository) or team_view_id(repository)
        result = evaluator.evaluate(memory_id, where)
        reports[memory_id] = result.report(evaluator.checkouts.get(where))
        if result.previous_wording:
            earlier_versions[memory_id] = result.previous_wording
    if earlier_versions:
        for memory_id, wording in wordings_at(earlier_versions).items():
            reports[memory_id].previous_wording = wording
    return [reports.get(memory.id) or TrustReport() for memory in memories]
