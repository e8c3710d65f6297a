"""Picking the error lines out of a pasted stack trace or log, whose frames would dominate a search."""

import re

_MIN_LINES = 3
_FRAME = re.compile(
    r'\s*(?:at \S+(?: ?\(|:\d| in |$)|File ".*", line \d|from \S+:\d|#\d+ |raise |throw |Traceback )'
)
_ERROR = re.compile(
    r"(?:error|exception)(?:\b(?![-./_]\w)|\[)|^E  "
    r"|\b(?:err!|fatal|panic|fail(?:s|ed|ure)?\b|cannot|denied|not found)",
    re.IGNORECASE,
)
_SUMMARY = re.compile(
    r"exit(?:ed with)? (?:code|status)|during handling of|direct cause of|\d (?:errors?|failed)", re.I
)


def messages(text: str) -> list[str]:
    """The distinct lines that are not frames."""
    lines = text.splitlines()
    if len(lines) < _MIN_LINES:
        return [text]
    # Python quotes a line of source under each frame.
    kept = (
        line.strip()
        for above, line in zip(["", *lines], lines, strict=False)
        if not _FRAME.match(line) and not (above.lstrip().startswith('File "') and line.startswith("    "))
    )
    return list(dict.fromkeys(filter(None, kept))) or [text]


def error_lines(lines: list[str]) -> list[str]:
    """The lines that say what went wrong."""
    return [line for line in lines if _ERROR.search(line) and not _SUMMARY.search(line)]
