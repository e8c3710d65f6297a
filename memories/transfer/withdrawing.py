"""Taking back what an import added. Importing it again brings it back, unlike what a person archived."""

from dataclasses import replace

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.fields.json import KT

from memories.actions import archiving, record
from memories.events import MemoryArchived, MemoryRecorded, MemoryRestored
from memories.models import Memory
from memories.queries import visible_memories
from memories.transfer.schemas import UndoArguments, Undone
from streams.models import Event
from streams.tenancy import lock
from streams.tenancy.principal import Imported, Principal

_PAGE = 50


def undo(principal: Principal, arguments: UndoArguments) -> Undone:
    lock("import")
    actor = principal.actor.model_copy(update={"imported": Imported(source=arguments.source)})
    principal = replace(principal, actor=actor)
    page = list(
        _added_by(principal, arguments).filter(slug__gt=arguments.after or "").order_by("slug")[:_PAGE]
    )
    kept = set(changed_by_the_team(Memory.objects.filter(id__in=[memory.id for memory in page])))
    archived = [memory.slug for memory in page if memory not in kept]
    if not arguments.dry_run:
        for slug in archived:
            archiving.archive(principal, slug, "Its import was undone.")
    return Undone(
        archived=archived,
        kept=sorted(memory.slug for memory in kept),
        next=page[-1].slug if len(page) == _PAGE else None,
    )


def _added_by(principal: Principal, arguments: UndoArguments) -> QuerySet[Memory]:
    arrivals = Event.objects.filter(
        stream=OuterRef("id"),
        type__in=(MemoryRecorded.stored_type, MemoryRestored.stored_type),
        actor__has_key="imported",
    )
    source = Subquery(arrivals.order_by("-version").values(source=KT("actor__imported__source"))[:1])
    keys = [record.retry_key(principal, key) for key in arguments.keys]
    imported = visible_memories(principal).filter(archived=False, author__has_key="imported")
    return imported.alias(source=source).filter(Q(source=arguments.source) | Q(retry_key__in=keys))


def changed_by_the_team(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Confirming, vouching and linking count too: someone relies on it."""
    own = Event.objects.filter(stream=OuterRef("id"), type__startswith="Memory").exclude(
        actor__has_key="imported"
    )
    return memories.filter(Exists(own))


def is_withdrawn(memory: Memory) -> bool:
    """Whether an import archived it, to undo itself or because it has split the page."""
    latest = Event.objects.filter(stream=memory.id, version=memory.version, type=MemoryArchived.stored_type)
    return memory.archived and latest.filter(actor__imported__has_key="source").exists()
