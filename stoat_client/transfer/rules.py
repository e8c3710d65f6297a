"""Agents' rule files: which files they are, and where they apply."""

import posixpath
import re
from itertools import pairwise
from pathlib import Path

from stoat_client.agent_files import RULE_FOLDERS
from stoat_client.transfer.front_matter import FrontMatter

_GLOB_KEYS = ("globs", "applyto", "apply_to")
_EVERYTHING = ("*", "**", "**/*", "**/**", "**/*.*", "*.*")
_AGENTS_FOLDER = re.compile(r"(?:^|/)\.(?:claude|cursor|github|clinerules|windsurf)(?:/.*)?$")
_MAX_PATTERNS, _PER_GROUP = 20, 4


def is_rule(path: Path, keys: FrontMatter) -> bool:
    parts = path.absolute().parent.parts
    folders = {*parts, *map("/".join, pairwise(parts))}
    return (
        path.name.lower().endswith((".mdc", ".instructions.md"))
        or not folders.isdisjoint(RULE_FOLDERS.values())
        or bool(keys.patterns(*_GLOB_KEYS) or keys.text("alwaysapply"))
    )


def applies_to(keys: FrontMatter, relative: str | None) -> list[str]:
    """A rule's globs, from the top of the repository."""
    globs = [] if keys.flag("alwaysapply") else keys.patterns(*_GLOB_KEYS, "paths")
    folder = governed_folder(relative) if _AGENTS_FOLDER.search(posixpath.dirname(relative or "")) else ""
    if not globs or (set(globs) & set(_EVERYTHING) and not any(glob.startswith("!") for glob in globs)):
        return everything_in(folder)
    return _within_limit([_under(folder, glob) for glob in globs] if folder else globs)


def governed_folder(relative: str | None) -> str:
    """The one that an instruction file is in, or that holds its `.claude` or the like."""
    return _AGENTS_FOLDER.sub("", posixpath.dirname(relative or ""))


def everything_in(folder: str) -> list[str]:
    return [f"{folder}/**"] if folder else []


def _under(folder: str, glob: str) -> str:
    sign, glob = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    if glob.startswith(f"{folder}/"):
        return sign + glob
    within = glob.lstrip("/") if "/" in glob.rstrip("/") else f"**/{glob}"
    return f"{sign}{folder}/{within}"


def _within_limit(globs: list[str]) -> list[str]:
    """A memory takes only so many patterns, but each may have alternatives."""
    if len(globs) <= _MAX_PATTERNS:
        return globs
    plain = [glob for glob in globs if not re.search("[!{]", glob)]
    groups = [plain[start : start + _PER_GROUP] for start in range(0, len(plain), _PER_GROUP)]
    joined = ["{" + ",".join(group) + "}" if group[1:] else group[0] for group in groups]
    return joined + [glob for glob in globs if glob not in plain]
