"""How much of a file's history a memory has, and what the team has changed in it meanwhile."""

from datetime import UTC, datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT

from accounts.models import RepositoryName
from accounts.queries import find_repository
from memories import slugs
from memories.events import MemoryArchived, MemoryRefiled, MemoryRestored
from memories.fields import EDITABLE_FIELDS
from memories.models import Memory
from memories.queries import visible_memories
from memories.schemas import RecordArguments
from memories.transfer.schemas import StoredStep
from memories.versions import Outline, outlines
from streams.models import Event
from streams.tenancy.principal import Imported, Principal

_IMPORTED = Q(actor__has_key="imported")
_PART_OF_FIELD = {name: field.part for name, field in EDITABLE_FIELDS.items()} | {"anchoring": "anchors"}
_PART_OF_EVENT = {
    MemoryRefiled.stored_type: "scope",
    MemoryArchived.stored_type: "archiving",
    MemoryRestored.stored_type: "archiving",
}


def matching_versions(memory: Memory, step_type: str, at: datetime) -> QuerySet[Event, int]:
    """The versions of the memory's events that an export would give this type and time."""
    claimed = Imported(at=at).model_dump(mode="json")["at"]
    events = Event.objects.filter(stream=memory.id, type=step_type).alias(claimed=KT("actor__imported__at"))
    named = events.filter(Q(actor__imported__at=claimed) | Q(claimed__isnull=True, at=at.astimezone(UTC)))
    return named.order_by("version").values_list("version", flat=True)


def latest_steps(memory: Memory) -> list[StoredStep]:
    """The last imported step and the last local one. An import resumes from these."""
    events = Event.objects.filter(stream=memory.id).defer("text").order_by("-version")
    last_imported = events.filter(
        Q(actor__imported__has_key="at") & ~Q(actor__imported__at=None) | Q(version=1)
    ).first()
    return [
        StoredStep(
            type=event.type,
            at=event.claimed_at,
            occurrence=matching_versions(memory, event.type, event.claimed_at)
            .filter(version__lte=event.version)
            .count(),
            version=event.version,
            imported="imported" in event.actor,
        )
        for event in filter(None, (last_imported, events.exclude(_IMPORTED).first()))
    ]


def find_imported_copy(principal: Principal, arguments: RecordArguments) -> Memory | None:
    """The memory that an identical note was imported as, even if it has been changed since."""
    if arguments.slug or (arguments.anchors and not arguments.baselines):
        return None
    repository = find_repository(principal, arguments.repository) if arguments.repository else ""
    if repository is None:
        return None
    slug = slugs.slug_from(arguments.title)
    same_slugs = visible_memories(principal).filter(
        slug__range=(slug, f"{slug}-:"), author__has_key="imported", applies_to=arguments.applies_to
    )
    aliases = RepositoryName.objects.filter(repository=repository).values_list("name", flat=True)
    recorded = Event.objects.filter(
        stream=OuterRef("id"),
        version=1,
        repository__in=[repository, *aliases],
        text__title=arguments.title,
        text__body=arguments.body,
    )
    if arguments.anchors:
        # Unless the team reworded it, it has followed its own file, which may now say something else.
        unchanged = Q(repository=repository, title=arguments.title, body=arguments.body)
        reworded_here = Q(revised_by__isnull=False) & ~Q(revised_by__has_key="imported")
        return same_slugs.filter(unchanged | reworded_here & Q(Exists(recorded))).first()
    return same_slugs.filter(Exists(recorded)).first()


def parts_changed_locally(memory: Memory, after: int = 0) -> set[str]:
    """The parts of the memory that were changed here, and not by an import, after a version."""
    own = Event.objects.filter(stream=memory.id, version__gt=max(after, 1)).exclude(_IMPORTED)
    return {part for event in outlines(own) for part in _parts(event)}


def link_part(relation: str, target: object) -> str:
    return f"link {relation} {target}"


def _parts(event: Outline) -> list[str]:
    if event.link:
        return [link_part(*event.link)]
    if event.type in _PART_OF_EVENT:
        return [_PART_OF_EVENT[event.type]]
    return [] if event.is_confirmation else [_PART_OF_FIELD[name] for name in event.digests]
