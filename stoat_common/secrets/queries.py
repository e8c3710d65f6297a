"""A query loses nothing by dropping what may be private, so it goes whether or not it looks generated."""

import re

from stoat_common.secrets import NOT_A_SECRET, scrubbed
from stoat_common.text import one_line, shortened, visible

_PRIVATE = re.compile(
    r"""(?<=://)[^\s/]{1,300}@ | (?<=\w)\?[\w.-]{1,50}=\S+ | \b(?:bearer|basic)\ [\w.~+/=-]{8,}
    | (?:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|key)["']?[ ]?=[ ]?(?:"[^"]*"|'[^']*'|\S+)
    | (?:password|passwd|secret|(?:api|access|auth)[_-]?(?:key|token))["']?:[ ]?(?:"[^"]*"|'[^']*'|\S+)
    | --(?:password|token|secret|api-key)[ ]\S+
    | (?<![\w+=-])(?=[a-z_+=-]{0,40}\d)[a-z0-9+=]{24,}""",
    re.IGNORECASE | re.VERBOSE,
)
# Mail addresses, IP addresses, home folders, and numbers as long as a card's or a telephone's.
_PERSONAL = re.compile(
    r"[\w.+-]{1,64}@[\w-]{1,63}\.[a-z][\w.-]*|\b\d{1,3}(?:\.\d{1,3}){3}\b|[/\\](?:home|Users)[/\\][^\s/\\]+"
    r"|\b\d(?:[ -]?\d){8,}"
)
# In full or with `::`. It must have a digit, so that `Face::add` stays.
_IPV6 = re.compile(
    r"\b(?=[a-f:]{0,9}\d)(?:(?:[\da-f]{1,4}:){7}[\da-f]{1,4}|(?:[\da-f]{1,4}:){1,7}(?::[\da-f]{1,4}){1,7})\b",
    re.IGNORECASE,
)
_KEPT_LENGTH = 300


def without_credentials(text: str) -> str:
    return _PRIVATE.sub("", scrubbed(text))


def anonymous_query(query: str) -> str:
    """As much of a query as may be stored. The mark that lets a secret into a memory does not count here."""
    text = without_credentials(visible(query).replace(NOT_A_SECRET, ""))
    return shortened(one_line(_PERSONAL.sub(" ", _IPV6.sub(" ", text))), _KEPT_LENGTH)
