"""The instruction files that coding agents load by themselves, and the files that those include."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from stoat_common.limits import MAX_LOADED_FILES

# What each agent looks for in the folder that it starts in, and in those above it.
INSTRUCTION_FILES = {
    "claude": ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
    "codex": ("AGENTS.override.md", "AGENTS.md"),
    "gemini": ("GEMINI.md",),
    "copilot": (".github/copilot-instructions.md", "AGENTS.md"),
    "cursor": (".cursorrules", "AGENTS.md"),
    "cline": (".clinerules",),
    "windsurf": (".windsurfrules",),
}
RULE_FOLDERS = {
    "claude": ".claude/rules",
    "copilot": ".github/instructions",
    "cursor": ".cursor/rules",
    "cline": ".clinerules",
    "windsurf": ".windsurf/rules",
}
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdc", ".mdx")

_FOLLOW_INCLUDES = ("claude", "gemini")
_CODE = re.compile(r"^ {0,8}(```|~~~).*?(?:^ {0,8}\1|\Z)|`[^`\n]*`", re.MULTILINE | re.DOTALL)
_INCLUDE = re.compile(r"(?<![^\s(])@([^\s,;)]*\w)")
_MAX_DEPTH = 5  # as in Claude Code
_MAX_CHARACTERS = 500_000


def is_page(path: str) -> bool:
    """Whether it is prose that can be imported."""
    return path.lower().endswith(
        (*MARKDOWN_SUFFIXES, ".rst", ".clinerules", ".cursorrules", ".windsurfrules")
    )


def loaded_by(agent: str, root: Path, folder: Path) -> list[str]:
    """The files and rule folders that it reads unasked when it starts in `folder`, as paths from `root`."""
    root, folder = root.resolve(), folder.resolve()
    folders = [each for each in (folder, *folder.parents) if each.is_relative_to(root)]

    def existing(*names: str) -> list[Path]:
        return [each / name for each in folders for name in names if (each / name).exists()]

    files = existing(*INSTRUCTION_FILES[agent])
    if agent == "claude":
        files = files or existing("AGENTS.md")
    if agent == "codex":
        overridden = {file.with_name("AGENTS.md") for file in existing("AGENTS.override.md")}
        files = [file for file in files if file not in overridden]
    if agent in _FOLLOW_INCLUDES:
        files += included_by(files, root)
    if agent in RULE_FOLDERS:
        files += existing(RULE_FOLDERS[agent])
    real = (Path(os.path.realpath(file)) for file in files)
    return [file.relative_to(root).as_posix() for file in real if root in file.parents][:MAX_LOADED_FILES]


def included_by(files: Iterable[Path], root: Path) -> list[Path]:
    """The Markdown files under `root` that these name as `@path`, and those that they name in turn."""
    latest = [Path(os.path.realpath(file)) for file in files]
    seen, included = set(latest), []
    for _ in range(_MAX_DEPTH):
        named = dict.fromkeys(path for file in latest for path in _includes(file))
        latest = [path for path in named if path not in seen and path.is_relative_to(root.resolve())]
        seen.update(latest)
        included += latest
    return included


def _includes(file: Path) -> list[Path]:
    with suppress(OSError, ValueError), file.open(encoding="utf-8-sig", errors="replace") as opened:
        names = _INCLUDE.findall(_CODE.sub(" ", opened.read(_MAX_CHARACTERS)))
        paths = (file.parent / name for name in names if name.lower().endswith(MARKDOWN_SUFFIXES))
        return [Path(os.path.realpath(path)) for path in filter(os.path.isfile, paths)]
    return []
