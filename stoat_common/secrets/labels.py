"""Values that the text around them calls a password or a key.

Each search is bounded, and a value ends where the next one's label starts, so time is linear in the text.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from itertools import chain, pairwise

from stoat_common.secrets.values import (
    could_be_an_id,
    holds_uuid,
    is_word,
    looks_generated,
    looks_like_a_chosen_password,
)

Span = tuple[int, int]

_MIN_LENGTH = 12
_MIN_BARE_LENGTH = 9  # without what may be its quotes, or the sentence's punctuation
_MAX_LENGTH = 500

_LABEL = (
    r"(?:PASSWORD|SECRET|TOKEN|API_KEY)_(?!ID|NAME|ARN|PATH|FILE|HASH|SHA|REF|VERSION|KEY)[A-Z\d]{2,12}(?==)"
    r"|(?i:(?:pass(?:w(?:or)?d|wort|phrase|code)?|pwd|secret|token|key|credential|cred|salt)s?"
    r"(?:[_-]?(?:base|value|string|prod|production|staging|live|dev|test|old|new|\d))?"
    r"|(?<![a-z])(?:pw|pat|psk|sig|bearer|basic|auth|login|identified by)|masterauth|authorization)(?![a-z])"
)
_NOT_CREDENTIALS = (
    r"(?:(?:public|publishable|page|next|continuation|cancellation|sync|resume|delta|change|cache|primary"
    r"|foreign|partition|sort|row|object|s3|idempotency|dedup|routing|project|issue|host|gpg|kms|lock|site|recv)"
    r"[ _-]?(?:key|token|keytoken)|user\.signingkey|\d{12}:secret|by ?pass|monkey)s?$"
)
_KINDS_OF_KEY = (
    r"(?:api|access|account|secret|private|signing|encryption|master|licen[cs]e|app|auth|shared|subscription"
    r"|admin|hmac|client|service|deploy|storage)[ _-]?(?:key|token|secret)"
)

_MARKUP = r"""(?:[*_`"'\]\\]{0,4}|</(?:b|strong|code)>)"""
# As in "the password for staging is", but not "the token in commit".
_QUALIFIER = (
    r"(?: \([^()\n]{1,40}\)"
    r"| (?:for|of|on|in|to|at|we|that|used)"
    r"(?: (?!(?i:commit|sha|id|hash|digest|request|version)\b)[^\s:=]{1,40}){1,5}?)"
)
_ASSIGNS = (
    r"(?:: ?\w{3,9}\??(?: \| None)? = |[ \t\xa0]{0,40}(?::=|=>|[=:\uff1a]|\||[→\u2013\u2014]|->? )"
    r"| (?:is|was|are|(?:\w{1,12} )?to)(?: now| currently| still)?:?(?= ))"
)
_THEN = r"(?:[*_]{1,2}(?=\s)|</(?:b|strong)>)?[ \t\xa0]{0,40}+"
_NEXT_LINE = r"(?:[|>]-?)?\s{0,40}+(?:```\w{0,12}\s{1,40}+|[-*>] )?"
_ASSIGNMENT = (
    rf"""{_MARKUP}(?:\s{{1,40}}[Vv]alue ?[=:]|,\s{{0,40}}"[Vv]alue":){_THEN}"""  # name and value side by side
    rf"|{_MARKUP}{_QUALIFIER}??{_MARKUP}{_ASSIGNS}{_THEN}(?:(?=(?:[|>]-?)?\r?\n){_NEXT_LINE})?"
    r"""|>|\((?=["'])|["'], ?(?:default=)?(?=["'])"""  # an XML element, or an argument
)
_ADJACENT = rf"{_MARKUP}(?: \\(?=\s))?\s{{1,40}}+(?:```\w{{0,12}}\s{{1,40}}+)?"
_USER_NAME = r"""\(?["'`]?[\w.@-]{1,40}["'`]?(?: / |, (?=["']))"""
_NEXT_FIELD = r"""(?:[;&,]["']?|\\n)(?P<name>[A-Za-z][a-z]{2,20}|[A-Z]{3,20})\w{0,30}["']?(?:[=:]|$)"""
_END_OF_VALUE = rf"""{_NEXT_FIELD}|</\w+>|["']/?>(?:<|$)"""

# Each ends where the password starts.
_PASSWORD_FLAGS = (
    r"\b(?:mysql\w{0,6}|mariadb|7z|unrar)\b[^\n]{0,200}? -p",
    r"\b(?:sshpass|login|mongo\w{0,8})\b[^\n]{0,200}? -p ",
    r"\b(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub)\b[^\n]{0,200}? -P ?",
    r"\bredis-cli\b[^\n]{0,200}? -a ",
    r"\bldap[a-z]{3,6}\b[^\n]{0,200}? -w ",
    r"""\s(?:-u|--user|--auth)[ =]["']?[\w.@-]{1,60}:""",
    r"""\becho (?:-n )?(?=\S{1,200} \| [^\n]{0,100}?(?:--password-stdin|sudo -S))""",
    r"\bnuget push\b[^\n]{0,200}? -k ",
    r"\bsmbclient\b[^\n]{0,200}? -U [\w.\\/-]{1,60}%",
    r"\bgh secret set [^\n]{0,200}? (?:-b|--body) ",
    r"\bConvertTo-SecureString (?:-String )?",
)
# Each has the password as its group.
_ENCLOSED_PASSWORDS = (
    r"://[^\s:/@]{0,100}+:(?!\d{1,5}[/?#])((?:(?!://)\S){8,200})@[\w\[$<{]",
    r"(?<![^\s\"'`=])\w{1,40}+:([^\s:]{8,200})@tcp\(",
    r"\bsqlplus \w{1,40}+/(\S{8,200})@",
    r"\b[Uu]se (\S{12,200}+) (?:as|for) (?:the|its) (?:\w{1,20} )?(?:password|API key|token)",
)


class _Certainty(Enum):
    """How firmly a label says that a credential follows."""

    PASSWORD = auto()
    KEY = auto()
    TOKEN = auto()  # a UUID here is as likely an id
    MAYBE = auto()  # so is any hash


def labelled_values(text: str) -> Iterator[Span]:
    is_credential = cache(_is_credential)  # for this text only: logs repeat themselves
    for labels in (_after_labels(text), _after_flags(text), _under_table_headers(text)):
        ending = (len(text), len(text), _Certainty.MAYBE)
        for (_, start, certainty), (next_label, next_start, _) in pairwise(chain(labels, [ending])):
            # A short label can turn up by chance inside a random value.
            limit = next_label if next_start - next_label > 5 else next_start + _MIN_LENGTH
            if limit - start < _MIN_LENGTH:
                continue
            value = _value_at(text[start : min(limit, start + _MAX_LENGTH)])
            if is_credential(value, certainty):
                yield start, start + len(value)
    for pattern in _ENCLOSED_PASSWORDS:
        for match in re.finditer(pattern, text):
            if looks_generated(match[1]) or looks_like_a_chosen_password(match[1]):
                yield match.span(1)


def _after_labels(text: str) -> Iterator[tuple[int, int, _Certainty]]:
    """Where each label starts, where its value does, and how firm it is."""
    certainty_of = cache(_certainty)
    for match in re.finditer(f"(?P<label>{_LABEL})(?:(?P<assigned>{_ASSIGNMENT})|{_ADJACENT})", text):
        name = text[max(match.start() - 20, 0) : match.end("label")]
        if certainty := certainty_of(name, match["label"], assigned=match["assigned"] is not None):
            user = re.match(_USER_NAME, text[match.end() : match.end() + 50])
            yield match.start(), match.end() + (user.end() if user else 0), certainty


def _certainty(name: str, label: str, *, assigned: bool) -> _Certainty | None:
    """`name` is the label with what comes before it."""
    label = label.lower()
    is_statement = label == "pass" and not assigned and name[:-4].endswith("  ")
    if is_statement or re.search(_NOT_CREDENTIALS, name.lower()):
        return None
    if label.startswith(("passw", "passp", "pw", "identified")) or re.search(
        "(?:[_-]|require|store|key)pass$", name.lower()
    ):
        return _Certainty.PASSWORD
    is_setting = re.search(r"(?:--[a-z-]+|[A-Z]_[A-Z_]+)$", name)
    if label in ("bearer", "masterauth") or re.search(_KINDS_OF_KEY, name.lower()) or is_setting:
        return _Certainty.KEY
    if label.startswith(("secret", "token", "pass", "psk")) and (assigned or ": " in name):
        return _Certainty.TOKEN
    return _Certainty.MAYBE


def _after_flags(text: str) -> Iterator[tuple[int, int, _Certainty]]:
    for match in re.finditer("|".join(_PASSWORD_FLAGS), text):
        yield match.start(), match.end(), _Certainty.PASSWORD


def _under_table_headers(text: str) -> Iterator[tuple[int, int, _Certainty]]:
    for table in re.finditer(r"(?m)^(.*+)\n(?=.*\|)[ \t|:]*+-[ \t|:-]*+\r?\n((?:(?=.*\|).*+\n?)++)", text):
        columns = [_column_certainty(cell[1]) for cell in _cells(table[1])]
        if not any(columns):
            continue
        for row in re.finditer(".+", table[2]):
            for certainty, cell in zip(columns, _cells(row[0]), strict=False):
                if certainty:
                    start = table.start(2) + row.start() + cell.start(1)
                    yield start - _MIN_LENGTH, start, certainty


def _cells(row: str) -> Iterator[re.Match[str]]:
    return re.finditer(r"(?:^ *+\|?|\|) *+((?:\\\||[^|])*+)", row)


def _column_certainty(header: str) -> _Certainty | None:
    name = header.partition("(")[0].strip(" *_`\r")[-40:]
    label = re.search(f"(?:{_LABEL})$", name)
    return _certainty(name, label[0], assigned=True) if label else None


def _value_at(text: str) -> str:
    word = re.split(r"\s", text, maxsplit=1)[0]
    for end in re.finditer(_END_OF_VALUE, word):
        if not end["name"] or is_word(end["name"]) or end["name"].lower() in ("uid", "ssl", "sslmode"):
            return word[: end.start()]
    return word


def _is_credential(written: str, certainty: _Certainty) -> bool:
    if len(written) < _MIN_LENGTH:
        return False
    value = re.sub(r"""^(?:[bru\\](?=["']))?["'`*“]{1,3}""", "", written)
    value = re.sub(r"""["'`*”)}\].,;|]{1,6}$""", "", value)
    if len(re.findall(r"[^\W_]", value)) < 3 or len(value) < _MIN_BARE_LENGTH:
        return False
    if certainty is _Certainty.MAYBE and could_be_an_id(value):
        return False
    if certainty is _Certainty.TOKEN and holds_uuid(value):
        return False
    return looks_generated(value) or (
        certainty is _Certainty.PASSWORD and looks_like_a_chosen_password(value)
    )
