"""Which memory holds in a checkout. Whatever shows memories asks `holdings`, directly or by `in_force`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Q, QuerySet

from memories.anchors import partial_reports
from memories.anchors.checkouts import team_view_id
from memories.anchors.clientless.verdicts import exact_markers
from memories.anchors.models import NO_BASELINE, Anchor, AnchorFinding, Checkout
from memories.anchors.schemas import CheckoutName, TrustReport
from memories.anchors.trust import locate, trust_reports
from memories.fields import changes_wording
from memories.models import Memory
from memories.pending.models import PendingChange
from memories.queries import live_memories
from memories.supersession import EVERY_PLACE, find_supersessions
from streams.tenancy.principal import Principal

# A marker's state says how its code is there: as it was, edited again on its branch, or so it seems.
_EXACT, _EDITED, _LIKELY = "valid", "moved", "changed"


@dataclass
class Holding:
    """What one checkout makes of a memory."""

    memory: Memory  # with the changes that apply there; never to be saved
    applied: list[PendingChange] = field(default_factory=list)  # in the order in which they apply
    waiting: list[PendingChange] = field(default_factory=list)
    # The memories that this one is to supersede, by changes whose code is not there.
    precursor_ids: list[UUID] = field(default_factory=list)

    @property
    def successor_ids(self) -> list[UUID]:
        return [change.successor_id for change in self.applied if change.successor_id]

    @property
    def revision(self) -> PendingChange | None:
        return next((change for change in reversed(self.applied) if change.action == "revise"), None)

    @property
    def baseline(self) -> int | None:
        """The number of the pending baseline that stands in for the memory's own."""
        anchored = [change for change in self.applied if change.anchoring and change.anchoring["baselines"]]
        return -anchored[-1].version if anchored else None


def holdings(
    principal: Principal, memories: Sequence[Memory], checkout: CheckoutName | None
) -> list[Holding]:
    """With no checkout, those of the team view. It makes no query unless a change is pending."""
    found = {memory.id: Holding(memory) for memory in memories}
    concerned = [memory.id for memory in memories if memory.has_pending]
    if not concerned:
        return [found[memory.id] for memory in memories]
    precursors = PendingChange.objects.filter(successor_id__in=concerned).values("memory_id")
    stored = PendingChange.objects.filter(Q(memory_id__in=concerned) | Q(memory_id__in=precursors))
    changes = list(stored.select_related("memory").order_by("version"))
    states = _marker_states(principal, changes, checkout)
    by_memory: dict[Memory, list[PendingChange]] = defaultdict(list)
    for change in changes:
        by_memory[change.memory].append(change)
    for memory, own in by_memory.items():
        applied = _applied(principal, memory, own, states, checkout)
        waiting = [change for change in own if change not in applied]
        if memory.id in found:
            holding = found[memory.id]
            holding.memory, holding.applied, holding.waiting = _changed(memory, applied), applied, waiting
        for change in waiting:
            if change.successor_id in found:
                found[change.successor_id].precursor_ids.append(memory.id)
    return [found[memory.id] for memory in memories]


def _marker_states(
    principal: Principal, changes: Sequence[PendingChange], checkout: CheckoutName | None
) -> dict[PendingChange, set[str]]:
    """The states of each change's markers. A marker whose code has not arrived has the empty one."""
    own = locate(principal, checkout)
    where = {change: own.get(change.repository) or team_view_id(change.repository) for change in changes}
    markers = Anchor.objects.filter(
        memory_id__in={change.memory_id for change in changes}, is_pending=True, baseline=NO_BASELINE
    )
    findings = AnchorFinding.objects.filter(
        checkout__in=Checkout.objects.filter(id__in=set(where.values()), disputed_by=""),
        anchor_id__in=markers.values("id"),
        unreached="",
    )
    reported = {(finding.checkout_id, finding.anchor_id): finding.state for finding in findings}
    for listing in Checkout.objects.filter(id__in=own.values(), listed_files__isnull=False):
        reported |= {(listing.id, marker_id): _EXACT for marker_id in exact_markers(listing, markers)}
    if checkout and checkout.partial:
        for repository, here in own.items():
            ids = list(markers.values_list("id", flat=True))
            sent = partial_reports.findings_for(principal, repository, checkout.partial, ids)
            reported |= {(here, key): "" if found.unreached else found.state for key, found in sent.items()}
    marker_ids = defaultdict(list)
    for memory_id, version, marker_id in markers.values_list("memory_id", "version", "id"):
        marker_ids[memory_id, version].append(marker_id)
    return {
        change: {
            reported.get((where[change], marker_id), "")
            for marker_id in marker_ids[change.memory_id, change.version]
        }
        or {""}
        for change in changes
    }


