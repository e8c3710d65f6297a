"""What each agent sends to a hook, and how it wants the answer.

The sender is told from the input, not from an option: Cursor and VS Code also run Claude Code's hooks.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

_EVENTS = {"session-start": "SessionStart", "prompt": "UserPromptSubmit", "failure": "PostToolUseFailure"}
_SHELLS = re.compile(r"bash|shell|terminal", re.IGNORECASE)
_PATH_KEYS = ("file_path", "filePath", "absolute_path", "notebook_path", "path", "files", "replacements")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE)
_SHELL_WORD = re.compile(r""""([^"\n]*)"|'([^'\n]*)'|([^\s;&|<>()"']+)""")
_SHELL_READER = re.compile(r"\b(?:cat|head|tail|sed|nl|less|bat|type|Get-Content)\s")
_PRINTS_FILES = re.compile(
    r"(?:^|&&|;)\s*(?:cat|head|tail|sed|nl|rg|grep|Get-Content|git (?:diff|log|show|grep|blame))\b"
)
_EXIT_CODE = re.compile(r"^(?:Exit code|(?:Process|Command) exited with code):? (-?\d+)", re.I | re.MULTILINE)
_OUTPUT_KEYS = ("llmContent", "output", "stdout", "stderr")
_MAX_FILES = 20


class Payload(NamedTuple):
    hook: str
    fields: dict[str, Any]

    def text(self, *keys: str) -> str:
        """The first of these fields that holds any."""
        return next((value for key in keys if (value := self.fields.get(key)) and isinstance(value, str)), "")

    @property
    def event(self) -> str:
        return self.text("hook_event_name", "hookEventName") or _EVENTS.get(self.hook, "PostToolUse")

    @property
    def session(self) -> str:
        return self.text("session_id", "sessionId", "conversation_id") or os.environ.get("STOAT_SESSION", "")

    @property
    def folder(self) -> Path:
        roots = self.fields.get("workspace_roots")
        root = str(roots[0]) if roots and isinstance(roots, list) else ""
        return Path(self.text("cwd") or root).absolute()

    @property
    def context_was_reset(self) -> bool:
        return self.text("source") in ("clear", "compact")

    @property
    def _from_cursor(self) -> bool:
        return "cursor_version" in self.fields or "workspace_roots" in self.fields

    @property
    def accepts_context(self) -> bool:
        """Where the answer would be dropped, a memory must not count as offered."""
        if self._from_cursor:
            return self.hook != "prompt" and self.event.lower() != "posttoolusefailure"
        return not (self.hook == "prompt" and "hookEventName" in self.fields)  # VS Code

    def files(self) -> list[Path]:
        """Those that a tool read or wrote."""
        names = islice(_file_names(self.fields.get("tool_input")), _MAX_FILES * 5)
        paths = dict.fromkeys(self.folder / name for name in names if name)
        return list(islice(filter(os.path.isfile, paths), _MAX_FILES))

    def failure_output(self) -> str:
        """What a command printed, unless it is known to have succeeded."""
        if self.fields.get("is_interrupt") or not _SHELLS.search(self.text("tool_name") or "shell"):
            return ""
        if error := self.text("error", "error_message"):
            return error
        result = _decoded(self.fields.get("tool_response") or self.fields.get("tool_output"))
        output = "\n".join(str(result[key]) for key in _OUTPUT_KEYS if result.get(key))
        stated = result.get("exitCode", result.get("exit_code"))
        codes = [stated] if stated is not None else [int(code) for code in _EXIT_CODE.findall(output)]
        if codes:
            return output if any(codes) else ""
        # Gemini CLI states every code but 0. Codex and VS Code may state none: then the text has to tell.
        command = str(_decoded(self.fields.get("tool_input")).get("command", ""))
        return "" if "llmContent" in result or _PRINTS_FILES.search(command) else output

    def reply(self, context: str, notice: str = "") -> dict[str, Any]:
        """`context` is for the model, and `notice` for the user."""
        if self._from_cursor:
            return {"additional_context": context}
        reply = {"hookSpecificOutput": {"hookEventName": self.event, "additionalContext": context}}
        return {**reply, "systemMessage": notice} if notice else reply


def _decoded(value: Any) -> dict[str, Any]:
    """Cursor sends an object as JSON in a string, and others send bare output."""
    if isinstance(value, str):
        with suppress(ValueError):
            if isinstance(decoded := json.loads(value), dict):
                return decoded
        return {"output": value}
    return value if isinstance(value, dict) else {}


def _file_names(given: Any) -> Iterator[str]:
    if isinstance(given, str):
        yield given
    elif isinstance(given, list):
        for part in given:
            yield from _file_names(part)
    elif isinstance(given, dict):
        yield from _file_names([given.get(key) for key in _PATH_KEYS])
        command = str(given.get("command") or given.get("input") or "")
        if patched := _PATCHED_FILE.findall(command):
            yield from patched
        elif _SHELL_READER.search(command):
            yield from ("".join(word.groups("")) for word in _SHELL_WORD.finditer(command))
