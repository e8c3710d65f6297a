"""The worker's part: weigh what was reported, announce drift on the default branch, and keep the tally."""

import uuid
from dataclasses import replace
from datetime import timedelta

from django.db.models import Count
from django.utils import timezone

from memories.anchors.events import AnchorDrifted, AnchorEvent, AnchorMoved, AnchorRecovered
from memories.anchors.models import Anchor, CachedTrust, Checkout, DailyTrustCount
from memories.anchors.queries import with_team_trust
from memories.anchors.schemas import ShownAnchor
from memories.anchors.trust import BaselineVerdict, Evidence
from memories.models import Memory
from stoat_common.anchors.states import DRIFTED
from stoat_common.anchors.targets import Target
from streams import log
from streams.tenancy import lock
from streams.tenancy.principal import Actor, Principal

_BATCH = 200
_RECOUNT_AFTER = timedelta(minutes=15)
_UNTOUCHED = ["valid", None]


def is_pending() -> bool:
    return CachedTrust.objects.filter(pending=True).exists()


def check_pending() -> bool:
    """Settles a batch of pending verdicts, and returns whether more may be waiting."""
    waiting = CachedTrust.objects.filter(pending=True).select_related("memory").defer("memory__body")
    verdicts = list(waiting.select_for_update(skip_locked=True, of=["self"])[:_BATCH])
    evidence = Evidence(
        {verdict.memory_id for verdict in verdicts}, {verdict.checkout_id for verdict in verdicts}
    )
    for verdict in verdicts:
        checkout = evidence.checkouts[verdict.checkout_id]
        if evidence.repository_of(verdict.memory_id) == checkout.repository:
            _settle(verdict, checkout, evidence.weigh(verdict.memory_id, checkout.id))
        else:
            verdict.delete()
    if any(verdict.of_team_view for verdict in verdicts):
        DailyTrustCount.objects.filter(day=timezone.localdate()).update(
            counted_at=timezone.now() - _RECOUNT_AFTER
        )
    return len(verdicts) == _BATCH


def _settle(verdict: CachedTrust, checkout: Checkout, weighed: BaselineVerdict) -> None:
    if not weighed.arrived:
        verdict.since = weighed.first.taken_at
    elif weighed.trust != verdict.trust:
        verdict.since = timezone.now()
    verdict.pending, verdict.trust, verdict.awaiting_merge = False, weighed.trust, not weighed.arrived
    if checkout.is_team_view and not verdict.memory.archived:
        earlier = [*verdict.announced, *[_UNTOUCHED] * len(weighed.anchors)]
        verdict.announced = [
            _announce(verdict.memory, checkout, anchor, before)
            for anchor, before in zip(weighed.anchors, earlier, strict=False)
        ]
    verdict.save(update_fields=["pending", "trust", "awaiting_merge", "since", "announced"])


def _announce(
    memory: Memory, view: Checkout, anchor: ShownAnchor, before: list[str | None]
) -> list[str | None]:
    """Appends the news about one anchor, if there is any, and returns what the log now says of it."""
    if anchor.state == "unverified":
        return before
    now = [anchor.state, _new_place(anchor)]
    payload_class: type[AnchorEvent] | None = None
    if anchor.state in DRIFTED:
        payload_class = AnchorDrifted if anchor.state != before[0] else None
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
        stream = uuid.uuid5(memory.id, "anchors")
        log.append(
            reporter, stream, payload, repository=view.repository, plan=memory.plan, subjects=[memory.id]
        )
    return now


def _new_place(anchor: ShownAnchor) -> str | None:
    """Lines slide up and down their file all day, which is no news."""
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
    live = with_team_trust(Memory.objects.filter(archived=False))
    counts = dict(live.values_list("team_trust").annotate(Count("id")).order_by())
    DailyTrustCount.objects.update_or_create(
        team_id=team_id,
        day=timezone.localdate(),
        defaults={"counts": counts, "counted_at": timezone.now()},
    )
