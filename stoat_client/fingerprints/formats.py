"""Which reader a file gets. A reader's module is imported when a file first needs it."""

import importlib
import posixpath
import re
from functools import lru_cache
from typing import Literal, NamedTuple

from stoat_client.fingerprints.outlines import Outline


class Format(NamedTuple):
    module: str  # has `read(path, text) -> Outline`
    parts: Literal["symbols", "sections", "keys"]


_SUFFIXES = {
    Format("code.python", "symbols"): ".py .pyi .pyw",
    Format("code.javascript", "symbols"): ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte",
    Format("code.go", "symbols"): ".go",
    Format("code.rust", "symbols"): ".rs",
    Format("code.java", "symbols"): ".java",
    Format("code.csharp", "symbols"): ".cs",
    Format("code.ruby", "symbols"): ".rb .rake .gemspec",
    Format("code.kotlin", "symbols"): ".kt .kts",
    Format("code.php", "symbols"): ".php",
    Format("code.c", "symbols"): ".c .h .cc .cpp .cxx .hh .hpp .hxx",
    Format("code.swift", "symbols"): ".swift",
    Format("code.shell", "symbols"): ".sh .bash",
    Format("code.sql", "symbols"): ".sql",
    Format("code.terraform", "symbols"): ".tf .tfvars .tofu .hcl",
    Format("documents.markdown", "sections"): ".md .markdown .mdx .mdc",
    Format("documents.json_keys", "keys"): ".json .jsonc",
    Format("documents.toml_keys", "keys"): ".toml",
    Format("documents.yaml_keys", "keys"): ".yaml .yml",
    Format("documents.go_mod", "keys"): ".mod",
    Format("documents.msbuild", "keys"): ".csproj .fsproj .vbproj .props .targets",
}
_BY_SUFFIX = {suffix: format_ for format_, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# Files that are known by their names. These come first.
_NAMES = {
    Format("code.make", "symbols"): r"(?:gnu)?makefile(?:\.(?:am|in|inc|common))?|[^/]*\.mk",
    Format("documents.gemfile", "keys"): r"gemfile|[^/]*\.gemfile",
    Format("documents.gradle", "keys"): r"[^/]*\.gradle(?:\.kts)?|gradle\.properties",
    Format("documents.maven", "keys"): r"pom\.xml",
    Format("documents.requirements", "keys"): r"[^/]*(?:requirements|constraints)/?[^/]*\.(?:txt|in)",
}
_BY_NAME = re.compile("(?:^|/)(?:{})$".format("|".join(f"({name})" for name in _NAMES.values())))


@lru_cache(50_000)  # a search for moved code asks about every changed path
def format_of(path: str) -> Format | None:
    if named := _BY_NAME.search(path.lower()):
        return list(_NAMES)[(named.lastindex or 0) - 1]
    return _BY_SUFFIX.get(posixpath.splitext(path)[1].lower())


def has_symbols(path: str) -> bool:
    format_ = format_of(path)
    return format_ is not None and format_.parts == "symbols"


def is_script(path: str) -> bool:
    """Whether much of what such a file does is outside its symbols: commands, queries or a template."""
    format_ = format_of(path)
    is_component = path.lower().endswith((".vue", ".svelte"))
    return is_component or (format_ is not None and format_.module in ("code.shell", "code.sql"))


def read_outline(format_: Format, path: str, text: bytes) -> Outline:
    outline: Outline = importlib.import_module(f"{__package__}.{format_.module}").read(path, text)
    return outline
