"""The scripts of Vue and Svelte components."""

import re

_BLOCK = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<script(?=[\s>])(?P<attributes>(?:"[^"]*+"|'[^']*+'|[^>])*+)"""
    rb"""(?:(?<=/)>|>?(?P<code>.*?)(?:</script\s*>|\Z))""",
    re.DOTALL,
)
_LANGUAGE = re.compile(rb"""\blang\s*=\s*["']?(tsx|ts|typescript)\b""")


def scripts_of(component: bytes) -> tuple[str, bytes]:
    """The suffix of the scripts' language, and their code on the lines where it stands."""
    suffix, pieces, position = "js", [], 0
    for block in _BLOCK.finditer(component):
        if block["code"] is not None:
            pieces += [b"\n" * component.count(b"\n", position, block.start("code")) or b" ", block["code"]]
            position = block.end("code")
            if language := _LANGUAGE.search(block["attributes"]):
                suffix = "tsx" if language[1] == b"tsx" else "ts"
    return suffix, b"".join(pieces)
