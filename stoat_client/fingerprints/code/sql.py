"""SQL: what a file creates, with each later statement that alters, indexes or drops it.

No grammar covers the dialects and their procedural languages, so this compares words.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from stoat_client.fingerprints.outlines import Outline, decoded
from stoat_client.fingerprints.statements import Statement, Statements

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?(?:\*/|\Z)|(\$(?:[^\W\d]\w*)?\$).*?(?:\1|\Z)"""
    r"""|\w*+(?:'[^']*+'?)++|(?:"[^"]*+"?)++|`[^`]*+`?|\[[^]\[\n]*+\]"""
    r"""|[@#]*+\w[\w$]*+|(?:(?!--|/\*)[-+*/<>=~!@#%^&|?:])++|\S""",
    re.DOTALL,
)
# Where dialects disagree on what is a string or a comment, the words cannot be trusted.
_DISPUTED = re.compile(r"""(?:\w*'|").*\\['"]|#|/\*.*/\*|[qQ]'""", re.DOTALL)
# MySQL runs /*! */, and subtracts in --1.
_IGNORED = re.compile(r"--(\s|-|$)|/\*(?![!+]|M!|.*/\*)", re.DOTALL)
_CLOSED = re.compile(r"\bend ;$|\bdelimiter\b|/$")
# Only reserved words are folded: in MySQL the case of a table's name matters.
_RESERVED = """add all alter and as asc begin between by cascade case check column constraint create default
    delete desc distinct drop else end exists false foreign from function group having if in index inner
    insert int integer into is join key left like limit not null on or order outer primary procedure
    references replace returns right select set table then trigger true union unique update using values
    varchar view when where with bigint boolean text timestamp"""
_KEYWORDS = frozenset(_RESERVED.split())
_ROUTINES = "function|procedure|proc|trigger|package(?: body)?|event"
_KINDS = f"table|view|index|type|domain|sequence|schema|policy|extension|rule|role|column|{_ROUTINES}"
_NAME = r"""(?:[\w$#]+|"[^"]+"|`[^`]+`|\[[^]]+\])"""
_QUALIFIED = rf"(?P<name>{_NAME}(?: \. {_NAME})*)"
_SUBJECT = re.compile(
    rf"(?P<verb>create|alter|drop|comment on) (?:\S+ ){{0,12}}?(?P<kind>{_KINDS}) (?:concurrently )?"
    rf"(?:if (?:not )?exists )?(?:only )?{_QUALIFIED}",
    re.IGNORECASE,
)
_TABLE = re.compile(rf" on (?:only )?{_QUALIFIED}", re.IGNORECASE)
_HEAD = 60  # tokens that are searched for names


class _Token(NamedTuple):
    text: str
    start: int
    line: int


def read(path: str, text: bytes) -> Outline:
    return Statements("sql.1", _statements(decoded(text)), lambda name: name.rpartition(".")[2].lower())


def _statements(text: str) -> Iterator[Statement]:
    pieces = list(_split(text))
    subjects = [_SUBJECT.match(" ".join(token.text[:200] for token in piece[:_HEAD])) for piece in pieces]
    for index, subject in enumerate(subjects):
        if subject:
            tokens = [token for piece in pieces[index : _end(pieces, subjects, index)] for token in piece]
            written = text[tokens[0].start : tokens[-1].start + len(tokens[-1].text)]
            words = [word.lower() if word.lower() in _KEYWORDS else word for word, _, _ in tokens]
            meaning = written if _is_disputed(tokens) else repr(words[:-1] if words[-1] == ";" else words)
            yield Statement(_names(subject), meaning, (tokens[0].line, tokens[0].line + written.count("\n")))


def _names(subject: re.Match[str]) -> list[str]:
    """Without their schemas, which other statements may leave out."""
    kind, path = subject["kind"].lower(), subject["name"].split(" . ")
    names = path[-2:-1] if kind == "column" else path[-1:]
    if kind in ("index", "trigger", "policy") and (table := _TABLE.search(subject.string)):
        names.append(table["name"].split(" . ")[-1])
    return [name.strip('"`[]') for name in names if name.lower() != "on"]  # an index may have no name


def _split(text: str) -> Iterator[list[_Token]]:
    """Pieces end with `;` or GO, or before a CREATE that starts a line."""
    tokens: list[_Token] = []
    line, counted = 1, 0
    for match in _TOKEN.finditer(text):
        word, start = match[0], match.start()
        if word.startswith(("--", "/*")) and (not tokens or _IGNORED.match(word)):
            continue
        line, counted = line + text.count("\n", counted, start), start
        leading = word.lower() if text[start - 1 : start] == "\n" else ""
        if leading == "create" and tokens:
            yield tokens
            tokens = []
        tokens.append(_Token(word, start, line))
        if word == ";" or (leading == "go" and text[match.end() : match.end() + 1] in "\n"):
            yield tokens
            tokens = []
    if tokens:
        yield tokens


def _end(pieces: list[list[_Token]], subjects: list[re.Match[str] | None], first: int) -> int:
    """The piece after a statement's last. Where that is unclear, it is the latest that it could be."""
    has_body = _is_routine(subjects[first]) and _opens_a_body(pieces[first])
    if not has_body and not _is_disputed(pieces[first]):
        return first + 1
    for index in range(first + 1, len(pieces)):
        tail = " ".join(token.text.lower() for token in pieces[index - 1][-3:])
        may_end = not has_body or _is_routine(subjects[index]) or _CLOSED.search(tail)
        if tail.split()[-1] == "go" or (subjects[index] and may_end):
            return index
    return len(pieces)


def _is_routine(subject: re.Match[str] | None) -> bool:
    return bool(
        subject and subject["verb"].lower() != "drop" and re.fullmatch(_ROUTINES, subject["kind"].lower())
    )


def _opens_a_body(tokens: list[_Token]) -> bool:
    """One that is not quoted, and so may hold semicolons."""
    words = {token.text.lower() for token in tokens}
    is_quoted = "language" in words or any(word.startswith("$") and word.endswith("$") for word in words)
    return "begin" in words or (not is_quoted and bool({"as", "is"} & words))


def _is_disputed(tokens: list[_Token]) -> bool:
    return any(_DISPUTED.match(token.text) for token in tokens)
