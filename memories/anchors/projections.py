"""From a memory's events to its anchors."""

import uuid
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db.models.fields.json import KT

from accounts.events import RepositoryFolded
from memories.anchors.checkouts import delete_checkouts
from memories.anchors.models import NO_BASELINE, Anchor, AnchorFinding, CachedTrust, Checkout
from memories.baselines import MAX_BASELINES, Anchoring
from memories.events import MemoryRedacted, MemoryRevised
from memories.models import Memory
from streams.log.payloads import projection
from streams.models import Event


def replace_anchors(event: Event, anchoring: Anchoring) -> None:
    if event.version > 1:
        Anchor.objects.filter(memory_id=event.stream, is_pending=False).delete()
    Memory.objects.filter(id=event.stream).update(anchored=bool(anchoring.targets))
    create_anchors(event, anchoring, first_baseline=1)
    if len(anchoring.baselines) > 1:
        _retire_baselines(event)


def add_baseline(event: Event, anchoring: Anchoring) -> None:
    last = max(Anchor.objects.filter(memory_id=event.stream).values_list("baseline", flat=True))
    create_anchors(event, anchoring, first_baseline=last + 1)
    _retire_baselines(event)


def withdraw_baseline(event: Event, version: int) -> None:
    Anchor.objects.filter(memory_id=event.stream, version=version).delete()
    _retire_baselines(event)


def note_rewording(event: Event, payload: MemoryRevised) -> None:
    """Marks baselines that are older than the words. Restoring the old words lets them count again."""
    anchors = Anchor.objects.filter(memory_id=event.stream, is_pending=False)
    if payload.outdates_baselines:
        anchors.filter(reworded_at=None).update(reworded_at=event.version)
    elif payload.outdates_baselines is False:
        anchors.filter(active=True).update(reworded_at=None)


def create_anchors(
    event: Event, anchoring: Anchoring, first_baseline: int, *, is_pending: bool = False
) -> None:
    shared = anchoring.model_dump(include={"repository", "wording", "previous_wording"})
    # With the time, because a restored backup hands out the same versions again.
    id_prefix = f"{event.version}/{event.at.timestamp()}"

    def anchor(baseline: int, position: int, **fields: Any) -> Anchor:
        return Anchor(
            team_id=event.team_id,
            id=uuid.uuid5(event.stream, f"{id_prefix}/{baseline}/{position}"),
            memory_id=event.stream,
            baseline=baseline,
            position=position,
            active=not is_pending,
            is_pending=is_pending,
            version=event.version,
            taken_at=event.at,
            **shared,
            **fields,
        )

    rows = []
    for number, baseline in enumerate(anchoring.baselines, first_baseline):
        origin = baseline.model_dump(include={"commit", "branch", "checkout"})
        rows += [
            anchor(number, position, **vars(one), **origin) for position, one in enumerate(baseline.anchors)
        ]
    if not rows:
        rows = [
            anchor(NO_BASELINE, position, target=target, commit=anchoring.commit)
            for position, target in enumerate(anchoring.targets)
        ]
    Anchor.objects.bulk_create(rows)


def _retire_baselines(event: Event) -> None:
    """Keeps active only the baselines of the latest wording, and of identical ones only the newest."""
    anchors = Anchor.objects.filter(memory_id=event.stream, is_pending=False)
    with_fingerprint = anchors.annotate(
        fingerprint=KT("fingerprints__fingerprint"), follows=KT("fingerprints__follows")
    )
    newest_first = with_fingerprint.order_by("-baseline", "position").values_list(
        "baseline", "wording", "target", "fingerprint", "follows", named=True
    )
    kept: dict[tuple[tuple[str | None, ...], ...], int] = {}
    for number, rows in groupby(newest_first, attrgetter("baseline")):
        baseline = list(rows)
        if baseline[0].wording == newest_first[0].wording and (number != NO_BASELINE or not kept):
            content = tuple((row.target, row.fingerprint, row.follows) for row in baseline)
            kept.setdefault(content, number)
    active = list(kept.values())[:MAX_BASELINES]
    anchors.filter(baseline__in=active, active=False).update(active=True)
    anchors.exclude(baseline__in=active).filter(active=True).update(active=False)


@projection
def forget_anchors(event: Event, payload: MemoryRedacted) -> None:
    CachedTrust.objects.filter(memory_id=event.stream).delete()
    Anchor.objects.filter(memory_id=event.stream).delete()
    # The blank rows stay, because it is by them that each client is told to forget its copy.
    blank: dict[str, Any] = {"state": "", "moved_to": "", "changed_uses": []}
    # Without those that are blank already, so that a replay locks none.
    AnchorFinding.objects.filter(memory_id=event.stream).exclude(**blank).update(**blank)
    AnchorFinding.objects.filter(memory_id=event.stream, evidence__isnull=False).update(evidence=None)
    Memory.objects.filter(id=event.stream).update(anchored=False)


@projection
def fold_anchors(event: Event, payload: RepositoryFolded) -> None:
    Anchor.objects.filter(repository=payload.folded).update(repository=payload.repository)
    delete_checkouts(Checkout.objects.filter(repository=payload.folded))
