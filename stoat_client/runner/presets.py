"""The commands that start coding agents. Each reads its prompt from standard input.

A new worktree is not trusted, and may lack what `stoat setup` writes, so the same wiring is passed by flag.
"""

import json
import subprocess
import sys
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from stoat_client.connection import Json
from stoat_client.errors import StoatError
from stoat_client.home import write_private
from stoat_client.plans.worktrees import Worktree
from stoat_client.wiring.agents import AGENTS

# -P keeps a package of the same name in the worktree from standing in for this one.
_STOAT_MCP = {"command": sys.executable, "args": ["-P", "-m", "stoat_client", "mcp"]}
# Not `stoat gate`, which runs any command: allowing that would turn the permission checks off.
_ALLOWED = [f"git {verb}" for verb in ("status", "rev-parse", "add", "rm", "commit", "merge")]


class Preset(NamedTuple):
    options: Callable[[str], list[str]]  # for a session
    # Runs once the worktree exists, and returns more options.
    prepare: Callable[[Worktree], list[str]] = lambda worktree: []
    environment: Mapping[str, str] = {}


def worker_command(
    agent: str | None, extra: Sequence[str], session: str, worktree: Worktree | None = None
) -> list[str]:
    """With an `agent`, `extra` holds more options for it. With none, it is the whole command."""
    if agent is None:
        return list(extra)
    preset = PRESETS[agent]
    return [agent, *preset.options(session), *(preset.prepare(worktree) if worktree else []), *extra]


def _wiring(agent: str, path: str) -> Json:
    """What `stoat setup` writes to one of the agent's files."""
    text = {**AGENTS[agent].files, **AGENTS[agent].shared}[path].added("")
    return tomllib.loads(text) if path.endswith(".toml") else dict(json.loads(text))


def _mcp_config() -> str:
    server = _wiring("claude", ".mcp.json")["mcpServers"]["stoat"]
    return json.dumps({"mcpServers": {"stoat": server | _STOAT_MCP}})


def _claude(session: str) -> list[str]:
    hooks = _wiring("claude", ".claude/settings.json")["hooks"]
    allowed = ["mcp__stoat__*", *(f"Bash({command} *)" for command in _ALLOWED)]
    return [
        *("--print", "--permission-mode", "acceptEdits"),
        *("--mcp-config", _mcp_config()),
        *("--settings", json.dumps({"hooks": hooks})),
        *("--allowedTools", ",".join(allowed)),
        *("--session-id", session),
    ]


def _codex(session: str) -> list[str]:
    server = _wiring("codex", ".codex/config.toml")["mcp_servers"]["stoat"] | _STOAT_MCP | {"required": True}
    return ["exec", "--sandbox", "workspace-write", *_override("mcp_servers.stoat", server), *_codex_hooks()]


def _codex_hooks() -> list[str]:
    hooks = _wiring("codex", ".codex/hooks.json")["hooks"]
    return [word for event, groups in hooks.items() for word in _override(f"hooks.{event}", groups)]


def _prepare_codex(worktree: Worktree) -> list[str]:
    """Approves Stoat's hooks for this run. Codex's flag for that would approve the repository's too."""
    ours = [hook for hook in _list_codex_hooks(worktree.path) if hook["source"] == "sessionFlags"]
    approvals = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in ours}
    writable = [word for folder in worktree.commit_folders() for word in ("--add-dir", str(folder))]
    return [*_override("hooks.state", approvals), *writable]


def _list_codex_hooks(folder: Path) -> list[Json]:
    requests = [
        {"id": "start", "method": "initialize", "params": {"clientInfo": {"name": "stoat", "version": "1"}}},
        {"method": "initialized"},
        {"id": "list", "method": "hooks/list", "params": {"cwds": [str(folder)]}},
    ]
    command, pipe = ["codex", "app-server", *_codex_hooks()], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as codex:
        assert codex.stdout
        print(*map(json.dumps, requests), sep="\n", file=codex.stdin, flush=True)
        answers = (message for message in map(json.loads, codex.stdout) if message.get("id") == "list")
        answer: Json = next(answers, {})
    if "result" not in answer:
        raise StoatError("`codex app-server` does not list its hooks: update Codex, or mend its config.toml")
    return list(answer["result"]["data"][0]["hooks"])


def _override(key: str, value: Any) -> list[str]:
    return ["--config", f"{key}={_inline_toml(value)}"]


def _inline_toml(value: Any) -> str:
    """Inline TOML is JSON with an equals sign after each key."""
    return json.dumps(value, separators=(",", "="), ensure_ascii=False)


def _copilot(session: str) -> list[str]:
    allowed = ["stoat", "write", *(f"shell({command})" for command in _ALLOWED)]
    return [
        *("--additional-mcp-config", _mcp_config()),
        *(f"--allow-tool={tool}" for tool in allowed),
        "--no-ask-user",
    ]


def _prepare_copilot(worktree: Worktree) -> list[str]:
    """It takes hooks by flag only as a plugin."""
    plugin = worktree.file_beside("plugin")
    write_private(plugin / "plugin.json", json.dumps({"name": "stoat-worker", "hooks": "hooks.json"}))
    write_private(plugin / "hooks.json", json.dumps(_wiring("copilot", ".github/hooks/stoat.json")))
    return ["--plugin-dir", str(plugin)]


def _gemini(session: str) -> list[str]:
    allowed = ",".join(f"run_shell_command({command})" for command in _ALLOWED)
    return ["--approval-mode", "auto_edit", f"--allowed-tools={allowed}"]


def _prepare_gemini(worktree: Worktree) -> list[str]:
    """It has no flag for tools or hooks, and a worker without them could not report."""
    settings = [folder / ".gemini/settings.json" for folder in (worktree.path, Path.home())]
    if not any(file.is_file() and b"stoat hook" in file.read_bytes() for file in settings):
        raise StoatError("Gemini CLI is not wired here: run `stoat setup --user --agent gemini`")
    return []


PRESETS = {
    "claude": Preset(_claude),
    "codex": Preset(_codex, _prepare_codex),
    "copilot": Preset(_copilot, _prepare_copilot),
    # Under --skip-trust it would start, but not load the worktree's tools and hooks.
    "gemini": Preset(_gemini, _prepare_gemini, {"GEMINI_CLI_TRUST_WORKSPACE": "true"}),
}
