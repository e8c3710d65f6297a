"""Recording a new memory, and revising one."""

import hashlib
import uuid

from memories import slugs
from memories.actions import proposing
from memories.actions.anchoring import (
    anchoring_for,
    append_anchoring,
    append_without_anchors,
    at_commit,
    reanchoring_for,
)
from memories.actions.scope import place_for, place_of
from memories.actions.stream import append_to
from memories.events import MemoryRecorded, MemoryRenamed, MemoryRevised
from memories.fields import EDITABLE_FIELDS, changes_wording
from memories.models import Memory
from memories.queries import access_memory_to_change, require_version, visible_memories
from memories.schemas import RecordArguments, ReviseArguments
from streams import log
from streams.refusals import Conflict, Invalid
from streams.tenancy import lock
from streams.tenancy.principal import Access, Principal


def record(principal: Principal, arguments: RecordArguments) -> tuple[Memory, bool]:
    """Returns the memory and whether it was created. It is not if this record was sent before."""
    principal.require(Access.WRITE)
    place = place_for(principal, arguments.scope, arguments.repository, arguments.plan)
    anchoring = anchoring_for(principal, arguments.anchors, arguments.baselines, arguments.repository)
    payload = MemoryRecorded(
        slug=arguments.slug or slugs.slug_from(arguments.title),
        **arguments.model_dump(include=set(EDITABLE_FIELDS)),
        anchoring=at_commit(anchoring, arguments.commit) if anchoring.targets else None,
        place=place,
        immutable=arguments.immutable,
        retry_key=retry_key(principal, arguments.idempotency_key),
        anchors_inferred=arguments.anchors_inferred,
    )
    if earlier := _recorded_with_same_key(principal, payload):
        return earlier, False
    slugs.reserve(payload.slug)
    # A union, so that each half has its index whatever the planner's statistics say.
    named = Memory.objects.filter(slug=payload.slug, owner__in=(0, principal.owner_id))
    existing = named.union(Memory.objects.filter(recorded_digest=payload.digest()), all=True)
    for other in existing:
        if _is_duplicate(other, payload) and arguments.slug in (None, other.slug):
            return other, False
    if any(other.slug == payload.slug for other in existing):
        if arguments.slug:
            raise Conflict(
                f"'{payload.slug}' is taken. Pick another, leave it out, or revise that memory.", field="slug"
            )
        payload = payload.model_copy(update={"slug": slugs.numbered(payload.slug, principal.owner_id)})
    if not place.owner:
        _free_slug(principal, payload.slug)
    stream = uuid.uuid4()
    log.append(
        principal,
        stream,
        payload,
        version=1,
        repository=payload.place.repository,
        plan=payload.place.plan,
        subjects=[stream],
    )
    return Memory.objects.get(id=stream), True


def _free_slug(principal: Principal, slug: str) -> None:
    """Others' personal memories give way, since a refusal or a numbered slug would show that they exist."""
    for personal in (
        Memory.objects.filter(slug=slug, owner__gt=0).order_by("id").select_for_update(no_key=True)
    ):
        append_to(Principal.server(principal.team_id), personal, MemoryRenamed())


def retry_key(principal: Principal, key: str | None) -> str:
    """The stored form of an idempotency key: private to its caller, but shared by all imports."""
    owner = "import" if principal.actor.imported else principal.key
    return hashlib.sha256(f"{owner}/{key}".encode()).hexdigest()[:32] if key else ""


def _recorded_with_same_key(principal: Principal, payload: MemoryRecorded) -> Memory | None:
    if not payload.retry_key:
        return None
    lock(f"retry {payload.retry_key}")
    earlier = Memory.objects.filter(retry_key=payload.retry_key).exclude(retry_key="").first()
    if (
        earlier
        and not visible_memories(principal).filter(id=earlier.id, recorded_digest=payload.digest()).exists()
    ):
        raise Conflict(
            "was used for a different memory. Send a new key with each new one.", field="idempotency_key"
        )
    return earlier


def _is_duplicate(memory: Memory, payload: MemoryRecorded) -> bool:
    """Whether the memory is live, was recorded with this content and place, and still has them."""
    current = (memory.recorded_digest, memory.title, memory.body, place_of(memory))
    return not memory.archived and current == (payload.digest(), payload.title, payload.body, payload.place)


def revise(
    principal: Principal, arguments: ReviseArguments, outdates_baselines: bool | None = None
) -> Memory:
    """An import gives `outdates_baselines`, since it cannot tell whether the memory was stale then."""
    memory = access_memory_to_change(principal, arguments.slug)
    if memory.immutable:
        raise Conflict(f"'{memory.slug}' is immutable. Record a new memory that supersedes it.", field="slug")
    if memory.archived:
        raise Conflict(f"'{memory.slug}' is archived. Restore it first.", field="slug")
    require_version(memory, arguments.expected_version)
    given = arguments.model_dump(include=set(EDITABLE_FIELDS), exclude_none=True)
    if not given and arguments.anchors is None:
        raise Invalid(f"There is nothing to revise. Give a {', '.join(EDITABLE_FIELDS)} or anchors.")
    is_about_code = changes_wording(given) or arguments.anchors is not None
    if is_about_code and arguments.unmerged and proposing.must_wait(principal, memory, arguments.unmerged):
        proposed = None
        if arguments.anchors is not None:
            proposed = anchoring_for(
                principal, arguments.anchors, arguments.baselines, arguments.unmerged.repository
            )
        return proposing.propose(
            principal,
            memory,
            arguments.unmerged,
            "revise",
            edits=given,
            anchoring=proposed,
            reason=arguments.reason,
        )
    changes = {name: value for name, value in given.items() if value != getattr(memory, name)}
    reworded = changes_wording(changes)
    revision = MemoryRevised(
        **changes, reworded=reworded, reason=arguments.reason, outdates_baselines=outdates_baselines
    )
    if arguments.anchors is not None and (arguments.anchors or memory.anchored):
        anchoring = reanchoring_for(
            principal, memory, arguments.anchors, arguments.baselines, reworded=reworded
        )
        anchoring = at_commit(anchoring, arguments.commit)
        return append_anchoring(principal, memory, revision.model_copy(update={"anchoring": anchoring}))
    if not changes:
        return memory
    return append_without_anchors(principal, memory, revision)
