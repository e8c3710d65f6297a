"""Turning a query's text, which may be a pasted log, into terms to search and a text to embed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice

from memories.search import postings
from memories.search.error_lines import error_lines, messages
from memories.search.excerpts import best_span
from memories.search.places import Corpus
from memories.search.terms import Term, distinction, terms_of_token, tokens

_MAX_TERMS = 32
_MAX_GIST = 400  # characters
_MAX_CLUES = 16
_MAX_WEIGHED = 4000  # terms of a long query whose IDF is looked up
_MAX_SCANNED = 50_000  # characters from each end, in which its gist is looked for
_NON_ERROR_WEIGHT = 0.8  # what a match counts for if it is not about what went wrong


@dataclass(frozen=True)
class Query:
    gist: str  # the text to embed
    terms: list[Term]
    lookup: Term | None = None  # the query itself, if it is one word or identifier
    clues: list[Term] = field(default_factory=list)  # from the rest of a long query; none is required
    is_shortened: bool = False
    confidence: float = 1


def is_plain(text: str) -> bool:
    """Whether it is embedded as it stands, whatever the corpus holds."""
    return len(text) <= _MAX_GIST and messages(text) == [text]


def interpretations(text: str, corpus: Corpus) -> Iterator[Query]:
    """The likeliest reading first. The caller takes the next only if that found nothing strong."""
    if is_plain(text):
        query = as_typed(text)
        if len(query.terms) <= _MAX_TERMS:
            yield query
            return
    lines, idf = messages(text), _idf_of_terms(text, corpus)
    errors, everything = "\n".join(error_lines(lines)), "\n".join(lines)
    if errors:
        yield _shortened(errors, idf, 1)
    if errors != everything:
        yield _shortened(everything, idf, _NON_ERROR_WEIGHT if errors else 1)


def as_typed(text: str, confidence: float = 1) -> Query:
    typed = tokens(text)
    terms = _terms(typed)
    is_lookup = len(typed) == 1 and terms and (len(terms) == 1 or terms[-1].role == "whole")
    return Query(text, terms, terms[-1] if is_lookup else None, confidence=confidence)


def _idf_of_terms(text: str, corpus: Corpus) -> dict[Term, float]:
    """The terms of `text` that the corpus has, the most distinctive first."""
    weighed = _terms(sorted(dict.fromkeys(tokens(text)), key=distinction, reverse=True))
    document_counts = postings.document_counts(corpus, [term.text for term in weighed])
    known = sorted(
        (term for term in weighed if term.text in document_counts),
        key=lambda term: (-term.distinction, document_counts[term.text]),
    )
    return {term: corpus.idf(document_counts[term.text]) for term in known}


def _shortened(focus: str, idf: Mapping[Term, float], confidence: float) -> Query:
    """The stretch of `focus` where the rarest terms gather, with those of the whole query as clues."""
    if len(focus) > 2 * _MAX_SCANNED:
        focus = f"{focus[:_MAX_SCANNED]}\n{focus[-_MAX_SCANNED:]}"
    start, end = (len(focus) > _MAX_GIST and best_span(focus, idf, _MAX_GIST // 2)) or (0, _MAX_GIST)
    gist = focus[start:end]
    terms = _terms(tokens(gist))
    if len(terms) > _MAX_TERMS:
        own = {term.text for term in terms}
        terms = [term for term in idf if term.text in own][:_MAX_TERMS]
    searched = {term.text for term in terms}
    clues = [term for term in idf if term.text not in searched][:_MAX_CLUES]
    return Query(gist, terms, clues=clues, is_shortened=True, confidence=confidence)


def _terms(typed: Iterable[str]) -> list[Term]:
    terms: dict[str, Term] = {}
    for term in islice(chain.from_iterable(map(terms_of_token, typed)), _MAX_WEIGHED):
        if term.text not in terms or terms[term.text].role == "part":
            terms[term.text] = term
    return list(terms.values())
