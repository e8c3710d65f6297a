"""From what a client found at an author's commit to the anchors that waited for it."""

import uuid

from django.db.models import QuerySet

from memories.anchors.clientless.events import BaselineEvent, BaselineFailed, BaselineTaken
from memories.anchors.models import NO_BASELINE, Anchor, AnchorBlobs
from memories.events import MemoryRedacted
from streams.log.payloads import projection
from streams.models import Event


def _waiting(event: Event, payload: BaselineEvent) -> QuerySet[Anchor]:
    return Anchor.objects.filter(
        memory_id=event.subjects[0], version=payload.anchored_at, baseline=NO_BASELINE
    )


@projection
def baseline_taken(event: Event, payload: BaselineTaken) -> None:
    if payload.anchoring is None:
        return
    for anchor in _waiting(event, payload):
        taken = payload.anchoring.baselines[0].anchors[anchor.position]
        Anchor.objects.filter(id=anchor.id).update(
            id=uuid.uuid5(anchor.id, "taken"),  # so that every client fetches it again
            baseline=1,
            fingerprints=taken.fingerprints,
            committed=True,
            commit=payload.commit,
        )


@projection
def baseline_failed(event: Event, payload: BaselineFailed) -> None:
    waiting = _waiting(event, payload)
    waiting.update(commit="")  # no other client needs to try
    for position, problem in payload.problems.items():
        waiting.filter(position=position).update(problem=problem, author=payload.author)


@projection
def forget_blobs(event: Event, payload: MemoryRedacted) -> None:
    AnchorBlobs.objects.filter(memory_id=event.stream).delete()
