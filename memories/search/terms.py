"""From text to the terms that are indexed and searched.

A word gives its stem. An identifier also gives itself whole and, in camel case, its parts, each under a mark
that keeps it out of the words' prefix ranges.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import regex
from py_rust_stemmers import SnowballStemmer

WHOLE = "="
PART = "~"
_LABEL = "#"
_MAX_TERM = 64
_TITLE_WEIGHT, _TAG_WEIGHT = 3, 2

# Scripts written without spaces are indexed as overlapping pairs of characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_WORD = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]++"
_TOKEN = regex.compile(
    rf"[{_UNSPACED}]{{1,1000}}+|(?:(?<![\w.)\]-])(?:--?|\.))?{_WORD}(?:(?:[-.]|_++){_WORD}){{0,30}}+(?:(?:\+\+|#)(?!\w))?",
    regex.V1,
)
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_WORDS = regex.compile(_WORD + r"(?:\+\+|#)?", regex.V1)
_HUMPS = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+")
_ACCENTS = regex.compile("[\u0300-\u036f]")
# No script piles up this many, and normalising them takes quadratic time.
_PILED_MARKS = regex.compile(r"[\p{M}\p{Grapheme_Extend}]{30,}")
_JOINERS = str.maketrans("", "", "-_")
# NU1102, ORA-00942, 0x8007000E, ECONNREFUSED
_CODE = regex.compile(
    r"[A-Za-z]{1,8}[-_]?\d{3,}(?:-\d+)?[A-Za-z]?|0[xX][\dA-Fa-f]{6,}|E[A-Z]{7,}|ERR_[A-Z_]+"
)
_IDENTIFIER = regex.compile(r"^--|_|\p{Ll}\p{Lu}")
_VERSION = regex.compile(r"(?<!\d)\d{1,8}+(?:\.\d{1,8}+){1,3}+")

_STOP_WORDS = frozenset(
    """a about am an and are as at be been being but by can could did didn do does doesn don for from had has
    have he her his how i if in into is isn it its may me might my no not of on or our s she should so t than
    that the their them then there these they this those to was we were what when where which who why will
    with would you your""".split()  # noqa: SIM905
)
_stem = SnowballStemmer("english").stem_word

Role = Literal["word", "whole", "part"]


class Distinction(IntEnum):
    """How much a term says by itself, provided that few memories have it."""

    NONE = 0
    IDENTIFIER = 1
    CODE = 2


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    role: Role
    typed: str = ""  # a word before stemming
    distinction: Distinction = Distinction.NONE

    @property
    def root(self) -> str:
        """What every form of the word starts with: `quer` for the stem `queri`."""
        return self.text if self.typed.startswith(self.text) or not self.typed else self.text[:-1]

    @property
    def prefix(self) -> str | None:
        """What the longer words that also match this one start with."""
        if self.role != "word":
            return None
        if _is_unspaced(self.text):
            return self.text if len(self.text) == 1 else None
        start = self.text if self.typed.startswith(self.text) else self.typed
        return start if len(start) >= 3 else None


def _is_unspaced(token: str) -> bool:
    return not token.isascii() and bool(_IS_UNSPACED.match(token))


def stem(word: str) -> str:
    return str(_stem(word))[:_MAX_TERM]


def _unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


def fold_in_place(text: str) -> str:
    """Lower case and without accents, with each character where it was."""
    if text.isascii():
        return text.lower()
    return text.translate({ord(each): (_unaccented(each).casefold() or each)[0] for each in set(text)})


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", _PILED_MARKS.sub("", text)))


def terms_of_token(token: str) -> tuple[Term, ...]:
    if _is_unspaced(token):
        pairs = [first + second for first, second in pairwise(token)] or [token]
        return tuple(Term(pair, "word", pair) for pair in pairs)
    return _cached_terms(token) if len(token) <= _MAX_TERM else _spaced_terms(token)


def _spaced_terms(token: str) -> tuple[Term, ...]:
    if not token.isascii():
        token = _unaccented(token)
    names = token.lstrip(".").split(".")
    terms = [term for name in names for term in _name_terms(name)]
    if len(names) > 1:
        terms.append(Term(WHOLE + ".".join(names).casefold()[-_MAX_TERM:], "whole"))
    elif token.startswith(("-", ".")) and not any(term.role == "whole" for term in terms):
        terms.append(Term(WHOLE + token.casefold()[:_MAX_TERM], "whole"))  # .NET, --force
    return tuple(terms)


def _name_terms(name: str) -> list[Term]:
    words = _WORDS.findall(name)
    terms = []
    for word in words:
        typed = word.casefold()[:_MAX_TERM]
        if typed in _STOP_WORDS:
            continue
        terms.append(Term(stem(typed), "word", typed, distinction(word)))
        if len(humps := _HUMPS.findall(word[:_MAX_TERM])) > 1:
            parts = (hump.casefold() for hump in humps if len(hump) > 1)
            terms += (Term(stem(part), "part") for part in parts if part not in _STOP_WORDS)
    if len(words) > 1 or len(terms) > 1:
        # One term for no-http-cache, --no-http-cache, NO_HTTP_CACHE and noHttpCache.
        whole = name.casefold().translate(_JOINERS)[-_MAX_TERM:]
        terms.append(Term(WHOLE + whole, "whole", distinction=distinction(name)))
    return terms


def distinction(token: str) -> Distinction:
    if _CODE.fullmatch(token):
        return Distinction.CODE
    return Distinction.IDENTIFIER if len(token) >= 15 and _IDENTIFIER.search(token) else Distinction.NONE


_cached_terms = lru_cache(maxsize=20_000)(_spaced_terms)


def weighted_terms(title: str, tags: Iterable[str], body: str) -> Counter[str]:
    """Each term of a memory, with how often it occurs; the title and the tags count for more."""
    return _weighted_terms(title, " ".join(tags), body).copy()


@lru_cache(maxsize=4)  # a new memory is read twice: for similar ones, and to be indexed
def _weighted_terms(title: str, tags: str, body: str) -> Counter[str]:
    weights: Counter[str] = Counter()
    for text, weight in ((title, _TITLE_WEIGHT), (tags, _TAG_WEIGHT), (body, 1)):
        for token, count in Counter(tokens(text)).items():
            for term in terms_of_token(token):
                key = PART + term.text if term.role == "part" else term.text
                weights[key] = weights.get(key, 0) + weight * count
            if len(token) > 1 and _is_unspaced(token):
                weights[token[-1]] += weight * count  # the one character that starts no pair
    return weights


def version_terms(text: str) -> list[str]:
    """What else each version is found by: 3.8.12 and 3.8 for `v3.8.12` or `node-3.8.12-beta`, v or no v."""
    terms = []
    for version in _VERSION.findall(text):
        major, *rest = version.split(".")
        starts = [".".join([major, *rest[:count]]) for count in range(1, len(rest) + 1)]
        terms += [major, *(f"{WHOLE}{prefix}{start}" for start in starts for prefix in ("", "v"))]
    return terms


def label(field: str, value: str) -> str:
    """The term that marks a kind, a tag or a slug, so that looking for one reads only the index."""
    return f"{_LABEL}{field}:{value}"
