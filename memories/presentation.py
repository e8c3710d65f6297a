"""Memories as callers see them."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.db.models import Q

from memories import queries
from memories.anchors.schemas import CheckoutName
from memories.anchors.trust import locate, trust_reports
from memories.fields import EXCERPT_LENGTH
from memories.history import history_after
from memories.models import Link, Memory
from memories.pending.holding import Holding, holdings
from memories.schemas import MemoryCard, MemoryDetail, PendingNote, ShownLink, WrongNote
from memories.supersession import find_supersessions, standing_successors
from memories.usage.queries import open_reports, usage_of
from stoat_common.text import shortened
from streams.tenancy.principal import Principal

MAX_LINKS = 100  # in any one list of a reply
_MAX_NOTES = 10
_MAX_REPORTS = 3
_STORED_FIELDS = ("slug", "title", "kind", "scope", "tags", "author", "revised_by", "updated_at", "version")


def cards(
    principal: Principal, memories: Sequence[Memory], checkout: CheckoutName | None = None
) -> list[MemoryCard]:
    """Each memory as it holds in the checkout, or with none, in the team view."""
    return _cards(principal, holdings(principal, memories, checkout), checkout)


def _cards(principal: Principal, held: Sequence[Holding], checkout: CheckoutName | None) -> list[MemoryCard]:
    """In a constant number of queries."""
    memories = [holding.memory for holding in held]
    baselines = {holding.memory.id: holding.baseline for holding in held if holding.baseline}
    notes = _pending_notes(principal, held)
    reports = _wrong_notes(held)
    links = queries.card_links([memory.id for memory in memories])
    targets = {target for _, relation, target in links if relation == "supersedes"}
    linked = [memory for memory in memories if memory.id in targets]
    successors = standing_successors(principal, linked, locate(principal, checkout)) if linked else {}
    contradicts = _contradicting_slugs(
        principal, [(source, target) for source, relation, target in links if relation == "contradicts"]
    )
    return [
        MemoryCard(
            **{name: getattr(memory, name) for name in _STORED_FIELDS},
            **dict(report),
            text_digest=memory.text_digest,
            applies_to=memory.applies_to,
            vouched_by=memory.vouched_by,
            provisional=memory.provisional,
            repository=memory.repository or None,
            plan=memory.plan or None,
            excerpt=shortened(memory.body, EXCERPT_LENGTH),
            superseded_by=[
                *(note.successor for note in notes[memory.id] if note.successor and note.applies_here),
                *successors.get(memory.id, []),
            ][:MAX_LINKS],
            pending=notes[memory.id][-_MAX_NOTES:],
            reported_wrong=reports[memory.id][:_MAX_REPORTS],
            contradicts=sorted(contradicts[memory.id])[:MAX_LINKS],
        )
        for memory, report in zip(
            memories, trust_reports(principal, memories, checkout, baselines), strict=True
        )
    ]


def _pending_notes(principal: Principal, held: Sequence[Holding]) -> dict[UUID, list[PendingNote]]:
    changes = [(holding, change) for holding in held for change in holding.waiting + holding.applied]
    ids = {change.successor_id for _, change in changes if change.successor_id}
    slugs = dict(queries.live_memories(principal, Q(id__in=ids)).values_list("id", "slug")) if ids else {}
    notes = defaultdict(list)
    for holding, change in changes:
        if principal.covers(change.repository) and change.successor_id in (None, *slugs):
            notes[change.memory_id].append(
                PendingNote(
                    action=change.action,
                    by=change.actor,
                    branch=change.branch or None,
                    since=change.since,
                    version=change.version,
                    successor=slugs[change.successor_id] if change.successor_id else None,
                    applies_here=change in holding.applied,
                )
            )
    return notes


def _wrong_notes(held: Sequence[Holding]) -> dict[UUID, list[WrongNote]]:
    """The open reports on the wording that holds. It makes no query unless there is one."""
    wordings = {
        holding.memory.id: holding.revision and holding.revision.version
        for holding in held
        if holding.memory.reported_wrong and not holding.memory.archived
    }
    notes = defaultdict(list)
    for report in open_reports().filter(memory_id__in=wordings) if wordings else []:
        if report.change == wordings[report.memory_id]:
            notes[report.memory_id].append(
                WrongNote(
                    by=report.actor, note=report.note or None, branch=report.branch or None, at=report.at
                )
            )
    return notes


def _contradicting_slugs(principal: Principal, pairs: list[tuple[UUID, UUID]]) -> dict[UUID, set[str]]:
    """For each memory in `pairs`, those in use that contradict it, whichever side made the link."""
    found: dict[UUID, set[str]] = defaultdict(set)
    if pairs:
        ends = {end for pair in pairs for end in pair}
        current = queries.id_array(ends - find_supersessions(principal, ends).superseded)
        slugs = dict(queries.live_memories(principal, Q(id__in=current)).values_list("id", "slug"))
        for source, target in pairs:
            for one, other in ((source, target), (target, source)):
                if other in slugs:
                    found[one].add(slugs[other])
    return found


def detail(
    principal: Principal,
    memory: Memory,
    *,
    history_from: int | None = None,
    links_after: int = 0,
    checkout: CheckoutName | None = None,
) -> MemoryDetail:
    """With the history that follows the version `history_from`, if that is given."""
    history, history_next = (
        ([], None) if history_from is None else history_after(principal, memory, history_from)
    )
    [holding] = holdings(principal, [memory], checkout)
    [card], memory = _cards(principal, [holding], checkout), holding.memory
    with_ends = queries.visible_links(principal, memory).select_related("source", "target")
    links = list(with_ends.defer("source__body", "target__body")[links_after : links_after + MAX_LINKS + 1])
    return MemoryDetail(
        **dict(card),
        body=memory.body,
        immutable=memory.immutable,
        archived=memory.archived,
        redacted=memory.redacted,
        created_at=memory.created_at,
        usage=usage_of(memory),
        links=[_shown_link(memory, link) for link in links[:MAX_LINKS]],
        links_next=links_after + MAX_LINKS if len(links) > MAX_LINKS else None,
        history=history,
        history_next=history_next,
    )


def _shown_link(memory: Memory, link: Link) -> ShownLink:
    is_outgoing = link.source == memory
    other = link.target if is_outgoing else link.source
    return ShownLink(
        relation=link.relation,
        direction="outgoing" if is_outgoing else "incoming",
        source=link.source.slug,
        target=link.target.slug,
        title=other.title,
        version=other.version,
    )
