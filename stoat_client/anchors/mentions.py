"""Which of the names and values in a piece of code a memory mentions."""

import posixpath
import re
from collections.abc import Iterator

_TOKEN = re.compile(r"\d+(?:[._]\d+|,\d{3}\b)*|[^\W\d]\w*")
_NUMBERED = re.compile(r"[a-z]+(\d{2,})")  # as `chrome107` is Chrome 107
_CALLED = re.compile(r"\b\w++(?=\()")
_CODE_SPAN = re.compile(r"`[^`]+`")
_LIST_NUMBER = re.compile(r"^ {0,8}\d+[.)] ", re.MULTILINE)
# Closing marks are optional, so that a stray opening one cannot make the search quadratic.
_STRING = r"""(?P<string>"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)"""
_LONG_STRING = r'''(?P<long>"""(?s:.*?)(?:"""|\Z))'''
_DOCSTRING = r'''(?:\A|:[ ]*\n)[ \t]*r?"""(?s:.*?)(?:"""|\Z)'''
_HASH_COMMENT, _SLASH_COMMENT = r"(?<!\S)#.*", r"(?<!\S)//.*|(?<!\S)/\*(?s:.*?)(?:\*/|\Z)"
_SLASH_SUFFIXES = ".c .cc .cpp .cs .go .h .hpp .java .js .jsonc .jsx .kt .kts .mjs .php .rs .swift .ts .tsx"
_PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc", ".rst", ".adoc")
_NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split(), 2)}
# English words that code uses too. They count only where the memory writes them as code.
_COMMON = """all and any are break but can case class continue def each else end except finally for from
    function get has import into its let new not now one only out pass return self set that the then this try
    type use using value was when where while with
    add after also before both call change check code count current data default done error file find first
    found here item items just keep key last left line list log make message more name need next number old
    once other over path read request response rest result results right run same second see start state step
    stop text than them there thing time used values way what work write"""
_ORDINARY_WORDS = frozenset(_COMMON.split())
_SHORTEST_WORD = 3
# A word that an indented statement assigns, or a loop runs through, or else any other word.
_ASSIGNED_OR_USED = re.compile(
    r"(?:^[ \t]+(?:(?:const|let|var) )?|\bfor )(?P<assigned>[a-z]+)(?= :?= | in )|\w+", re.MULTILINE
)


class Mentions:
    """A memory's text, ready to be compared with code."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._exact: dict[str, str] = {}  # what is plainly a name or a value, to the memory's spelling of it
        self._words: dict[str, str] = {}  # other words, by their lower case
        as_code = {token for span in _CODE_SPAN.findall(text) for token in _TOKEN.findall(span)}
        for token in _TOKEN.findall(_LIST_NUMBER.sub("", text)):
            word = token.lower()
            if word in _NUMBERS:
                self._exact.setdefault(_NUMBERS[word], token)
            elif token in as_code or not (token.isalpha() and token[1:] == word[1:]):
                self._exact.setdefault(_normal(token), token)
            if len(word) >= _SHORTEST_WORD and word not in _ORDINARY_WORDS:
                self._words.setdefault(word, token)

    def found_in(self, code: str, path: str, *, strictly: bool = False) -> set[str]:
        """Spelt as the memory spells them, so the result holds nothing that only the code says.

        With `strictly`, a plain word must be called or be a whole string, since others match by chance.
        """
        found = set()
        pieces = list(_pieces(code, path))
        variables = _local_variables("".join(piece for piece, is_prose in pieces if not is_prose))
        for piece, is_prose in set(pieces):
            if is_prose and " " in piece.strip() and piece in self._text:
                found.add(piece.strip())
            distinct = {piece, *_CALLED.findall(piece)}
            for token in set(_TOKEN.findall(piece)):
                # An ordinary word in a sentence is no name, but as an identifier or a lone value it is.
                is_english = is_prose or token in variables or (strictly and token not in distinct)
                plain = None if is_english else self._words.get(token.lower())
                numbered = _NUMBERED.fullmatch(token)
                number = numbered and self._exact.get(numbered[1])
                found.add(self._exact.get(_normal(token)) or number or plain or "")
        return found - {""}


def _local_variables(code: str) -> set[str]:
    """Words that the code assigns before any other use. In a memory they are just English."""
    is_assigned_first: dict[str, bool] = {}
    for match in _ASSIGNED_OR_USED.finditer(code):
        is_assigned_first.setdefault(match["assigned"] or match[0], bool(match["assigned"]))
    return {word for word, is_assigned in is_assigned_first.items() if is_assigned}


def without_repeats(names: set[str]) -> set[str]:
    """Leaves out the words of a phrase that is itself among the names."""
    return names - {word for name in names if " " in name for word in _TOKEN.findall(name)}


def _normal(token: str) -> str:
    return re.sub("[,_]", "", token) if token[0].isdigit() else token


def _pieces(code: str, path: str) -> Iterator[tuple[str, bool]]:
    """The code without its comments, in pieces, and whether each is text of several words."""
    suffix = posixpath.splitext(path)[1].lower()
    if suffix in _PROSE_SUFFIXES:
        yield _LIST_NUMBER.sub("", code), True
        yield from ((span, False) for span in _CODE_SPAN.findall(code))
        return
    comment = _SLASH_COMMENT if suffix in _SLASH_SUFFIXES.split() else f"{_DOCSTRING}|{_HASH_COMMENT}"
    start = 0
    for match in re.finditer(f"{comment}|{_LONG_STRING}|{_STRING}", code):
        yield code[start : match.start()], False
        if text := (match["long"] or match["string"] or "").strip("\"'"):
            yield text, " " in text
        start = match.end()
    yield code[start:], False
