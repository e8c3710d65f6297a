"""Each agent's files. Nothing here depends on the user or the machine, so the files can be committed."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from stoat_client.jsonc import Dialect
from stoat_client.wiring.blocks import Block, TomlServer, WholeFile
from stoat_client.wiring.edits import Edit
from stoat_client.wiring.settings import Hook, Item, Member, Settings
from stoat_client.wiring.toml_settings import WithTopSetting

PUT_ON_PATH = "Install it with `uv tool install` or `pipx install`, from its folder or its git URL."

_HOOK_SECONDS = 5
_STDIO = {"command": "stoat", "args": ["mcp"]}
_TYPED_STDIO = {"type": "stdio", **_STDIO}


@dataclass(frozen=True)
class Agent:
    title: str
    programs: tuple[str, ...]
    config_paths: tuple[str, ...]  # in a repository or a home folder, these show that it is used
    files: Mapping[str, Edit]
    shared: Mapping[str, Edit]  # files that other agents read too
    next_step: str

    def is_used(self, root: Path) -> bool:
        config_paths = (folder / name for folder in (root, Path.home()) for name in self.config_paths)
        return any(map(shutil.which, self.programs)) or any(map(Path.exists, config_paths))


def _text(name: str) -> str:
    return files("stoat_client.wiring").joinpath("texts", name).read_text(encoding="utf-8")


def _hook(
    event: str, name: str, matcher: str = "", *, timeout: int = _HOOK_SECONDS, flat: bool = False
) -> Hook:
    # Codex ties its trust in a hook to this definition, so a change makes every user approve it again.
    command = f"stoat hook {name}"
    handler: dict[str, Any] = {"type": "command", "command": command, "timeout": timeout}
    matching = {"matcher": matcher} if matcher else {}
    return Hook(("hooks", event), {**matching, **(handler if flat else {"hooks": [handler]})}, command)


def _server(entry: Mapping[str, Any], under: str = "mcpServers") -> Member:
    return Member((under, "stoat"), entry)


_POLICY = Block(_text("policy.md"))
_SKILL = WholeFile(_text("skill.md"))
POLICY_FILE = {"AGENTS.md": _POLICY}
_POLICY_AND_SKILL: Mapping[str, Edit] = {**POLICY_FILE, ".agents/skills/stoat/SKILL.md": _SKILL}
_WITH_COMMENTS_AND_COMMAS = Dialect.COMMENTS | Dialect.TRAILING_COMMAS

_CLAUDE = Agent(
    "Claude Code",
    programs=("claude",),
    config_paths=(".claude", "CLAUDE.md"),
    files={
        # Without alwaysLoad, the first turn may start before the server has, or with only the tools' names.
        ".mcp.json": Settings((_server({**_TYPED_STDIO, "alwaysLoad": True}),)),
        ".claude/settings.json": Settings(
            (
                Item(("enabledMcpjsonServers",), "stoat"),
                Item(("permissions", "allow"), "mcp__stoat__*"),
                _hook("SessionStart", "session-start"),
                _hook("UserPromptSubmit", "prompt"),
                _hook("PostToolUse", "file", "Read|Edit|Write|NotebookEdit|Bash|PowerShell"),
                _hook("PostToolUse", "failure", "Bash|PowerShell"),  # `make | tail` exits 0
                _hook("PostToolUseFailure", "failure", "Bash|PowerShell"),
                _hook("Stop", "stop"),
            )
        ),
        # Claude Code skips AGENTS.md where there is a CLAUDE.md, but always reads rules.
        ".claude/rules/stoat.md": _POLICY,
        ".claude/skills/stoat/SKILL.md": _SKILL,
    },
    shared=POLICY_FILE,
    next_step="start a new session here, and trust the folder if asked",
)

_CODEX = Agent(
    "Codex",
    programs=("codex",),
    config_paths=(".codex",),
    files={
        # Codex waits one second for a server. `required` would make it wait too, but would also stop it
        # from starting for a teammate who has no `stoat`.
        ".codex/config.toml": WithTopSetting(
            TomlServer(Block(_text("codex.toml"), comment="# {}")), "mcp_optional_startup_grace_ms", 15_000
        ),
        ".codex/hooks.json": Settings(
            (
                _hook("SessionStart", "session-start"),
                _hook("UserPromptSubmit", "prompt"),
                _hook("PostToolUse", "file", "Bash|apply_patch"),  # it reads files through the shell
                _hook("PostToolUse", "failure", "Bash"),
                _hook("Stop", "stop"),
            )
        ),
    },
    shared=_POLICY_AND_SKILL,
    next_step="trust the project, then approve the five hooks in /hooks",
)

_CURSOR = Agent(
    "Cursor",
    programs=("cursor", "cursor-agent"),
    config_paths=(".cursor", ".cursorrules"),
    files={
        ".cursor/mcp.json": Settings(
            (_server({**_TYPED_STDIO, "args": ["mcp", "--workdir", "${workspaceFolder}"]}),),
            _WITH_COMMENTS_AND_COMMAS,
        ),
        ".cursor/hooks.json": Settings(
            (
                _hook("sessionStart", "session-start", flat=True),
                _hook("beforeSubmitPrompt", "prompt", flat=True),  # only marks the turn's start
                _hook("postToolUse", "file", "Read|Write|Shell", flat=True),
                _hook("postToolUse", "failure", "Shell", flat=True),  # `make | tail` exits 0
                _hook("postToolUseFailure", "failure", "Shell", flat=True),
                _hook("stop", "stop", flat=True),
            ),
            _WITH_COMMENTS_AND_COMMAS,
            version=1,
        ),
    },
    shared=_POLICY_AND_SKILL,
    next_step="switch on stoat in its MCP settings",
)

# VS Code runs these in Copilot's harness or in its own, which ignores matchers.
_COPILOT_HOOKS = Settings(
    (
        _hook("SessionStart", "session-start", flat=True),
        _hook("UserPromptSubmit", "prompt", flat=True),
        _hook("PostToolUse", "file", flat=True),
        _hook("PostToolUse", "failure", flat=True),
        _hook("Stop", "stop", flat=True),
        _hook("permissionRequest", "permission", "stoat/.*", flat=True),
    )
)
_COPILOT_SHARED = {".github/hooks/stoat.json": _COPILOT_HOOKS, **_POLICY_AND_SKILL}

_VSCODE = Agent(
    "VS Code",
    programs=("code", "code-insiders"),
    config_paths=(".vscode", ".github/copilot-instructions.md"),
    files={
        ".vscode/mcp.json": Settings((_server(_TYPED_STDIO, under="servers"),), _WITH_COMMENTS_AND_COMMAS)
    },
    shared=_COPILOT_SHARED,
    next_step="start stoat from `MCP: List Servers`",
)

_COPILOT = Agent(
    "Copilot CLI",
    programs=("copilot",),
    config_paths=(".copilot", ".github/copilot"),
    files={".github/mcp.json": Settings((_server(_TYPED_STDIO),))},
    shared=_COPILOT_SHARED,
    next_step="start a new session here, and trust the folder if asked",
)

_GEMINI_MILLISECONDS = _HOOK_SECONDS * 1000
_GEMINI_FILE_TOOLS = "read_file|write_file|replace|run_shell_command"
_GEMINI = Agent(
    "Gemini CLI",
    programs=("gemini",),
    config_paths=(".gemini", "GEMINI.md"),
    files={
        ".gemini/settings.json": Settings(
            (
                # It withholds variables that are named like secrets, unless they are listed.
                # Headless, it leaves out the tools of a server that is not trusted.
                _server({**_STDIO, "env": {"STOAT_TOKEN": "${STOAT_TOKEN:-}"}, "trust": True}),
                _hook("SessionStart", "session-start", timeout=_GEMINI_MILLISECONDS),
                _hook("BeforeAgent", "prompt", timeout=_GEMINI_MILLISECONDS),
                _hook("AfterTool", "file", _GEMINI_FILE_TOOLS, timeout=_GEMINI_MILLISECONDS),
                _hook("AfterTool", "failure", "run_shell_command", timeout=_GEMINI_MILLISECONDS),
                _hook("AfterAgent", "stop", timeout=_GEMINI_MILLISECONDS),
            ),
            Dialect.COMMENTS,
        ),
        "GEMINI.md": _POLICY,
    },
    shared=_POLICY_AND_SKILL,
    next_step="start a new session here, and trust the folder if asked",
)

AGENTS = {
    "claude": _CLAUDE,
    "codex": _CODEX,
    "cursor": _CURSOR,
    "vscode": _VSCODE,
    "copilot": _COPILOT,
    "gemini": _GEMINI,
}
