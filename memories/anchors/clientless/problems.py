"""Memories whose author named a commit that gave no baseline: for Review, and to tell that author."""

from datetime import timedelta
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from memories.anchors.models import NO_BASELINE, Anchor
from memories.models import Memory
from stoat_common.anchors.records import COMMIT_WAIT_SECONDS
from stoat_common.text import shortened
from streams import sql
from streams.tenancy.principal import Access, Principal
from streams.tenancy.viewer import Viewer

_MAX_NAMED = 3
_ANY_PROBLEM = """
SELECT 1 FROM memories_anchor WHERE team_id = %(team)s AND author = %(token)s AND active LIMIT 1
"""


def without_baseline(memories: QuerySet[Memory]) -> QuerySet[Any]:
    """Those with an anchor that was not at its commit, or whose commit no client has found. Adds `since`."""
    overdue = Q(taken_at__lt=timezone.now() - timedelta(seconds=COMMIT_WAIT_SECONDS)) & ~Q(commit="")
    anchors = Anchor.objects.filter(overdue | ~Q(problem=""), baseline=NO_BASELINE, active=True)
    since = Subquery(anchors.filter(memory=OuterRef("id")).values("taken_at")[:1])
    return memories.filter(id__in=anchors.values("memory_id")).annotate(since=since)


def with_problems(principal: Principal, notice: str | None) -> str | None:
    """Adds to a reply's notice the anchors that this token gave in vain, until they are put right."""
    token = principal.actor.token
    if not token or principal.access < Access.WRITE:
        return notice
    if principal.as_of >= 0 and not _has_problems(principal.team_id, token, principal.as_of):
        return notice
    anchors = Anchor.objects.filter(Viewer.of(principal).rows("memory"), author=token, active=True)
    latest = anchors.filter(memory__archived=False).order_by("-taken_at", "position")[:_MAX_NAMED]
    lines = [
        f"Your memory '{slug}' cannot be verified. {shortened(problem, 300)}"
        for slug, problem in latest.values_list("memory__slug", "problem")
    ]
    if lines:
        lines.append("Call revise_memory with the right anchors and a commit that holds them.")
    return " ".join(filter(None, [notice, *lines])) or None


@lru_cache(maxsize=1000)
def _has_problems(team_id: int, token: UUID, log_position: int) -> bool:
    """Only an event changes the answer, so most recalls need no query."""
    return bool(sql.run(_ANY_PROBLEM, token=token))
