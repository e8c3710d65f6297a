"""Tells a generated password or key from a name, a path, a placeholder or a piece of code."""

import re
from itertools import pairwise

# For each letter, those that commonly follow it. These 43% of all pairs make up 96% of the pairs in the
# words of Python's standard library.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxy",
    "b": "aceijlorsuy",
    "c": "acehiklmorstu",
    "d": "adefilnorstu",
    "e": "abcdefgiklmnopqrstvwxy",
    "f": "aefilorstu",
    "g": "aehilnorsu",
    "h": "aeiort",
    "i": "abcdefglmnoprstvxz",
    "j": "",
    "k": "eils",
    "l": "acdeilopstuy",
    "m": "abdeimopstu",
    "n": "acdefgiklnopstuv",
    "o": "abcdfgiklmnoprstuvw",
    "p": "adeiloprstuy",
    "q": "u",
    "r": "acdefgiklmnoprstuvwy",
    "s": "acefghiklmnoprstuy",
    "t": "acdefhilmnoprstuwy",
    "u": "abcefilmnoprst",
    "v": "aeio",
    "w": "aehinors",
    "x": "ceipt",
    "y": "einpst",
    "z": "e",
}
_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
_NAME_SEPARATORS = r"[-_./:\\]+"
# A part of a name that need not be a word: db2, k8s, EU, 2024, ed25519.
_ABBREVIATION = r"[a-z\d]{1,4}|[A-Z\d]{1,4}|[A-Z][a-z]{1,3}|(?:[a-z]{0,5}|[A-Z]{1,5})\d+"
_PLACEHOLDER = (
    r"(?i:xxxx|example|your|change[_-]?(?:me|this)|placeholder|redacted|dummy|abcdef|abc123|123456)"
    r"|\*{4}|\.{3}|…"
)
_VARIABLE = r"\$[A-Z][A-Z\d_]+|[$#]?\{+[\w.:-]+\}+|%[A-Z\d_]+%|<[\w-]+>"
_PATH = (
    r"(?:[a-z][a-z\d+]{1,15}://|arn:aws|~/|\\\\\w+\\|\.\.?/[\w.-]+/|[A-Z]:\\[A-Z]?[a-z]{3}"
    r"|(?:\$[A-Z_]+)?/?[a-z]{3,}/[\w.-]+/)[\w./:~\\$@%?=&#-]*"
)
_CODE = (
    r"""[\[{]?_*(?:[a-z]{3,}\d?|[A-Z][a-z]{3,})(?:[._]+[A-Za-z]+\d?)*[(\[][\w.,'"()\[\]{}=:/-]*"""  # a call
    r"|[\[{]?[a-z]{3,}\d?(?:\.[A-Za-z_]{3,}\d?)+"  # an attribute
    r"|[a-z]{2,}\.[a-z_]{3,}\(.*"  # a method, with any arguments
    r"|(?:\[?-\w\||\[)?--[a-z-]{3}.*"  # an option
    r"""|[a-z_]{4,}=["'][\w./:-]*"""  # a parameter, as in Bearer realm="api"
    r"|.*\{[a-z_.]{3,}\}.*"  # a template
)
_NAME = (
    r"v?\d+\.\d+\.\d+[\w.+-]*"  # a version
    r"|(?i:sha256|md5):.*|ENC\[.*"  # a digest, or what SOPS has encrypted
    r"|(?:[A-Z][a-z]+){4,}[A-Z]?\d?|(?:Ctrl|Cmd|Alt)\+.*"
    r"|(?:[a-z\d]+-)+[a-z]{2,}-[\da-z]{8,10}-[\da-z]{5}"  # a Kubernetes pod
)
_UUID = r"(?i:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})"


def holds_uuid(value: str) -> bool:
    return bool(re.search(_UUID, value))


def could_be_an_id(value: str) -> bool:
    """Commits, digests, UUIDs and most other ids keep to one case and have no odd punctuation."""
    return bool(re.fullmatch(r"[a-z\d_.:/-]+|[A-Z\d_.:/-]+|[a-z]+_[A-Z\d]+", value))


def looks_generated(value: str) -> bool:
    """Most of a name is words and abbreviations, and little of a random string is."""
    if not value.isascii() or re.search(_PLACEHOLDER, value):
        return False
    if any(re.fullmatch(shape, value) for shape in (_VARIABLE, _PATH, _CODE, _NAME)):
        return False
    if re.fullmatch(r"(?=.*[a-f])(?=.*\d)[\da-f]+", value.lower()) or re.fullmatch(_UUID, value):
        return True
    if re.fullmatch(r"[a-z_./:-]+|[A-Z_]+", value):  # such as rabbitmqctl
        words = re.findall("[a-z]{5,}", value.lower())
        return sum(map(_rare_pairs, words)) > 0.3 * len(value)
    readable = sum(len(word) for word in re.findall(_WORD, value) if is_word(word))
    if re.fullmatch(r"[\w./:\\-]+", value):
        readable = sum(_readable_length(part) for part in re.split(_NAME_SEPARATORS, value))
    return readable < 0.55 * len(re.findall(r"[A-Za-z\d]", value))


def looks_like_a_chosen_password(value: str) -> bool:
    """Such as Summer2031!, which reads well but is neither a name nor code."""
    kinds = (r"[A-Z]", r"[a-z]", r"\d", r"[A-Za-z\d][!@#$%^&*?]")
    return (
        all(re.search(kind, value) for kind in kinds)
        and bool(re.fullmatch(r"[\w!@#$%^&*?+-]+", value))
        and not re.search(_PLACEHOLDER, value)
    )


def _readable_length(part: str) -> int:
    if re.fullmatch(_ABBREVIATION, part):
        return len(part)
    words = [word for word in re.findall(_WORD, part) if is_word(word)]
    # A long word vouches for what is joined to it, as in myK8sS3Secret.
    return min(len(part), sum(len(word) + (3 if len(word) > 5 else 0) for word in words))


def is_word(word: str) -> bool:
    word = word.lower()
    if len(word) < 3 or not re.search("[aeiouy]", word):
        return False
    return _rare_pairs(word) <= (len(word) - 2) // 4


def _rare_pairs(letters: str) -> int:
    return sum(second not in _FOLLOWERS[first] for first, second in pairwise(letters))
