"""The agents: how each is installed, pointed at the scripted model, started, and asked to take a step.

`prepare` does what a person does once, such as trusting the folder, and turns off updates and reporting.
It allows none of Stoat's tools: that is left to `stoat setup`.
"""

import fcntl
import json
import subprocess

from tests.agents.rig import protocols
from tests.agents.rig.protocols import Call
from tests.agents.rig.steps import Edit, Read, Shell, Tool
from tests.support.services import CACHE

KEY = "made-up-key"


class Program:
    name: str  # of its command, and for `stoat setup --agent`
    package: str
    version: str

    def install(self):
        """Returns the folder that holds its command."""
        folder = CACHE / "agents" / f"{self.name}-{self.version}"
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / "installed").exists():
                options = ["--prefix", folder, "--no-package-lock", "--no-audit", "--no-fund"]
                subprocess.run(["npm", "install", *options, f"{self.package}@{self.version}"], check=True)
                (folder / "installed").touch()
        return folder / "node_modules" / ".bin"

    def is_a_turn(self, body):
        """False for the requests that an agent makes on the side, such as for a title."""
        return bool(body.get("tools"))


class Claude(Program):
    name, package, version = "claude", "@anthropic-ai/claude-code", "2.1.358"
    stream = staticmethod(protocols.anthropic_messages)

    def prepare(self, desk):
        desk.environment |= {
            "ANTHROPIC_BASE_URL": desk.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "ENABLE_TOOL_SEARCH": "true",  # the default with Anthropic's own address
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        }
        desk.write_home(".claude.json", {"projects": {str(desk.folder): {"hasTrustDialogAccepted": True}}})

    def command(self, prompt, resume):
        allowed = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
        return ["claude", *allowed, *(["--continue"] if resume else []), "-p", prompt]

    def call(self, step):
        match step:
            case Shell(command):
                return Call("Bash", {"command": command})
            case Read(path):
                return Call("Read", {"file_path": path})
            case Edit(path, old, new):
                return Call("Edit", {"file_path": path, "old_string": old, "new_string": new})
            case Tool(name, arguments):
                return Call(f"mcp__stoat__{name}", arguments)


class Codex(Program):
    name, package, version = "codex", "@openai/codex", "0.177.4"
    stream = staticmethod(protocols.openai_responses)

    def prepare(self, desk):
        desk.environment["SCRIPTED_KEY"] = KEY
        settings = f"""\
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
otel.metrics_exporter = "none"
features = {{apps = false, plugins = false}}
# The checkout is in the temporary folder. Were that writable, it would hide what the sandbox forbids.
sandbox_workspace_write = {{exclude_slash_tmp = true, exclude_tmpdir_env_var = true}}
projects."{desk.folder}".trust_level = "trusted"

[model_providers.scripted]
name = "Scripted"
base_url = "{desk.model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"""
        desk.write_home(".codex/config.toml", settings)
        for hook in self._hooks(desk):
            settings += f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
        desk.write_home(".codex/config.toml", settings)

    def _hooks(self, desk):
        """What `/hooks` would list for approval."""
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "tests", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(desk.folder)]}},
        ]
        with desk.start("codex", "app-server", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            answer = next(answer for answer in map(json.loads, server.stdout) if answer.get("id") == 2)
        return answer["result"]["data"][0]["hooks"]

    def command(self, prompt, resume):
        last = ["resume", "--last"] if resume else []
        return ["codex", "exec", "--sandbox", "workspace-write", *last, prompt]

    def is_a_turn(self, body):
        return True

    def call(self, step):
        match step:
            case Shell(command):
                tool, arguments = "exec_command", {"cmd": command, "yield_time_ms": 30_000}
            case Read(path):
                tool, arguments = "exec_command", {"cmd": f"sed -n 1,200p {path}"}
            case Edit(path, old, new):
                patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
                tool, arguments = "apply_patch", patch
            case Tool(name, arguments):
                tool = f"mcp__stoat__{name}"
        patient = '// @exec: {"yield_time_ms": 120000}'  # or a slow step's result comes a request later
        return Call("exec", f"{patient}\ntext(await tools.{tool}({json.dumps(arguments)}))")


class Gemini(Program):
    name, package, version = "gemini", "@google/gemini-cli", "0.72.0"
    stream = staticmethod(protocols.gemini_content)

    def prepare(self, desk):
        desk.environment |= {"GOOGLE_GEMINI_BASE_URL": desk.model.url, "GEMINI_API_KEY": KEY}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        desk.write_home(".gemini/settings.json", settings)
        desk.write_home(".gemini/trustedFolders.json", {str(desk.folder): "TRUST_FOLDER"})

    def command(self, prompt, resume):
        allowed = ["--approval-mode", "auto_edit", "--allowed-tools", "run_shell_command"]
        last = ["--resume", "latest"] if resume else []
        return ["gemini", "--model", "gemini-2.5-pro", *allowed, *last, "--prompt", prompt]

    def call(self, step):
        match step:
            case Shell(command):
                return Call("run_shell_command", {"command": command})
            case Read(path):
                return Call("read_file", {"file_path": path})
            case Edit(path, old, new):
                change = {"old_string": old, "new_string": new, "instruction": "Edit"}
                return Call("replace", {"file_path": path, **change})
            case Tool(name, arguments):
                return Call(f"mcp_stoat_{name}", arguments)


class Copilot(Program):
    name, package, version = "copilot", "@github/copilot", "1.0.102"
    stream = staticmethod(protocols.anthropic_messages)

    def prepare(self, desk):
        desk.environment |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": desk.model.url,
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }
        desk.write_home(".copilot/config.json", {"trustedFolders": [str(desk.folder)]})
        self._folder = desk.folder  # its tools take only absolute paths

    def command(self, prompt, resume):
        allowed = ["--allow-tool", "shell", "--allow-tool", "write"]
        return ["copilot", *allowed, *(["--continue"] if resume else []), "--prompt", prompt]

    def call(self, step):
        match step:
            case Shell(command):
                return Call("bash", {"command": command, "description": "Run"})
            case Read(path):
                return Call("view", {"path": str(self._folder / path)})
            case Edit(path, old, new):
                return Call("edit", {"path": str(self._folder / path), "old_str": old, "new_str": new})
            case Tool(name, arguments):
                return Call(f"stoat-{name}", arguments)


PROGRAMS = {program.name: program for program in (Claude, Codex, Gemini, Copilot)}
