"""BM25: how well each memory of a corpus matches a query's terms."""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from memories.search import postings
from memories.search.places import Corpus
from memories.search.postings import NONE, Occurrences
from memories.search.query import Query
from memories.search.terms import PART, Distinction, Term, label

_K1, _B = 1.2, 0.6
_PART_WEIGHT, _PREFIX_WEIGHT, _CLUE_WEIGHT = 0.5, 0.2, 0.1
# A term is rare in up to this many memories, and this share of the corpus more.
_RARE, _RARE_SHARE = 3, 0.002
# No memory is expected to match all of a query that is worth more than this many unique words.
_FULL_MATCH_WORDS = 4

EntryNumbers = NDArray[np.intp]


class MatchLevel(IntEnum):
    """Evidence that makes a memory a match however low its BM25 is."""

    NONE = 0
    ENOUGH = 1  # it has every word of the query, if only inside longer ones, or a rare identifier from it
    EXACT = 2  # it has the one word or slug looked up, or a rare error code from the query


@dataclass(frozen=True)
class WordMatches:
    """The arrays are indexed by entry number. Their last element stands for every higher number."""

    strength: NDArray[np.float32]  # BM25 as a share of what the query could score
    level: NDArray[np.int8]
    idf: dict[Term, float]
    unknown: list[Term]  # in no memory

    def ranked(self, allowed: EntryNumbers | None, count: int) -> list[int]:
        """The numbers of the best `count` matches, in no order."""
        matched = np.flatnonzero(self.strength)
        if allowed is not None:
            matched = matched[np.isin(matched, allowed)]
        if len(matched) > count:
            merit = self.strength[matched] + (self.level[matched] == MatchLevel.EXACT)
            matched = matched[np.argpartition(-merit, count)[:count]]
        return [int(number) for number in matched]

    def certain(self, count: int) -> list[int]:
        """The numbers of those that match whatever they mean: the strongest `count`, and then the latest."""
        matched = np.flatnonzero(self.level)[::-1]
        return [int(number) for number in matched[np.argsort(-self.strength[matched], kind="stable")[:count]]]


def saturation(corpus: Corpus, occurrences: Occurrences) -> NDArray[np.float32]:
    """BM25's term-frequency factor for each memory, from 0 towards 1."""
    weight = occurrences["weight"].astype(np.float32)
    damping = _K1 * (1 - _B) + occurrences["length"] * np.float32(_K1 * _B / corpus.mean_length)
    return np.asarray(weight / (weight + damping), np.float32)


def match(corpus: Corpus, query: Query) -> WordMatches:
    spellings = {spelling for term in query.terms for spelling in (term.text, PART + term.text)}
    slug = label("slug", query.gist.lower())
    if query.lookup:
        spellings.add(slug)
    prefixes = {term.prefix for term in query.terms if term.prefix}
    exact, longer = postings.read(corpus, spellings | {clue.text for clue in query.clues}, prefixes)
    size = 2 + max((int(found["number"].max()) for found in (*exact.values(), *longer.values())), default=0)
    score, words_held = np.zeros(size, np.float32), np.zeros(size, np.int8)
    idfs, unknown = {}, []
    for term in query.terms:
        whole = exact.get(term.text, NONE)
        if term.role == "whole" and not len(whole):
            continue  # its words speak for it
        factor = np.zeros(size, np.float32)
        for found, weight in (
            (longer.get(term.prefix or "", NONE), _PREFIX_WEIGHT),
            (exact.get(PART + term.text, NONE), _PART_WEIGHT),
            (whole, 1),
        ):
            if len(found):
                factor[found["number"]] = weight * saturation(corpus, found)
        count = len(whole) or int(np.count_nonzero(factor))
        if not count:
            unknown.append(term)
        idfs[term] = corpus.idf(count) * (1 if term.role == "word" else _PART_WEIGHT)
        score += np.float32(idfs[term]) * factor
        if term.role == "word":
            words_held += factor > 0
    attainable, full = sum(idfs.values()), _FULL_MATCH_WORDS * corpus.idf(1)
    for clue in query.clues:
        found = exact.get(clue.text, NONE)
        idfs[clue] = _CLUE_WEIGHT * corpus.idf(len(found))
        score[found["number"]] += idfs[clue] * saturation(corpus, found)
    if query.is_shortened:  # its terms were picked for matching, so one alone proves little
        attainable = max(attainable, 0.75 * full)
    strength = score / (min(attainable, math.sqrt(attainable * full)) or full)

    level = np.zeros(size, np.int8)
    if not query.is_shortened:
        level[(words_held == sum(term.role == "word" for term in query.terms)) & (score > 0)] = (
            MatchLevel.ENOUGH
        )
    for term in sorted((*query.terms, *query.clues), key=lambda term: term.distinction):
        found = exact.get(term.text, NONE)
        if term.distinction and len(found) <= _RARE + corpus.size * _RARE_SHARE:
            level[found["number"]] = (
                MatchLevel.EXACT if term.distinction is Distinction.CODE else MatchLevel.ENOUGH
            )
    if query.lookup:
        level[exact.get(query.lookup.text, NONE)["number"]] = MatchLevel.EXACT
        named = exact.get(slug, NONE)["number"]
        level[named], strength[named] = MatchLevel.EXACT, 1
    return WordMatches(strength, level, idfs, unknown)