def _applied(
    principal: Principal,
    memory: Memory,
    changes: list[PendingChange],
    states: dict[PendingChange, set[str]],
    checkout: CheckoutName | None,
) -> list[PendingChange]:
    """The changes whose code is there. One whose code is there exactly has the last word."""
    certain = [change for change in changes if states[change] <= {_EXACT, _EDITED}]
    if certain:
        return sorted(certain, key=lambda change: states[change] == {_EXACT})
    likely = [
        change for change in changes if states[change] <= {_EXACT, _EDITED, _LIKELY} and not change.overtaken
    ]
    # A guess never displaces a memory that still fits the code.
    if not likely or _fits(trust_reports(principal, [memory], checkout)[0]):
        return []
    return [change for change in likely if change.branch == likely[-1].branch]


def _fits(report: TrustReport) -> bool:
    return report.trust != "stale" and not any(anchor.changed_uses for anchor in report.anchors)


def _changed(stored: Memory, changes: Sequence[PendingChange]) -> Memory:
    memory = copy(stored)
    for change in changes:
        if change.action == "revise":  # one branch's title never goes with another's body
            memory.title, memory.body = stored.title, stored.body
        for name, value in change.edits.items():
            setattr(memory, name, value)
        if changes_wording(change.edits):
            memory.revised_by, memory.vouched_by = change.actor, []
        if change.anchoring:
            memory.anchored = bool(change.anchoring["targets"])
        memory.archived |= change.action == "archive"
    return memory


def stand_ins(
    principal: Principal,
    memories: Sequence[Memory],
    checkout: CheckoutName | None,
    places: Q = EVERY_PLACE,
    narrow: Callable[[QuerySet[Memory]], QuerySet[Memory]] = QuerySet.all,
) -> list[list[Memory]]:
    """What the checkout is given for each memory: itself as it reads there, others, or nothing.

    Others must be in `places`, and pass the caller's filters, which `narrow` applies.
    """

    def given_for(holding: Holding) -> list[Memory]:
        if holding.memory.archived:
            return []
        if holding.successor_ids:
            successors = live_memories(principal, places).filter(id__in=holding.successor_ids)
            if ids := list(successors.values_list("id", flat=True)):
                latest = find_supersessions(principal, ids, places).latest(ids)
                return read({newest for one in ids for newest in latest.get(one, {one})})
        if holding.precursor_ids and _is_of_another_branch(principal, holding, checkout):
            return read(set(holding.precursor_ids))
        return [holding.memory]

    def read(ids: set[UUID]) -> list[Memory]:
        others = narrow(live_memories(principal, places)).filter(id__in=ids).order_by("slug")
        held = [holding.memory for holding in holdings(principal, list(others), checkout)]
        superseded = find_supersessions(principal, ids, places).superseded
        return [memory for memory in held if not memory.archived and memory.id not in superseded]

    return [given_for(holding) for holding in holdings(principal, memories, checkout)]


def _is_of_another_branch(principal: Principal, successor: Holding, checkout: CheckoutName | None) -> bool:
    """Whether a successor was written for the unmerged code. One that stood before it stays in recall."""
    memory = successor.memory
    if memory.anchored:
        [report] = trust_reports(principal, [memory], checkout)
        return any(anchor.reason == "awaiting_merge" for anchor in report.anchors)
    return PendingChange.objects.filter(successor_id=memory.id, actor=memory.author).exists()


def in_force(
    principal: Principal, memories: Sequence[Memory], checkout: CheckoutName | None, places: Q = EVERY_PLACE
) -> list[Memory]:
    """The `stand_ins` of these memories as one list, in their order."""
    groups = stand_ins(principal, memories, checkout, places)
    return list(dict.fromkeys(memory for group in groups for memory in group))
