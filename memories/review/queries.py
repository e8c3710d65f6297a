"""The review lists. For callers who see the whole team."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from memories.anchors.clientless.problems import without_baseline
from memories.anchors.queries import drifted, long_unmerged
from memories.models import Link, Memory
from memories.queries import id_array
from memories.review.models import DuplicatePair
from memories.supersession import superseded_ids
from streams.tenancy import current
from streams.tenancy.principal import Principal


def review_lists() -> dict[str, QuerySet[Any]]:
    """Memories with `since`, the links that say two contradict, and duplicate pairs."""
    superseded = id_array(superseded_ids(Principal.server(current().team_id)))

    def in_use(through: str = "") -> Q:
        return Q((f"{through}archived", False)) & ~Q((f"{through}id__in", superseded))

    memories = Memory.objects.filter(in_use())
    related = Link.objects.filter(source=OuterRef("newer"), target=OuterRef("older"))
    related_back = Link.objects.filter(source=OuterRef("older"), target=OuterRef("newer"))
    return {
        "drifted": drifted(memories),
        "unmerged": long_unmerged(memories).order_by("since", "slug"),
        "unverifiable": without_baseline(memories).order_by("-since", "slug"),
        "contradictions": Link.objects.filter(in_use("source__"), in_use("target__"), relation="contradicts")
        .select_related("source", "target")
        .order_by("-source__updated_at", "source_id", "target_id"),
        # Whoever linked two memories has seen both.
        "duplicates": DuplicatePair.objects.filter(in_use("newer__"), in_use("older__"), dismissed=False)
        .filter(~Exists(related), ~Exists(related_back))
        .select_related("newer", "older")
        .order_by("-likeness", "-id"),
    }
