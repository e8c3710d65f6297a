"""Memories as callers see them."""

from collections.abc import Sequence

from memories import queries
from memories.anchors.schemas import CheckoutName
from memories.anchors.trust import trust_reports
from memories.history import history_after
from memories.models import Memory
from memories.schemas import MemoryCard, MemoryDetail, ShownLink
from stoat_common.text import shortened
from streams.tenancy.principal import Principal

EXCERPT_LENGTH = 400
_STORED_FIELDS = ("slug", "title", "kind", "scope", "tags", "author", "revised_by", "updated_at", "version")


def cards(
    principal: Principal, memories: Sequence[Memory], checkout: CheckoutName | None = None
) -> list[MemoryCard]:
    """In a constant number of queries. With no `checkout`, the team view judges them."""
    superseded_by: dict[Memory, list[str]] = {memory: [] for memory in memories}
    contradicts: dict[Memory, set[str]] = {memory: set() for memory in memories}
    for source, relation, target in queries.visible_links(principal, [memory.id for memory in memories]):
        if relation == "supersedes" and target in superseded_by and not source.archived:
            superseded_by[target].append(source.slug)
        for one, other in ((source, target), (target, source)):
            if relation == "contradicts" and one in contradicts and not other.archived:
                contradicts[one].add(other.slug)
    return [
        MemoryCard(
            **{name: getattr(memory, name) for name in _STORED_FIELDS},
            **dict(judgement),
            vouched_by=memory.vouched_by,
            repository=memory.repository or None,
            plan=memory.plan or None,
            excerpt=shortened(memory.body, EXCERPT_LENGTH),
            superseded_by=superseded_by[memory],
            contradicts=sorted(contradicts[memory]),
        )
        for memory, judgement in zip(memories, trust_reports(principal, memories, checkout), strict=True)
    ]


def detail(
    principal: Principal,
    memory: Memory,
    *,
    history_from: int | None = None,
    checkout: CheckoutName | None = None,
) -> MemoryDetail:
    """With the history that follows the version `history_from`, if that is given."""
    history, history_next = (
        ([], None) if history_from is None else history_after(principal, memory, history_from)
    )
    [card] = cards(principal, [memory], checkout)
    links = [
        ShownLink(
            relation=relation,
            direction="outgoing" if source == memory else "incoming",
            source=source.slug,
            target=target.slug,
            title=(target if source == memory else source).title,
            version=(target if source == memory else source).version,
        )
        for source, relation, target in queries.visible_links(principal, [memory.id])
    ]
    return MemoryDetail(
        **dict(card),
        body=memory.body,
        immutable=memory.immutable,
        archived=memory.archived,
        redacted=memory.redacted,
        created_at=memory.created_at,
        links=links,
        history=history,
        history_next=history_next,
    )
