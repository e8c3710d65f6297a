"""Reads of anchors, checkouts and cached trust."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import accumulate, groupby
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Case, Count, Func, OuterRef, Q, QuerySet, When
from django.utils import timezone

from memories.anchors.checkouts import team_view_id
from memories.anchors.models import (
    NO_BASELINE,
    TEAM,
    Anchor,
    AnchorFinding,
    CachedTrust,
    Checkout,
    DailyTrustCount,
)
from memories.anchors.schemas import Anchored, CheckoutName, TrustReport
from memories.anchors.trust import TrustEvaluator, locate
from memories.baselines import StoredAnchor, StoredBaseline
from memories.models import Memory
from stoat_common.anchors.doubt import MOST_DOUBTFUL_FIRST
from stoat_common.anchors.states import INTACT
from streams.tenancy.principal import Principal
from streams.tenancy.viewer import Viewer

UNMERGED_TOO_LONG = timedelta(days=14)
_RECENT_CHECKOUTS = 10


def _visible_repositories(principal: Principal, through: str = "") -> Q:
    """Rows whose repository the caller may know of."""
    if principal.repositories is None:
        return Q()
    return Q((f"{through}repository__in", ["", *principal.repositories]))


def anchored_at(
    principal: Principal, path: str, repository: str | None, checkout: CheckoutName | None
) -> set[UUID]:
    """The memories with an anchor in this file or folder, or one that has moved there.

    Not a subquery, which Postgres would repeat for each memory of a team that it has no statistics on.
    """
    in_use = Q(active=True) | Q(baseline__lt=NO_BASELINE)
    anchors = Anchor.objects.filter(_visible_repositories(principal), in_use)
    if repository is not None:
        anchors = anchors.filter(repository__in=["", repository])
    if path == ".":
        return set(anchors.values_list("memory_id", flat=True))
    own = locate(principal, checkout)
    found = anchors.filter(_under("target", path)).values_list("memory_id", flat=True)
    if repository:
        where = own.get(repository) or team_view_id(repository)
        moved = AnchorFinding.objects.filter(_under("moved_to", path), checkout_id=where).exclude(moved_to="")
        found = found.union(anchors.filter(id__in=moved.values("anchor_id")).values_list("memory_id"))
    return set(found)


def _under(column: str, path: str) -> Q:
    """Prefixes as ranges: under row-level security, LIKE cannot use an index."""
    found = Q((f"{column}__in", [path, f"{path} is absent"]))
    for start in ("#", "/", " contains ", " lacks "):
        end = start[:-1] + chr(ord(start[-1]) + 1)
        found |= Q((f"{column}__gte", path + start), (f"{column}__lt", path + end))
    return found


def possibly_untrusted(
    principal: Principal, checkout: CheckoutName, *, changed_uses: bool = False
) -> QuerySet[Memory]:
    """The memories with an anchor that is not intact in the checkout. Another baseline may still fit."""
    own = locate(principal, checkout)
    is_fine = Q(state__in=INTACT, changed_uses=[]) if changed_uses else Q(state__in=INTACT)
    doubtful = AnchorFinding.objects.filter(checkout_id__in=list(own.values())).exclude(is_fine)
    return Memory.objects.filter(id__in=doubtful.values("memory_id"))


def count_within(memories: Sequence[Memory], anchors: int) -> int:
    """How many of the first memories have at most that many active anchors between them. At least one."""
    active = Anchor.objects.filter(memory__in=memories, active=True)
    counts = dict(active.values_list("memory_id").annotate(Count("id")))
    totals = accumulate(counts.get(memory.id, 0) for memory in memories)
    return max(1, sum(total <= anchors for total in totals))


def anchoring_of(principal: Principal, memories: Sequence[Memory]) -> dict[UUID, Anchored]:
    """Each memory's anchors and active baselines, the oldest baseline first."""
    anchors = Anchor.objects.filter(_visible_repositories(principal), memory__in=memories, active=True)
    found: dict[UUID, Anchored] = defaultdict(Anchored)
    in_order = anchors.order_by("memory_id", "baseline", "position")
    for (memory_id, number), group in groupby(in_order, attrgetter("memory_id", "baseline")):
        rows = list(group)
        found[memory_id].anchors = [row.target for row in rows]
        if number != NO_BASELINE:
            shared = {name: getattr(rows[0], name) for name in ("repository", "commit", "branch", "checkout")}
            taken = [StoredAnchor.model_validate(row, from_attributes=True) for row in rows]
            found[memory_id].baselines.append(StoredBaseline(**shared, anchors=taken))
    return {memory.id: found[memory.id] for memory in memories}


def pending_checks(principal: Principal) -> int:
    """How many checkouts have a report that the worker has not processed yet."""
    waiting = CachedTrust.objects.filter(_visible_repositories(principal, "checkout__"), pending=True)
    return waiting.filter(Viewer.of(principal).rows("memory")).values("checkout").distinct().count()


def _with_team_verdict(memories: QuerySet[Memory], **verdict: Any) -> QuerySet[Any]:
    """Those whose cached trust in the team view has these values. Adds `since`, `doubt_rank` and `view`."""
    verdicts = CachedTrust.objects.filter(of_team_view=True, **verdict)
    ranks = [When(doubt=doubt or "", then=rank) for rank, doubt in enumerate(MOST_DOUBTFUL_FIRST)]
    own = verdicts.filter(memory=OuterRef("id"))[:1]
    # As an array, so that each memory is looked up. For a join, the planner would read them all.
    ids = Func(ArraySubquery(verdicts.values("memory_id")), template="(SELECT unnest(%(expressions)s))")
    return memories.filter(id__in=ids).annotate(
        since=own.values("since"), doubt_rank=own.values(rank=Case(*ranks)), view=own.values("checkout")
    )


def drifted(memories: QuerySet[Memory]) -> QuerySet[Any]:
    """The memories that are stale in the team view, the most doubtful first, and then the latest."""
    return _with_team_verdict(memories, trust="stale").order_by("doubt_rank", "-since", "slug")


def long_unmerged(memories: QuerySet[Memory]) -> QuerySet[Any]:
    return _with_team_verdict(memories, awaiting_merge=True, since__lt=timezone.now() - UNMERGED_TOO_LONG)


def trust_by_day(days: int) -> dict[date, dict[str, int]]:
    """Live memories by their trust in the team view. Days before the first anchor are absent."""
    tallies = DailyTrustCount.objects.filter(day__gt=timezone.localdate() - timedelta(days=days))
    return dict(tallies.order_by("day").values_list("day", "counts"))


def team_views(principal: Principal) -> QuerySet[Checkout]:
    return Checkout.objects.filter(_visible_repositories(principal), owner=TEAM).order_by("repository")


def recent_checkouts(principal: Principal) -> QuerySet[Checkout]:
    return (
        Checkout.objects.filter(_visible_repositories(principal)).exclude(owner=TEAM).order_by("-reported_at")
    )


def states_of(principal: Principal, memory: Memory) -> list[tuple[Checkout, TrustReport]]:
    """A memory's anchors in the team view, if there is one, and then in the latest checkouts to report."""
    repository = Anchor.objects.filter(memory=memory, active=True).values("repository")[:1]
    checkouts = [
        *team_views(principal).filter(repository__in=repository).exclude(commit=""),
        *recent_checkouts(principal).filter(repository__in=repository)[:_RECENT_CHECKOUTS],
    ]
    evaluator = TrustEvaluator([memory.id], [checkout.id for checkout in checkouts])
    return [(checkout, evaluator.evaluate(memory.id, checkout.id).report(checkout)) for checkout in checkouts]
