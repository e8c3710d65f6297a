"""Each agent's user-level files, which serve every repository. They hold what its repository files do.

They get no policy, which would be read in unregistered repositories too. `stoat mcp` gives its gist.
"""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from platformdirs import user_config_path

from stoat_client.wiring.blocks import TomlServer
from stoat_client.wiring.edits import Edit
from stoat_client.wiring.files import WiredFile
from stoat_client.wiring.settings import Entry, Member, Settings
from stoat_client.wiring.toml_settings import WithTopSetting

NEXT_STEPS = {"codex": "approve the hooks in /hooks", "vscode": "start stoat from `MCP: List Servers`"}

_REGISTERED_ONLY = "--registered-only"
_SKILL = ".agents/skills/stoat/SKILL.md"
_COPILOT_HOOKS = ".github/hooks/stoat.json"


def user_files(agent: str, edits: Mapping[str, Edit]) -> list[WiredFile]:
    """The user's counterparts of those files of a repository."""
    return [
        WiredFile(folder, name, _for_user(edits[counterpart]), is_personal=True)
        for counterpart, (folder, name) in _places(agent).items()
        if counterpart in edits
    ]


def _places(agent: str) -> dict[str, tuple[Path, str]]:
    """For each of the agent's files in a repository, the folder and the name of the user's own."""
    home = Path.home()
    skill = {_SKILL: (home, _SKILL)}
    copilot_hooks = {_COPILOT_HOOKS: _place("COPILOT_HOME", ".copilot/", "hooks/stoat.json")}
    return {
        "claude": {
            ".mcp.json": _place("CLAUDE_CONFIG_DIR", "", ".claude.json"),
            ".claude/settings.json": _place("CLAUDE_CONFIG_DIR", ".claude/", "settings.json"),
            ".claude/skills/stoat/SKILL.md": _place("CLAUDE_CONFIG_DIR", ".claude/", "skills/stoat/SKILL.md"),
        },
        "codex": {
            ".codex/config.toml": _place("CODEX_HOME", ".codex/", "config.toml"),
            ".codex/hooks.json": _place("CODEX_HOME", ".codex/", "hooks.json"),
            **skill,
        },
        "copilot": {
            ".github/mcp.json": _place("COPILOT_HOME", ".copilot/", "mcp-config.json"),
            **copilot_hooks,
            **skill,
        },
        "cursor": {
            ".cursor/mcp.json": (home, ".cursor/mcp.json"),
            ".cursor/hooks.json": (home, ".cursor/hooks.json"),
            **skill,
        },
        "vscode": {
            ".vscode/mcp.json": (user_config_path("Code", appauthor=False, roaming=True), "User/mcp.json"),
            **copilot_hooks,
            **skill,
        },
        "gemini": {".gemini/settings.json": _place("GEMINI_CLI_HOME", "", ".gemini/settings.json"), **skill},
    }[agent]


def _place(variable: str, default_folder: str, name: str) -> tuple[Path, str]:
    """In the folder that the environment variable names, or else in the default one under home."""
    moved = os.environ.get(variable)
    return (Path(moved).expanduser().absolute(), name) if moved else (Path.home(), default_folder + name)


def _for_user(edit: Edit) -> Edit:
    if isinstance(edit, WithTopSetting):
        return replace(edit, rest=_for_user(edit.rest))
    if isinstance(edit, TomlServer):
        content = edit.block.content.replace('args = ["mcp"]', f'args = ["mcp", "{_REGISTERED_ONLY}"]')
        return replace(edit, block=replace(edit.block, content=content))
    if isinstance(edit, Settings):
        # Here, that list would approve whatever server a cloned repository chose to call stoat.
        entries = [entry for entry in edit.entries if entry.path != ("enabledMcpjsonServers",)]
        return replace(edit, entries=tuple(map(_entry_for_user, entries)))
    return edit


def _entry_for_user(entry: Entry) -> Entry:
    if not (isinstance(entry, Member) and entry.path[-1] == "stoat"):
        return entry
    # VS Code starts a user's servers outside the workspace.
    workdir = ["--workdir", "${workspaceFolder}"] if entry.path[0] == "servers" else []
    return replace(entry, value={**entry.value, "args": [*entry.value["args"], *workdir, _REGISTERED_ONLY]})
