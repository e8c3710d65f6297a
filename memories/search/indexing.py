"""Keeping the index in step with memories, in the transaction that changes them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from struct import Struct
from uuid import UUID

import numpy as np
from django.db.models import F, QuerySet

from memories.anchors.models import Anchor
from memories.facets.recounting import recount
from memories.models import Memory
from memories.pending.queries import pending_texts
from memories.search.models import (
    BLOCK_SIZE,
    OCCURRENCE,
    PLACE_FIELDS,
    IndexBlock,
    IndexedMemory,
    SectionEmbedding,
    fingerprint,
    place_key,
)
from memories.search.terms import label, version_terms, weighted_terms
from memories.signals import memories_indexed
from stoat_common.anchors.targets import Target
from streams import sql, tenancy

_MAX_COUNT = 2**16 - 1
_OUTDATED_BATCH = 100  # few, because the team's writes wait for the index's lock
_pack = Struct("<IHH").pack  # an OCCURRENCE

_APPEND = """
INSERT INTO memories_posting AS posting (team_id, term, block, occurrences)
SELECT %(team)s, * FROM unnest(%(terms)b::text[], %(blocks)b::integer[], %(occurrences)b::bytea[])
ON CONFLICT (team_id, term, block) DO UPDATE SET occurrences = posting.occurrences || excluded.occurrences
"""
_POP_POSTINGS = """
DELETE FROM memories_posting WHERE team_id = %(team)s AND block = %(block)s AND term = ANY(%(terms)b)
RETURNING term, occurrences
"""
_LAST_NUMBERS = """
SELECT (SELECT coalesce(max(number), 0) FROM memories_entry WHERE team_id = %(team)s),
    (SELECT coalesce(max(number), 0) FROM memories_block WHERE team_id = %(team)s)
