"""A team's search index without its layout, which depends on the order of writes."""

from collections import Counter

import numpy as np

from memories.search.models import OCCURRENCE, IndexBlock, IndexedMemory, Posting

INDEX_MODELS = (IndexBlock, IndexedMemory, Posting)


def index_contents():
    entries = {entry.number: entry for entry in IndexedMemory.objects.all()}
    places, statistics = {}, Counter()
    for block in IndexBlock.objects.all():
        places[block.number] = (block.scope, block.repository, block.plan, block.session)
        statistics.update({(block.place, "memories"): block.memories, (block.place, "length"): block.length})
    occurrences = sorted(
        (term, places[block], entries[number].memory_id, weight, length)
        for term, block, packed in Posting.objects.values_list("term", "block", "occurrences")
        for number, weight, length in np.frombuffer(packed, OCCURRENCE).tolist()
    )
    indexed = {entry.memory_id: (entry.place, entry.wording, entry.kind) for entry in entries.values()}
    return {"entries": indexed, "statistics": statistics, "occurrences": occurrences}
