"""Respelling a word that the corpus lacks as one that it has."""

import re
from collections.abc import Iterable, Iterator
from string import ascii_lowercase

from memories.search import postings
from memories.search.places import Corpus
from memories.search.query import Query, as_typed
from memories.search.terms import Term, stem

_SPELLABLE = re.compile("[a-z]{5,20}")  # a shorter word is one typo away from too many others
_CONFIDENCE = 0.95
_MAX_WORDS = 2  # more unknown words than this are another subject, not typos


def respelled(query: Query, unknown: Iterable[Term], corpus: Corpus) -> Query | None:
    typos = [term.typed for term in unknown if _SPELLABLE.fullmatch(term.typed)]
    if query.is_shortened or not 0 < len(typos) <= _MAX_WORDS:
        return None
    text = query.gist
    neighbours = {word: {stem(other): other for other in _neighbours(word)} for word in typos}
    document_counts = postings.document_counts(
        corpus, {term for terms in neighbours.values() for term in terms}
    )
    for word, others in neighbours.items():
        known = sorted(others.keys() & document_counts.keys())
        if known:
            commonest = max(known, key=document_counts.__getitem__)
            text = re.sub(rf"\b{word}\b", others[commonest], text, flags=re.IGNORECASE)
    return as_typed(text, _CONFIDENCE) if text != query.gist else None


def _neighbours(word: str) -> Iterator[str]:
    """The words within one edit after the first letter, and the word without its last few letters."""
    for split in range(1, len(word) + 1):
        head, tail = word[:split], word[split:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        if split > 5 and len(tail) <= 3:
            yield head
