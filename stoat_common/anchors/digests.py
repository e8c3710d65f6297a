"""The fingerprint string, `scheme@grammar:text:meaning`, and what two of them say about each other.

`text` hashes a part as it is written, so any two clients agree on it. `meaning` hashes its normal form, which
depends on the scheme (Stoat's rules, with their version) and on the grammar. It is empty where there is none.
A fourth field, `respelt`, is there if the part spells a type in an older way: it is the meaning of the newer.
"""

import hashlib
from typing import Literal, NamedTuple

Comparison = Literal["same", "different", "unknown"]


class _Fields(NamedTuple):
    method: str
    text: str
    meaning: str
    respelt: str


Content = bytes | str | tuple[bytes | memoryview, ...]  # or pieces, which spares joining a large file's


def digest(content: Content) -> str:
    data = content.encode("utf-8", "surrogatepass") if isinstance(content, str) else content
    hashed = hashlib.sha256()
    for piece in data if isinstance(data, tuple) else (data,):
        hashed.update(piece)
    return hashed.hexdigest()[:32]


def fingerprint(method: str, text: Content, meaning: str | None = None, respelt: str | None = None) -> str:
    """`method` is the scheme, with `@` and the grammar's version if it has one."""
    scheme = method.partition("@")[0]
    value = f"{method}:{digest(text)}:{'' if meaning is None else digest(scheme + meaning)}"
    return value if respelt is None or respelt == meaning else f"{value}:{digest(scheme + respelt)}"


def method_of(value: str) -> str:
    return _fields(value).method


def compare(one: str, other: str) -> Comparison:
    """Whether two fingerprints are of the same content. Different methods can prove only sameness."""
    a, b = _fields(one), _fields(other)
    if (a.text and a.text == b.text) or ({a.meaning, a.respelt} & {b.meaning, b.respelt}) - {""}:
        return "same"
    return "different" if a.method == b.method else "unknown"


def _fields(value: str) -> _Fields:
    return _Fields(*[*value.split(":"), "", "", ""][:4])
