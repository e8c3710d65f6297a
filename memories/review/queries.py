"""The review lists. For callers who see every repository."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from memories.anchors.clientless.problems import without_baseline
from memories.anchors.queries import drifted, long_unmerged
from memories.models import Link, Memory
from memories.pending.models import PendingChange
from memories.queries import id_array, visible_memories
from memories.review.models import DuplicatePair
from memories.supersession import superseded_and_replaced_ids
from memories.usage.queries import reported_wrong
from streams.tenancy.principal import Principal
from streams.tenancy.viewer import Viewer


def review_lists(principal: Principal) -> dict[str, QuerySet[Any]]:
    """Memories with `since`, the links that say two contradict, duplicate pairs, and pending changes."""
    # Any successor settles a pair, but a memory needs upkeep for as long as recall gives it.
    superseded, replaced = map(id_array, superseded_and_replaced_ids(principal))

    def in_use(through: str = "") -> Q:
        seen = Viewer.of(principal).rows(through.removesuffix("__"))
        return (
            seen
            & Q((f"{through}archived", False), (f"{through}provisional", False))
            & ~Q((f"{through}id__in", superseded))
        )

    memories = visible_memories(principal).filter(archived=False).exclude(id__in=replaced)
    kept_up = memories.filter(provisional=False)
    related = Link.objects.filter(source=OuterRef("newer"), target=OuterRef("older"))
    related_back = Link.objects.filter(source=OuterRef("older"), target=OuterRef("newer"))
    return {
        "drifted": drifted(kept_up),
        "wrong": reported_wrong(memories).order_by("-since", "slug"),
        "unmerged": long_unmerged(kept_up).order_by("since", "slug"),
        "unverifiable": without_baseline(kept_up).order_by("-since", "slug"),
        "contradictions": Link.objects.filter(in_use("source__"), in_use("target__"), relation="contradicts")
        .select_related("source", "target")
        .order_by("-source__updated_at", "source_id", "target_id"),
        # Whoever linked two memories has seen both.
        "duplicates": DuplicatePair.objects.filter(in_use("newer__"), in_use("older__"), dismissed=False)
        .filter(~Exists(related), ~Exists(related_back))
        .select_related("newer", "older")
        .order_by("-likeness", "-id"),
        "pending": PendingChange.objects.filter(memory__in=memories)
        .annotate(successor=Subquery(Memory.objects.filter(id=OuterRef("successor_id")).values("slug")))
        .select_related("memory")
        .order_by("since", "memory_id", "version"),
    }
