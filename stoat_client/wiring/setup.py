"""Wiring agents, and unwiring them: in the checkout at `root`, or with None in the user's own files."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stoat_client.git import checked_git
from stoat_client.wiring.agents import AGENTS, POLICY_FILE
from stoat_client.wiring.edits import Edit, UnusableFile
from stoat_client.wiring.files import WiredFile
from stoat_client.wiring.upgrades import upgrading
from stoat_client.wiring.user import user_files


class Outcome(NamedTuple):
    path: str
    action: str  # created, updated, unchanged, restored, deleted, missing, out of date or skipped
    reason: str | None = None  # why it was skipped


def agents_in_use(root: Path | None) -> list[str]:
    return [name for name, agent in AGENTS.items() if agent.is_used(root or Path.home())]


def wired_agents(root: Path | None) -> list[str]:
    """Those with anything of Stoat's in their settings. Their instructions may be links to another's."""

    def has_our_entries(file: WiredFile) -> bool:
        with suppress(UnusableFile, OSError):
            return not file.name.endswith(".md") and file.has_our_entries()
        return False

    return [
        name for name, agent in AGENTS.items() if any(map(has_our_entries, _placed(root, name, agent.files)))
    ]


def wire(root: Path | None, agents: Collection[str]) -> list[Outcome]:
    policy = [WiredFile(root, name, edit) for name, edit in POLICY_FILE.items()] if root else []
    return _apply([*_files_of(root, agents), *policy], WiredFile.wire)


def unwire(root: Path | None, agents: Collection[str]) -> list[Outcome]:
    """Files that the remaining agents read are kept."""
    remaining = [name for name in wired_agents(root) if name not in agents]
    needed = {file.real_path for file in _files_of(root, remaining)}
    return _apply(
        [file for file in _files_of(root, agents) if file.real_path not in needed], WiredFile.unwire
    )


def inspect(root: Path | None, agent: str) -> list[Outcome]:
    return _apply(_files_of(root, [agent]), WiredFile.state)


def ignored_by_git(root: Path, outcomes: Iterable[Outcome]) -> list[str]:
    """The wired files that `git add` would pass over. A link stands for the file that it leads to."""
    wired = [(root / outcome.path).resolve() for outcome in outcomes if not outcome.reason]
    options = ("--others", "--ignored", "--exclude-standard", "-z")
    listed = checked_git(root, "--literal-pathspecs", "ls-files", *options, "--", *map(str, wired))
    return os.fsdecode(listed).split("\0")[:-1] if wired else []


def _files_of(root: Path | None, agents: Iterable[str]) -> list[WiredFile]:
    return [
        file for name in agents for file in _placed(root, name, {**AGENTS[name].files, **AGENTS[name].shared})
    ]


def _placed(root: Path | None, agent: str, edits: Mapping[str, Edit]) -> list[WiredFile]:
    if root is None:
        return user_files(agent, edits)
    return [WiredFile(root, name, upgrading(name, edit)) for name, edit in edits.items()]


def _apply(files: Iterable[WiredFile], action: Callable[[WiredFile], str]) -> list[Outcome]:
    def outcome(label: str, file: WiredFile) -> Outcome:
        try:
            return Outcome(label, action(file))
        except UnusableFile as fault:
            return Outcome(label, "skipped", f"{label} {fault}.")
        except OSError as error:
            return Outcome(label, "skipped", f"{label} cannot be used: {error.strerror}.")

    return [outcome(label, file) for label, file in {file.label: file for file in files}.items()]
