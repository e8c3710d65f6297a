"""Queries that found nothing, for a team that chooses to keep them: a list of what to write down."""

from collections import Counter, defaultdict
from datetime import date
from typing import NamedTuple

import numpy as np

from accounts.events import append_audit_event
from memories.search.embedder import Embedder, embedder
from memories.search.terms import weighted_terms
from memories.usage.counting import LOCK
from memories.usage.events import UnansweredQueriesErased, UnansweredQueriesKept
from memories.usage.models import UnansweredQuery
from memories.usage.queries import in_repository, keeps_unanswered
from streams.tenancy import lock, try_lock, writing
from streams.tenancy.principal import Access, Principal

_BATCH = 20
_SAME_MEANING = 0.6  # the model's closeness, or without one, the share of words in common
_EXAMPLES = 5


class QueryGroup(NamedTuple):
    queries: list[str]  # the most asked first
    count: int  # type: ignore[assignment]
    last_asked: date


def choose(principal: Principal, *, keep: bool) -> None:
    principal.require(Access.ADMIN)
    with writing(principal.team_id):
        lock(LOCK)
        if keep != keeps_unanswered():
            append_audit_event(principal, UnansweredQueriesKept() if keep else UnansweredQueriesErased())
        if not keep:
            UnansweredQuery.objects.all().delete()


def query_groups(principal: Principal, repository: str | None = None) -> list[QueryGroup]:
    """The most asked first."""
    asked: dict[int, Counter[str]] = defaultdict(Counter)
    last_asked = {}
    rows = UnansweredQuery.objects.filter(in_repository(principal, repository)).order_by("day", "id")
    for row_id, group, text, count, day in rows.values_list("id", "group", "text", "count", "day"):
        asked[group or row_id][text] += count
        last_asked[group or row_id] = day
    groups = [
        QueryGroup([text for text, _ in texts.most_common(_EXAMPLES)], texts.total(), last_asked[group])
        for group, texts in asked.items()
    ]
    return sorted(groups, key=lambda group: (group.count, group.last_asked), reverse=True)


def is_pending() -> bool:
    return UnansweredQuery.objects.filter(group=None).exists()


def group_new_queries() -> bool:
    """Each joins the group of the query that is most like it, if that is like enough."""
    if not try_lock("grouping queries"):
        return False
    model = embedder()
    grouped = list(UnansweredQuery.objects.exclude(group=None))
    new = list(UnansweredQuery.objects.filter(group=None).order_by("id")[:_BATCH])
    for query in new:
        if model:
            query.model, query.vector = model.key, model.query(query.text).tobytes()
        likeness, query.group = max(
            ((_likeness(query, other, model), other.group) for other in grouped), default=(0.0, None)
        )
        if likeness < _SAME_MEANING:
            query.group = query.id
        grouped.append(query)
    lock(LOCK)  # only now, so that counts do not wait for the model
    UnansweredQuery.objects.bulk_update(new, ["group", "model", "vector"])
    return len(new) == _BATCH


def _likeness(query: UnansweredQuery, other: UnansweredQuery, model: Embedder | None) -> float:
    if model and query.vector and other.vector and other.model == model.key:
        cosine = np.frombuffer(query.vector, np.float32) @ np.frombuffer(other.vector, np.float32)
        return model.closeness(float(cosine))
    ours, theirs = (weighted_terms("", [], one.text).keys() for one in (query, other))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
