"""Reading the occurrences of terms in a corpus."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from memories.search.models import OCCURRENCE
from memories.search.places import Corpus
from streams import sql

Occurrences = NDArray[np.void]
NONE: Occurrences = np.empty(0, OCCURRENCE)

# Postings read for all of a query's prefixes together. A short prefix can start thousands of words.
_PREFIX_POSTINGS = 600

_READ = """
SELECT false, term, string_agg(occurrences, '') FROM memories_posting
WHERE team_id = %(team)s AND term = ANY(%(terms)b) AND block = ANY(%(blocks)b::integer[])
GROUP BY term
UNION ALL
SELECT true, prefix, (
    SELECT string_agg(occurrences, '') FROM (
        SELECT occurrences FROM memories_posting
        WHERE team_id = %(team)s AND term > prefix COLLATE "C" AND term < prefix || chr(1114111) COLLATE "C"
            AND block = ANY(%(blocks)b::integer[])
        ORDER BY term LIMIT %(limit)s
    ) AS longer
) FROM unnest(%(prefixes)b::text[]) AS prefix
"""
# Stops early for a common term, whose exact count does not matter.
_SIZES = """
SELECT wanted, sum(size) FROM unnest(%(terms)b::text[]) AS wanted, LATERAL (
    SELECT length(occurrences) AS size FROM memories_posting
    WHERE team_id = %(team)s AND term = wanted COLLATE "C" AND block = ANY(%(blocks)b::integer[])
    LIMIT 16
) AS sample GROUP BY wanted
"""


def read(
    corpus: Corpus, terms: Collection[str], prefixes: Collection[str] = ()
) -> tuple[dict[str, Occurrences], dict[str, Occurrences]]:
    """The occurrences of each term that has any, and those of the longer terms under each prefix."""
    limit = _PREFIX_POSTINGS // max(len(prefixes), 1)
    rows = sql.run(_READ, terms=list(terms), prefixes=list(prefixes), blocks=corpus.blocks, limit=limit)
    found: tuple[dict[str, Occurrences], dict[str, Occurrences]] = ({}, {})
    for is_prefix, key, packed in rows:
        if packed:
            found[is_prefix][key] = np.frombuffer(packed, OCCURRENCE)
    return found


def document_counts(corpus: Corpus, terms: Collection[str]) -> dict[str, int]:
    """How many memories have each term that occurs. For a common term in a large corpus, too few."""
    sizes = sql.run(_SIZES, terms=list(terms), blocks=corpus.blocks)
    return {term: size // OCCURRENCE.itemsize for term, size in sizes}
