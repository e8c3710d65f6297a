"""Shared memories in use, listed by how they have served. The lists go by all time, not by a period."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from memories.facets.models import MemoryFacets
from memories.insights.schemas import ListName, UsedMemory
from memories.presentation import cards
from memories.queries import visible_memories
from memories.schemas import Usage
from memories.usage.models import DailyUsage, MemoryUsage
from memories.usage.queries import in_repository
from streams.tenancy.principal import Principal

PAGE_SIZE = 10
GRACE = timedelta(days=14)  # of counting, before a memory is called never delivered
MOST_RANKED = 200
_OFTEN = 2
# Each condition begins as that of its partial index does.
_RANKINGS = {
    "useful": (
        Q(helped_votes__gt=0) & Q(helped_votes__gt=F("irrelevant_votes")),
        ["-helped_votes", "-helped"],
    ),
    "fixed": (Q(fixed__gt=0), ["-fixed"]),
    "irrelevant": (
        Q(irrelevant_votes__gt=0) & Q(irrelevant_votes__gt=F("helped_votes"), irrelevant__gte=_OFTEN),
        ["-irrelevant_votes", "-irrelevant"],
    ),
}


@dataclass
class MemoryLists:
    principal: Principal
    repository: str | None

    @cached_property
    def counted_since(self) -> date | None:
        days = DailyUsage.objects.filter(in_repository(self.principal, None)).order_by("day")
        return days.values_list("day", flat=True).first()

    def length(self, name: ListName) -> int:
        """A ranking is cut short, since counting it takes a look-up for each memory."""
        ids = self._ids(name).order_by()
        return (ids if name == "undelivered" else ids[:MOST_RANKED]).count()

    def page(self, name: ListName, number: int) -> list[UsedMemory]:
        listed = self._ids(name) if name == "undelivered" else self._ids(name)[:MOST_RANKED]
        ids = list(listed[(number - 1) * PAGE_SIZE : number * PAGE_SIZE])
        found = visible_memories(self.principal).in_bulk(ids)
        memories = [found[memory_id] for memory_id in ids if memory_id in found]
        totals = {row.memory_id: row for row in MemoryUsage.objects.filter(memory_id__in=ids)}
        return [
            UsedMemory(
                **dict(card),
                usage=Usage.model_validate(totals.get(memory.id, MemoryUsage()), from_attributes=True),
            )
            for memory, card in zip(memories, cards(self.principal, memories), strict=True)
        ]

    def _ids(self, name: ListName) -> QuerySet[Any, UUID]:
        memories = MemoryFacets.objects.filter(archived=False, owner=0)
        if self.repository:
            memories = memories.filter(repository=self.repository)
        if self.principal.limited:
            memories = memories.filter(memory_id__in=visible_memories(self.principal).values("id"))
        if name == "undelivered":
            cutoff = timezone.now() - GRACE
            if self.counted_since is None or self.counted_since > timezone.localdate(cutoff):
                memories = memories.none()
            oldest = memories.filter(undelivered_since__lte=cutoff).order_by("undelivered_since", "memory_id")
            return oldest.values_list("memory_id", flat=True)
        condition, order = _RANKINGS[name]
        used = MemoryUsage.objects.filter(condition, memory_id__in=memories.values("memory_id"))
        return used.order_by(*order, "-delivered", "memory_id").values_list("memory_id", flat=True)
