"""The entries that release 0.1 wrote. Setup replaces those that nobody has changed since."""

from dataclasses import replace
from typing import Any

from stoat_client.wiring.blocks import TomlServer
from stoat_client.wiring.edits import Edit, packaged_text
from stoat_client.wiring.settings import Entry, Hook, Member, Settings
from stoat_client.wiring.toml_settings import WithTopSetting


def _hook(event: str, name: str, matcher: str = "", *, timeout: int = 5, flat: bool = False) -> Hook:
    """Kept apart from its like in `agents`, which may change."""
    handler = {"type": "command", "command": f"stoat hook {name}", "timeout": timeout}
    entry: dict[str, Any] = handler if flat else {"hooks": [handler]}
    return Hook(("hooks", event), {"matcher": matcher, **entry} if matcher else entry, f"stoat hook {name}")


def _server(under: str = "mcpServers", **entry: Any) -> Member:
    return Member((under, "stoat"), {"command": "stoat", "args": ["mcp"], **entry})


_FORMER_ENTRIES: dict[str, tuple[Entry, ...]] = {
    ".mcp.json": (_server(type="stdio"),),
    ".claude/settings.json": (
        _hook("SessionStart", "session-start"),
        _hook("UserPromptSubmit", "prompt"),
        _hook("PostToolUse", "file", "Read|Edit|Write|NotebookEdit"),
        _hook("PostToolUseFailure", "failure", "Bash|PowerShell"),
    ),
    ".codex/hooks.json": (
        _hook("SessionStart", "session-start"),
        _hook("UserPromptSubmit", "prompt"),
        _hook("PostToolUse", "file", "Bash|apply_patch"),
        _hook("PostToolUse", "failure", "Bash"),
    ),
    ".cursor/mcp.json": (_server(type="stdio", args=["mcp", "--workdir", "${workspaceFolder}"]),),
    ".cursor/hooks.json": (
        _hook("sessionStart", "session-start", flat=True),
        _hook("postToolUse", "file", "Read|Write", flat=True),
        _hook("postToolUse", "failure", "Shell", flat=True),
    ),
    ".vscode/mcp.json": (_server("servers", type="stdio"),),
    ".github/hooks/stoat.json": (
        _hook("SessionStart", "session-start", flat=True),
        _hook("PostToolUse", "file", flat=True),
        _hook("PostToolUse", "failure", flat=True),
    ),
    ".gemini/settings.json": (
        _server(env={"STOAT_TOKEN": "${STOAT_TOKEN:-}"}),
        _hook("SessionStart", "session-start", timeout=5000),
        _hook("BeforeAgent", "prompt", timeout=5000),
        _hook("AfterTool", "file", "read_file|write_file|replace", timeout=5000),
        _hook("AfterTool", "failure", "run_shell_command", timeout=5000),
    ),
}


def upgrading(name: str, edit: Edit) -> Edit:
    """The edit of a repository's file, told what was written there before."""
    if isinstance(edit, Settings):
        return replace(edit, former=_FORMER_ENTRIES.get(name, ()))
    if isinstance(edit, WithTopSetting):
        return replace(edit, rest=upgrading(name, edit.rest))
    if isinstance(edit, TomlServer):
        return replace(edit, former=packaged_text("codex-0.1.toml"))
    return edit
