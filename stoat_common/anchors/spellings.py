"""Other ways to type an anchor, as editors, compilers and test runners print a place.

Stored anchors never pass through here, because a file's name may hold a colon or a star.
"""

import re

from stoat_common.anchors.targets import FOR_A_FOLDER, InvalidTarget

_PATH = r"""(?P<path>[^#"']{1,1000}?)"""
_LINES = re.compile(rf"{_PATH}:L?(?P<first>\d+)(?::\d+)?(?:[-\u2013]L?(?P<last>\d+)(?::\d+)?)?:?(?=\s|$)")
_NAME = re.compile(rf"{_PATH}(?P<ending>\.[A-Za-z]\w*|file)::?(?P<name>[^\W\d][^\s/\\]*)(?=\s|$)")
_PATTERN = re.compile(r"""[^#"']*\*""")


def respelt(typed: str) -> str:
    """`a.py:3-9` as `a.py#L3-L9`, and `a.py::A::b` or `a.py:A.b` as `a.py#A.b`."""
    text = typed.strip()
    if place := _LINES.match(text):
        text = f"{place['path']}#L{place['first']}-L{place['last'] or place['first']}{text[place.end() :]}"
    elif place := _NAME.match(text):
        text = f"{place['path']}{place['ending']}#{place['name'].replace('::', '.')}{text[place.end() :]}"
    if _PATTERN.match(text):
        raise InvalidTarget(f"{typed!r} is a pattern, and an anchor names one file. {FOR_A_FOLDER}")
    return text