"""

_Postings = dict[tuple[str, int], bytes]


def reindex(memory_id: UUID) -> None:
    """Schedules the memory to be indexed and counted when the transaction ends.

    Waiting until then indexes an import or a rebuild in bulk, and takes the index's lock after all others.
    """
    tenancy.current().before_commit.setdefault(_update, set()).add(memory_id)
    recount(memory_id)


def outdated_entries() -> QuerySet[IndexedMemory]:
    """Those that an earlier version of Stoat indexed by fewer terms, or left out."""
    return IndexedMemory.objects.filter(names=0)


def reindex_outdated() -> bool:
    if not tenancy.try_lock("reindexing"):  # or every worker thread would queue behind one team's index
        return False
    ids = outdated_entries().values_list("memory_id", flat=True)[:_OUTDATED_BATCH]
    for memory_id in ids:
        reindex(memory_id)
    return len(ids) == _OUTDATED_BATCH


def _update(ids: Collection[UUID]) -> None:
    tenancy.lock("search index")
    ordered = list(ids)
    for start in range(0, len(ordered), BLOCK_SIZE):
        _update_batch(ordered[start : start + BLOCK_SIZE])


def _update_batch(ids: list[UUID]) -> None:
    memories = Memory.objects.filter(id__in=ids, redacted=False).order_by("created_at")
    anchors = _anchor_names([memory.id for memory in memories if memory.anchored])
    wanted = {memory.id: _entry_for(memory, anchors[memory.id]) for memory in memories}
    indexed = IndexedMemory.objects.filter(memory_id__in=ids)
    unchanged = {
        entry.memory_id
        for entry in indexed
        if _indexed_values(entry) == _indexed_values(wanted.get(entry.memory_id))
    }
    if len(unchanged) == len(ids):
        return
    if outdated := [entry for entry in indexed if entry.memory_id not in unchanged]:
        _remove(outdated)
    _reuse_embeddings([memory_id for memory_id in ids if memory_id not in unchanged], wanted)
    if new := [(memory, wanted[memory.id]) for memory in memories if memory.id not in unchanged]:
        _add(new, anchors)
        memories_indexed.send(IndexedMemory, team_id=tenancy.current().team_id)


def _anchor_names(ids: list[UUID]) -> dict[UUID, set[str]]:
    """Each memory's anchored paths and symbols.

    Only those in its own repository: some who see a global memory may not know of its anchors.
    """
    anchors = Anchor.objects.filter(memory_id__in=ids, active=True)
    own = anchors.filter(repository__in=["", F("memory__repository")])
    names = defaultdict(set)
    for memory_id, target in own.values_list("memory_id", "target"):
        path, _, selector = target.rpartition("#")
        names[memory_id].add(path if Target(path, selector).lines else target)
    return names


def _entry_for(memory: Memory, anchors: set[str]) -> IndexedMemory:
    return IndexedMemory(
        team_id=memory.team_id,
        memory_id=memory.id,
        place=place_key(memory),
        archived=memory.archived,
        wording=fingerprint([memory.title, *memory.tags, memory.body, *map(repr, pending_texts(memory))]),
        names=fingerprint([memory.slug, *sorted(anchors)]),
        kind=memory.kind,
        model=0,
        changed_at=memory.updated_at,
    )


def _indexed_values(entry: IndexedMemory | None) -> tuple[int, int, int, str] | None:
    return (entry.place, entry.wording, entry.names, entry.kind) if entry else None


def _remove(entries: Sequence[IndexedMemory]) -> None:
    IndexedMemory.objects.filter(memory_id__in=[entry.memory_id for entry in entries]).delete()
    for block in IndexBlock.objects.filter(number__in={entry.block for entry in entries}):
        leaving = [entry for entry in entries if entry.block == block.number]
        numbers = [entry.number for entry in leaving]
        terms = list({term for entry in leaving for term in entry.terms})
        kept: _Postings = {}
        for term, packed in sql.run(_POP_POSTINGS, block=block.number, terms=terms):
            occurrences = np.frombuffer(packed, OCCURRENCE)
            if others := occurrences[~np.isin(occurrences["number"], numbers)].tobytes():
                kept[term, block.number] = others
        _append(kept)
        block.memories -= len(leaving)
        block.length -= sum(entry.length for entry in leaving)
        if block.memories:
            block.save(update_fields=["memories", "length"])
        else:
            block.delete()


def _reuse_embeddings(ids: list[UUID], wanted: dict[UUID, IndexedMemory]) -> None:
    """Keeps the embeddings of unchanged text, as after a refile or a rebuild, and deletes the rest."""
    embedded = SectionEmbedding.objects.filter(memory_id__in=ids, ordinal=0)
    for memory_id, place, wording, model in embedded.values_list("memory_id", "place", "wording", "model"):
        entry = wanted.get(memory_id)
        if not entry or entry.wording != wording:
            SectionEmbedding.objects.filter(memory_id=memory_id).delete()
            continue
        entry.model = model
        if entry.place != place:
            SectionEmbedding.objects.filter(memory_id=memory_id).update(
                place=entry.place, archived=entry.archived
            )


def _add(indexed: Sequence[tuple[Memory, IndexedMemory]], anchors: dict[UUID, set[str]]) -> None:
    [(last_entry, last_block)] = sql.run(_LAST_NUMBERS)
    places = list({entry.place for _, entry in indexed})
    with_room = IndexBlock.objects.filter(place__in=places, memories__lt=BLOCK_SIZE)
    open_blocks = {block.place: block for block in with_room}
    filled: dict[int, IndexBlock] = {}
    postings: _Postings = defaultdict(bytes)
    for number, (memory, entry) in enumerate(indexed, last_entry + 1):
        block = open_blocks.get(entry.place)
        if not block or block.memories == BLOCK_SIZE:
            last_block += 1
            place = {"place": entry.place, **{field: getattr(memory, field) for field in PLACE_FIELDS}}
            block = open_blocks[entry.place] = IndexBlock.objects.create(
                team_id=entry.team_id, number=last_block, **place
            )
        weights = weighted_terms(memory.title, memory.tags, memory.body)
        entry.number, entry.block, entry.length = number, block.number, min(weights.total(), _MAX_COUNT)
        for text in pending_texts(memory):  # so that it is found by the words that hold in any checkout
            weights |= weighted_terms(*text)
        weights |= _other_terms(memory, anchors[memory.id])
        weights.update([label("kind", memory.kind), *(label("tag", tag) for tag in memory.tags)])
        entry.terms = list(weights)
        for term, weight in weights.items():
            postings[term, block.number] += _pack(number, min(weight, _MAX_COUNT), entry.length)
        block.memories += 1
        block.length += entry.length
        filled[block.number] = block
    IndexedMemory.objects.bulk_create([entry for _, entry in indexed])
    _append(postings)
    for block in filled.values():
        block.save(update_fields=["memories", "length"])


def _other_terms(memory: Memory, anchors: set[str]) -> Counter[str]:
    """What else finds it. Each counts once and adds no length, so that its own words weigh as they did."""
    slug_words = "" if memory.revised_by else memory.slug.replace("-", " ")  # they may be what was corrected
    names = weighted_terms("", [], " ".join([slug_words, *anchors]))
    versions = version_terms(" ".join([memory.title, *memory.tags, memory.body]))
    return Counter({label("slug", memory.slug), *names, *versions})


def _append(postings: _Postings) -> None:
    if postings:
        terms, blocks = zip(*postings, strict=True)
        sql.run(_APPEND, terms=list(terms), blocks=list(blocks), occurrences=list(postings.values()))
