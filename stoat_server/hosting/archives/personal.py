"""Which rows belong to personal memories, and so stay out of a team's export."""

from typing import Any

from django.db.models import Q, QuerySet

from memories.facets.models import FacetTotal
from memories.models import Link, Memory
from memories.search.models import IndexBlock, Posting
from streams.models import Event, Subject, TeamRow


def shared_rows(model: type[TeamRow]) -> QuerySet[Any]:
    rows = model._base_manager.all()
    personal = Memory.objects.filter(owner__gt=0).values("id")
    if model in (Memory, Subject, IndexBlock, FacetTotal):
        return rows.filter(Q(owner=0))
    if model is Event:
        return rows.filter(Q(subjects=[]) | ~Q(subjects__0__in=personal))
    if model is Link:  # a shared memory never links to a personal one
        return rows.exclude(Q(source_id__in=personal))
    if model is Posting:
        return rows.exclude(Q(block__in=IndexBlock.objects.filter(owner__gt=0).values("number")))
    if hasattr(model, "memory_id"):
        return rows.exclude(Q(memory_id__in=personal))
    return rows
