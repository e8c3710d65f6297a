"""From what a search found to recall's answer: scores, their order, and the status."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memories.fields import EXCERPT_LENGTH
from memories.models import Memory
from memories.schemas import MemoryCard
from memories.search.ranking import Hit, SearchResults
from memories.search.schemas import Lead, Recalled, RecallResult, Searched, Status

# Search for this many beyond the limit: they move up when better matches turn out to be stale.
EXTRA_HITS = 10
_NEAR_TIE = 0.95
_MAX_REPLY = 27_000  # characters, with room for what the client adds
_SHORTEST_EXCERPT = 50
_ABRIDGED = 5
_LEADS = 3

_Row = tuple[Hit, Memory, MemoryCard]


def answer(
    search_results: SearchResults,
    limit: int,
    stand_ins: Callable[[Sequence[Memory]], list[list[Memory]]],
    cards: Callable[[Sequence[Memory]], list[MemoryCard]],
    searched: Searched,
    notice: str | None,
) -> Recalled:
    """`stand_ins` gives what holds for each memory in the caller's checkout, and `cards` presents that."""
    placed: set[Memory] = set()
    leads: list[Lead] = []
    near_misses = search_results.near_misses[:_LEADS] if len(search_results.hits) < limit else []

    def load(hits: list[Hit]) -> list[_Row]:
        matched, found = replace(search_results, hits=hits).memories(), []
        for (hit, stored), given in zip(matched, stand_ins([memory for _, memory in matched]), strict=True):
            for memory in given:
                if memory in placed:
                    continue
                placed.add(memory)
                if hit in near_misses:
                    leads.append(Lead(slug=memory.slug, title=memory.title))
                else:
                    found.append((hit if memory == stored else Hit(memory.id, hit.relevance), memory))
        shown = cards([memory for _, memory in found]) if found else []
        return [(hit, memory, card) for (hit, memory), card in zip(found, shown, strict=True)]

    rows = load(search_results.hits[:limit] + near_misses)  # together, to spare a query
    if len(search_results.hits) > limit and sum(card.integrity for _, _, card in rows) < limit:
        rows += load(search_results.hits[limit:])
    most_relevant, others = rows[:1], sorted(rows[1:], key=_by_score)[: limit - 1]
    length = EXCERPT_LENGTH
    while True:
        shown = most_relevant + others
        results = [_result(search_results, row, length) for row in shown]
        omitted = min(len(rows), limit) - len(shown)
        reply = Recalled(
            status=_status(shown),
            semantic=search_results.semantic,
            results=results,
            leads=leads[:_LEADS],
            omitted=omitted,
            searched=searched,
            notice=notice,
        )
        size = len(reply.model_dump_json())
        if size <= _MAX_REPLY:
            return reply
        if length > _SHORTEST_EXCERPT:
            length //= 2
        elif others:
            others = others[: len(others) * _MAX_REPLY // size]
        else:
            return reply.model_copy(update={"results": [_abridged(results[0])]})


def _abridged(result: RecallResult) -> RecallResult:
    """For one whose lists alone overflow a reply. get_memory has the rest."""
    drifted_first = sorted(result.anchors, key=lambda anchor: anchor.state == "valid")[:_ABRIDGED]
    anchors = [anchor.model_copy(update={"changed_uses": []}) for anchor in drifted_first]
    lists = {
        name: getattr(result, name)[:_ABRIDGED]
        for name in ("contradicts", "superseded_by", "vouched_by", "pending")
    }
    return result.model_copy(update={"anchors": anchors, **lists})


def _by_score(row: _Row) -> tuple[float, float]:
    hit, _, card = row
    return -hit.relevance * card.integrity, -hit.relevance


def _result(search_results: SearchResults, row: _Row, length: int) -> RecallResult:
    hit, memory, card = row
    relevance = round(hit.relevance, 4)
    return RecallResult(
        **{**dict(card), "excerpt": search_results.excerpt(hit, memory, length)},
        relevance=relevance,
        score=relevance * card.integrity,
    )


def _status(rows: Sequence[_Row]) -> Status:
    if not rows:
        return "NO_MATCH"
    threshold = _NEAR_TIE * max(hit.relevance for hit, _, _ in rows)
    intact = any(
        hit.relevance >= threshold and card.trust in ("trusted", "unanchored") for hit, _, card in rows
    )
    return "FOUND" if intact else "FALLBACK_REQUIRED"
