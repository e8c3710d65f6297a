"""A decision record's status, in the many ways that people write it."""

import re

from stoat_client.transfer.front_matter import FrontMatter

_STRUCK_OUT = re.compile(r"~~.*?~~|<(?:s|del|strike)>.*?</(?:s|del|strike)>")
_STATUS = re.compile(
    r"^#+[ \t]*[*_]*status[*_:]*[ \t]*\n+(?P<section>(?:[^#\n].*\n*){1,5})"
    r"|^[-*_#>: ]*status[*_]*:[*_ ]*\n?(?P<line>.+)"
    r"|^(?P<header>\|?(?:[^|\n]*\|)*?)[*_ ]*status[*_: ]*(?:\|.*)?\n[ :-]*\|[ |:-]+\n(?P<cells>.+)"
    r"|^\|?[*_ ]*status[*_: ]*\|(?P<row>[^|\n]+)",
    re.IGNORECASE | re.MULTILINE,
)
_RETIRED = re.compile(
    r"(?:^|[,;(→>]| - )[^a-z\n]{0,20}(?:super[sc]eded|deprecated|rejected|obsolete|withdrawn|replaced by)"
    r"(?![a-z]| in part| alternative| option)",
    re.IGNORECASE | re.MULTILINE,
)


def status_of(keys: FrontMatter, text: str) -> str:
    successor = ", ".join(keys.items("superseded_by"))
    if successor.lower() not in ("", "null", "none", "~", "n/a", "-"):
        return f"Superseded by {successor}"
    status = keys.text("status") or _stated_in(text)
    return _STRUCK_OUT.sub("", status).strip()


def _stated_in(text: str) -> str:
    match = _STATUS.search(text)
    if not match:
        return ""
    if not match["cells"]:
        return match["section"] or match["line"] or match["row"]
    # Status heads a column, or else a table of two columns has its first row where the header belongs.
    column, first_row = match["header"].count("|"), match[0].partition("\n")[0].split("|")
    beside = "".join(first_row[column + 1 : column + 2])
    is_heading = beside.strip("*_ ").lower().endswith(" by")
    return beside if is_retired(beside) and not is_heading else _cell(match["cells"], column)


def _cell(row: str, column: int) -> str:
    return "".join(row.split("|")[column : column + 1])


def is_retired(status: str) -> bool:
    return bool(_RETIRED.search(status))
