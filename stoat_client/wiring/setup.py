"""Wiring a checkout's agents, and unwiring them."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stoat_client.wiring.agents import AGENTS, POLICY_FILE
from stoat_client.wiring.edits import Edit, UnusableFile
from stoat_client.wiring.files import WiredFile


class Outcome(NamedTuple):
    path: str
    action: str  # created, updated, unchanged, restored, deleted, missing or skipped
    reason: str | None = None  # why it was skipped


def agents_in_use(root: Path) -> list[str]:
    return [name for name, agent in AGENTS.items() if agent.is_used(root)]


def wired_agents(root: Path) -> list[str]:
    """Those with anything of Stoat's in their settings. Their instructions may be links to another's."""

    def has_our_entries(name: str, edit: Edit) -> bool:
        with suppress(UnusableFile, OSError):
            return not name.endswith(".md") and WiredFile(root, name, edit).has_our_entries()
        return False

    return [
        name for name, agent in AGENTS.items() if any(has_our_entries(*file) for file in agent.files.items())
    ]


def wire(root: Path, agents: Collection[str]) -> list[Outcome]:
    return _apply(root, {**_files_of(agents), **POLICY_FILE}, WiredFile.wire)


def unwire(root: Path, agents: Collection[str]) -> list[Outcome]:
    """Files that the remaining agents read are kept."""
    remaining = [name for name in wired_agents(root) if name not in agents]
    needed = {os.path.realpath(root / name) for name in _files_of(remaining)}
    files = {
        name: edit for name, edit in _files_of(agents).items() if os.path.realpath(root / name) not in needed
    }
    return _apply(root, files, WiredFile.unwire)


def inspect(root: Path, agent: str) -> list[Outcome]:
    return _apply(root, _files_of([agent]), lambda file: "unchanged" if file.is_complete() else "missing")


def _files_of(agents: Iterable[str]) -> dict[str, Edit]:
    return {
        name: edit
        for agent in agents
        for name, edit in {**AGENTS[agent].files, **AGENTS[agent].shared}.items()
    }


def _apply(root: Path, files: Mapping[str, Edit], action: Callable[[WiredFile], str]) -> list[Outcome]:
    def outcome(name: str, edit: Edit) -> Outcome:
        try:
            return Outcome(name, action(WiredFile(root, name, edit)))
        except UnusableFile as fault:
            return Outcome(name, "skipped", f"{name} {fault}.")
        except OSError as error:
            return Outcome(name, "skipped", f"{name} cannot be used: {error.strerror}.")

    return [outcome(name, edit) for name, edit in files.items()]
