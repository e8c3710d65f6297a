"""Background work: updating cached trust, announcing drift on the default branch, and the daily counts."""

from dataclasses import replace
from datetime import timedelta

from django.db.models import Count
from django.utils import timezone

from memories.anchors.doubt import doubt_of
from memories.anchors.events import AnchorDrifted, AnchorEvent, AnchorMoved, AnchorRecovered, anchor_stream
from memories.anchors.models import Anchor, CachedTrust, Checkout, DailyTrustCount
from memories.anchors.schemas import ShownAnchor
from memories.anchors.trust import BaselineTrust, TrustEvaluator
from memories.facets.models import MemoryFacets
from memories.facets.recounting import recount
from memories.models import Memory
from stoat_common.anchors.states import DRIFTED
from stoat_common.anchors.targets import Target
from streams import log
from streams.log.wakeups import refresh_pages
from streams.tenancy import current, lock
from streams.tenancy.principal import Actor, Principal

_BATCH = 200
_RECOUNT_AFTER = timedelta(minutes=15)
_NOTHING_ANNOUNCED = ["valid", None]


def is_pending() -> bool:
    return CachedTrust.objects.filter(pending=True).exists()


def check_pending() -> bool:
    """Updates a batch of pending rows, and returns whether more may be waiting."""
    waiting = CachedTrust.objects.filter(pending=True).select_related("memory").defer("memory__body")
    batch = list(waiting.select_for_update(skip_locked=True, of=["self"])[:_BATCH])
    evaluator = TrustEvaluator(
        {cached.memory_id for cached in batch}, {cached.checkout_id for cached in batch}
    )
    in_team_views = [cached.memory_id for cached in batch if cached.of_team_view]
    for cached in batch:
        checkout = evaluator.checkouts[cached.checkout_id]
        if evaluator.repository_of(cached.memory_id) == checkout.repository:
            _update_cached_trust(cached, checkout, evaluator.evaluate(cached.memory_id, checkout.id))
        else:
            cached.delete()
    if in_team_views:
        recount(*in_team_views)
        refresh_pages(current().team_id)
        DailyTrustCount.objects.filter(day=timezone.localdate()).update(
            counted_at=timezone.now() - _RECOUNT_AFTER
        )
    return len(batch) == _BATCH


def _update_cached_trust(cached: CachedTrust, checkout: Checkout, result: BaselineTrust) -> None:
    if not result.arrived:
        cached.since = result.first.taken_at
    elif result.trust != cached.trust:
        cached.since = timezone.now()
    cached.pending, cached.trust, cached.awaiting_merge = False, result.trust, not result.arrived
    cached.doubt = doubt_of(result.anchors)[0] or ""
    if checkout.is_team_view and not (cached.memory.archived or cached.memory.provisional):
        earlier = [*cached.announced, *[_NOTHING_ANNOUNCED] * len(result.anchors)]
        cached.announced = [
            _announce(cached.memory, checkout, anchor, before)
            for anchor, before in zip(result.anchors, earlier, strict=False)
        ]
    cached.save(update_fields=["pending", "trust", "doubt", "awaiting_merge", "since", "announced"])


def _announce(
    memory: Memory, view: Checkout, anchor: ShownAnchor, before: list[str | None]
) -> list[str | None]:
    """Appends an event if the anchor drifted, moved or recovered. Returns its [state, place, doubt]."""
    if anchor.state == "unverified":
        return before
    now = [anchor.state, _new_place(anchor), doubt_of([anchor])[0]]
    payload_class: type[AnchorEvent] | None = None
    if anchor.state in DRIFTED:
        is_worse = now[2] == "high" and before[2:] in (["low"], [None])  # older rows have no doubt
        payload_class = AnchorDrifted if anchor.state != before[0] or is_worse else None
    elif before[0] in DRIFTED:
        payload_class = AnchorRecovered
    elif now[1] not in (None, before[1]):
        payload_class = AnchorMoved
    if payload_class:
        payload = payload_class(
            anchor=anchor.target,
            state=anchor.state,
            moved_to=anchor.moved_to,
            repository=view.repository,
            branch=view.branch,
            commit=view.commit,
        )
        reporter = replace(Principal.server(view.team_id), actor=Actor.model_validate(view.reported_by))
        stream = anchor_stream(memory.id)
        log.append(
            reporter, stream, payload, repository=view.repository, plan=memory.plan, subjects=[memory.id]
        )
    return now


def _new_place(anchor: ShownAnchor) -> str | None:
    """Where the anchor moved. A line range that only shifted within its file does not count."""
    path, _, selector = (anchor.moved_to or "").rpartition("#")
    if Target(path, selector).lines:
        return None if anchor.target.startswith(f"{path}#") else path
    return anchor.moved_to


def tally_is_due() -> bool:
    fresh = DailyTrustCount.objects.filter(
        day=timezone.localdate(), counted_at__gt=timezone.now() - _RECOUNT_AFTER
    )
    return not fresh.exists() and Anchor.objects.exists()


def tally_trust(team_id: int) -> None:
    lock("trust tally")
    provisional = Memory.objects.filter(provisional=True).values("id")
    live = MemoryFacets.objects.filter(archived=False, owner=0).exclude(memory_id__in=provisional)
    counts = dict(live.values_list("trust").annotate(Count("memory_id")).order_by())
    DailyTrustCount.objects.update_or_create(
        team_id=team_id,
        day=timezone.localdate(),
        defaults={"counts": counts, "counted_at": timezone.now()},
    )
