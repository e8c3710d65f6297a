"""Text that is safe to show to an agent or a terminal: what a reader sees is all there is."""

import json
import re
from textwrap import indent
from typing import Any

_TERMINAL_SEQUENCE = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
_INVISIBLE = (
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u115f\u1160\u180e\u200b\u202a-\u202e\u2060-\u206f\u3164"
    r"\ufe00-\ufe0d\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
)
_HIDDEN = re.compile(f"{_TERMINAL_SEQUENCE}|{_INVISIBLE}")
# Joiners, direction marks and emoji selectors shape other scripts. After ASCII, or in a run, they only hide.
_SHAPING = r"[\u061c\u200c-\u200f\ufe0e\ufe0f]"
_IDLE_SHAPING = re.compile(rf"(?<![^\x00-\x7f])(?!\ufe0f\u20e3){_SHAPING}+|(?<={_SHAPING}{{2}}){_SHAPING}+")
_LINE_BREAK = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")


def visible(text: str) -> str:
    """`text` with plain line breaks, and without control characters, escape sequences or invisible ones."""
    return _IDLE_SHAPING.sub("", _HIDDEN.sub("", _LINE_BREAK.sub("\n", text)))


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def as_list(text: str) -> Any:
    """A list that an agent sent as JSON in a string, or as comma-separated text."""
    starts_with_label = re.match(r"""\s*\[[^]["'{,\s][^]["',]*]""", text)  # `[wip], ops`, or `[id].tsx`
    if starts_with_label or not text.lstrip().startswith("["):
        parts = re.findall(r"(?:\{[^{}]*\}|[^,])++", text)  # `*.{ts,tsx}` is one item
        return [part.strip() for part in parts if part.strip()]
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text  # validation says that this is no list


def quoted(text: str) -> str:
    return indent(text.strip("\n"), "  | ", lambda line: True)
