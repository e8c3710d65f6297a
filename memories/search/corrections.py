"""What became of the memories that a session was given. Its client keeps the list, and sends it."""

from itertools import islice

from django.db.models import Q

from memories import events
from memories.anchors.schemas import CheckoutName
from memories.fields import EXCERPT_LENGTH
from memories.models import Memory
from memories.pending.holding import Holding, holdings, in_force
from memories.queries import live_memories, visible_memories
from memories.search.schemas import Correction, Corrections, Given, PresentWording
from memories.supersession import find_supersessions
from stoat_common.text import shortened
from streams.log.payloads import payload_of
from streams.models import Event
from streams.tenancy.principal import Actor, Principal

_PER_REPLY = 4  # so that they fit beside a recall's results, or a hook's
_ARCHIVINGS = (events.MemoryArchived.stored_type, events.MemoryRedacted.stored_type)


def find_corrections(
    principal: Principal, given: Given, places: Q, checkout: CheckoutName | None
) -> Corrections:
    """Others' changes that hold in the checkout. It makes no query while the team's log stands still."""
    if not _may_have_changed(principal, given.checked_at):
        return Corrections(corrections=[], checked_at=principal.as_of)
    memories = list(visible_memories(principal).filter(slug__in=given.memories).order_by("slug"))
    places |= Q(scope="plan", plan__in={memory.plan for memory in memories})  # a claim gives these
    ids = [memory.id for memory in memories]
    superseded = find_supersessions(principal, ids, places).latest(ids)
    held = holdings(principal, memories, checkout)

    def correction(holding: Holding) -> Correction | None:
        memory = holding.memory
        if successor_ids := [*holding.successor_ids, *superseded.get(memory.id, ())]:
            stored = list(live_memories(principal, places).filter(id__in=successor_ids).order_by("slug"))
            for successor in in_force(principal, stored, checkout, places):
                if successor != memory:
                    by = _who_superseded(holding, successor)
                    return Correction(slug=memory.slug, change="superseded", by=by, now=_wording(successor))
        if memory.archived:
            return _archiving(holding)
        if memory.text_digest != given.memories[memory.slug]:
            by = Actor(**memory.revised_by or memory.author)
            return Correction(slug=memory.slug, change="reworded", by=by, now=_wording(memory))
        return None

    def is_own(actor: Actor) -> bool:
        return actor.token == principal.actor.token and actor.session in given.sessions

    found = list(islice((one for one in map(correction, held) if one and not is_own(one.by)), _PER_REPLY))
    # A pull can bring a pending change while the log stands still.
    is_complete = len(found) < _PER_REPLY and not any(memory.has_pending for memory in memories)
    return Corrections(corrections=found, checked_at=principal.as_of if is_complete else None)


def _may_have_changed(principal: Principal, checked_at: int | None) -> bool:
    if checked_at is None or checked_at > principal.as_of:  # the latter once a backup is restored
        return True
    changes = events.memory_event_types() - {events.MemoryRecorded.stored_type}
    return (
        checked_at < principal.as_of
        and Event.objects.filter(position__gt=checked_at, type__in=changes).exists()
    )


def _wording(memory: Memory) -> PresentWording:
    excerpt = shortened(memory.body, EXCERPT_LENGTH)
    return PresentWording(
        slug=memory.slug, title=memory.title, excerpt=excerpt, text_digest=memory.text_digest
    )


def _archiving(holding: Holding) -> Correction:
    slug = holding.memory.slug
    for change in holding.applied:
        if change.action == "archive":
            return Correction(
                slug=slug,
                change="archived",
                by=change.actor,
                reason=shortened(change.reason, EXCERPT_LENGTH) or None,
            )
    event = Event.objects.filter(stream=holding.memory.id, type__in=_ARCHIVINGS).latest("version")
    reason = payload_of(event).model_dump()["reason"]
    return Correction(
        slug=slug, change="archived", by=event.actor, reason=reason and shortened(reason, EXCERPT_LENGTH)
    )


def _who_superseded(holding: Holding, successor: Memory) -> Actor:
    for change in holding.applied:
        if change.successor_id:
            return Actor(**change.actor)
    links = Event.objects.filter(
        stream=successor.id, type=events.MemoryLinked.stored_type, data__relation="supersedes"
    )
    link = links.order_by("version").last()
    return Actor(**link.actor if link else successor.author)
