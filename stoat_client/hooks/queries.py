"""Builds a short search query, without secrets, from a prompt or a failed command's output."""

import os
import re
from heapq import nlargest
from itertools import islice

from stoat_common.secrets.queries import without_credentials
from stoat_common.text import one_line, visible

MAX_QUERY = 400
_MAX_LINES, _CANDIDATES = 3, 20
_HEAD, _TAIL = 100, 130
_SCANNED = 100_000  # characters at each end of the output
_LONGEST_LINE = 2_000
_OWN_SUBJECT_WORDS = 6

_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASS|KEY|CREDENTIAL", re.IGNORECASE)

_CODE = re.compile(r"\b(?:[A-Z]{1,8}-?\d{3,5}|E(?!RROR|XCEPT|XIT)[A-Z]{4,}|ERR_[A-Z_]+)\b")
_IDENTIFIER = re.compile(r"\d{3}|\w_\w|[a-z][A-Z][a-z]+[A-Z]|[^\x00-\x7f]{4}")
_EXCEPTION = re.compile(r"\b[A-Z]\w{0,60}(?:Error|Exception)\b(?::|$)")
_ERROR = re.compile(r"\b(?:error|fatal|panic|panicked)\b(?!\.\w|[/_-])|\bERR!|^E {2,}\S", re.IGNORECASE)
_TROUBLE = re.compile(
    r"\b(?:fail(?:s|ed|ure)?|cannot|can't|could not|couldn't|unable to|not found|no such|denied|refused"
    r"|timed out|undefined|unresolved|unauthorized|forbidden|already in use|no space|out of memory"
    r"|segmentation fault|killed)\b",
    re.IGNORECASE,
)
# Totals, verdicts, advice and stack frames say that something failed, but not what.
_NO_CAUSE = re.compile(
    r"(?:^|[,=:] +|found )\d+ (?:errors?|failed|failures?|passed)\b|\b(?:errors|failed|failures): \d"
    r"|\bbuild fail|\bexit(?:ed with)? (?:code|status):? \d+\W*$|^make(?:\[\d+])?: \*\*\* \[|\bprevious error"
    r'|\b(?:complete log|for more information|to see)\b|^(?:at |File "|raise |throw |except |Traceback )',
    re.IGNORECASE,
)
_WARNING = re.compile(r"\bwarn(?:ing)?\b", re.IGNORECASE)
# Where and when it happened: any memory that names the same file or host would match on that.
_INCIDENTAL = re.compile(
    r"""^Output:[ ] | ^\S*[./\\]\S*[ ]?:[ ](?=(?:fatal[ ])?error) | [ ]\[[^][]*\.(?:\w*proj|sln)]$
    | \b(?:[a-z+]{2,10}://|[\w.@-]{1,100}\.[a-z]{2,6}:(?=[\w-]+/))[^\s'"]+
    | (?<![\w:/.@])(?:[A-Z]:|~)?(?:[/\\][^\s/\\:'"]+)+[/\\]
    | \(\d+,\d+\) | (?<=[a-z]):\d+:\d+\b | \b0x[0-9a-f]{8,} | [_=-]{4,}
    | \b(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*Z?""",
    re.VERBOSE,
)

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_REQUEST = re.compile(
    r"\?$|^(?:(?:so|now|anyway|ok),? )?(?:please|why|how|what|where|can you|could you|I need|I want|we need"
    r"|help|fix|find|explain|figure out|investigate|debug|look into|tell me|implement|add|change)\b",
    re.IGNORECASE,
)


def prompt_query(prompt: str) -> str:
    """Empty for a prompt with no subject of its own, such as "yes, go on"."""
    text = scanned_part(prompt)
    query = short_and_scrubbed(text if len(text) <= MAX_QUERY else _gist(text))
    has_subject = len(query.split()) > 3 or _CODE.search(query) or not query.isascii()
    return query if has_subject else ""


def short_and_scrubbed(text: str) -> str:
    return _whole_words(one_line(_without_secrets(visible(text[:_LONGEST_LINE]))), MAX_QUERY)


def scanned_part(text: str) -> str:
    """All of it, unless it is enormous. A word that a cut runs through may be a secret's end, and goes."""
    if len(text) > 2 * _SCANNED:
        text = f"{text[:_SCANNED]}\n{text[-_SCANNED:].partition(' ')[2]}"
    return visible(text)


def _gist(prompt: str) -> str:
    """What a long prompt asks, and the error that it quotes. Failing those, its start."""
    sentences = [sentence.strip()[:_LONGEST_LINE] for sentence in SENTENCE_END.split(prompt)]
    # A word or two on a line may be the value of a secret that the line before it names.
    sentences = [sentence for sentence in sentences if len(sentence.split(maxsplit=2)) > 2]
    requests = [sentence for sentence in sentences if _REQUEST.search(sentence)]
    # People put their own words before or after what they paste.
    asked = [_both_ends(one_line(_without_secrets(one))) for one in requests[-1:] + requests[:1]]
    error = failure_query("\n".join(sentences)).partition("\n")[0]
    parts = list(dict.fromkeys(filter(None, [*asked[:1], error, *asked[1:]])))
    if not parts:
        return prompt
    if not error and len(" ".join(parts).split()) < _OWN_SUBJECT_WORDS:  # such as "Can you fix it?"
        parts.append(prompt)
    return "\n".join(parts)


def failure_query(output: str) -> str:
    """The few lines most likely to name the cause, no two with one error code. Empty if there are none."""
    lines = dict.fromkeys(line.strip()[:_LONGEST_LINE] for line in scanned_part(output).split("\n"))
    chosen: dict[str, str] = {}
    for line in nlargest(_CANDIDATES, filter(_cause_score, lines), key=_cause_score):
        plain = one_line(_INCIDENTAL.sub("", _without_secrets(line)))
        code = _CODE.search(plain)
        chosen.setdefault(code[0] if code else plain, _both_ends(plain))
    return _whole_words("\n".join(islice(chosen.values(), _MAX_LINES)), MAX_QUERY)


def quotes_error(query: str, text: str) -> bool:
    """Whether `text` repeats a code, an identifier or three consecutive words of `query`."""
    return not _fragments(query).isdisjoint(_fragments(text))


def _fragments(text: str) -> set[str]:
    words = re.findall(r"\w+", text)
    phrases = (" ".join(words[start : start + 3]) for start in range(len(words) - 2))
    names = (word for word in words if _CODE.fullmatch(word) or _IDENTIFIER.search(word))
    return {fragment.casefold() for fragment in (*phrases, *names)}


def _cause_score(line: str) -> int:
    named = bool(_ERROR.search(line) or _EXCEPTION.search(line))
    troubled = bool(_TROUBLE.search(line))
    if not (named or troubled) or _NO_CAUSE.search(line) or (_WARNING.search(line) and not named):
        return 0
    return 3 * named + troubled + 2 * bool(_CODE.search(line) or _EXCEPTION.search(line))


def _both_ends(line: str) -> str:
    """A long error line tends to begin with its kind and end with its cause."""
    if len(line) <= _HEAD + _TAIL:
        return line
    return f"{_whole_words(line, _HEAD)} {line[-_TAIL:].partition(' ')[2]}"


def _whole_words(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0]


def _without_secrets(text: str) -> str:
    for name, value in os.environ.items():
        if len(value) >= 6 and _SECRET_NAME.search(name):
            text = text.replace(value, " ")
    return without_credentials(text)
