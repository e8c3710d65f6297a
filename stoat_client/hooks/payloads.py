"""What each agent sends to a hook, and how it wants the answer.

The sender is told from the input, not from an option: Cursor and Copilot also run Claude Code's hooks.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from stoat_client.hooks import shell

_EVENTS = {"session-start": "SessionStart", "prompt": "UserPromptSubmit", "failure": "PostToolUseFailure"}
_GEMINI_TURN_EVENTS = ("BeforeAgent", "AfterAgent")
_SHELLS = re.compile(r"bash|shell|terminal", re.IGNORECASE)
_EDITORS = re.compile(r"edit|write|replace|patch|create", re.IGNORECASE)
_PATH_KEYS = ("file_path", "filePath", "absolute_path", "notebook_path", "path", "files", "replacements")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE)
_EXIT_CODE = re.compile(
    r"(?:^Exit code|^(?:Process|Command) exited with code|<[^<\n]{0,60}\bwith exit code):? (-?\d+)",
    re.IGNORECASE | re.MULTILINE,
)
_RESULT_KEYS = ("tool_response", "tool_output", "tool_result")
_OUTPUT_KEYS = ("llmContent", "text_result_for_llm", "output", "stdout", "stderr")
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
    def stoat_session(self) -> str:
        """A run-plan worker's session has a name of the runner's, which its tools know too."""
        return os.environ.get("STOAT_SESSION") or self.session

    @property
    def folder(self) -> Path:
        roots = self.fields.get("workspace_roots")
        root = str(roots[0]) if roots and isinstance(roots, list) else ""
        # On Windows, Cursor writes C:/work as /c:/work.
        return Path(re.sub(r"^/(?=\w:/)", "", self.text("cwd") or root)).absolute()

    @property
    def prompt(self) -> str:
        """Headless Gemini CLI puts the briefing before the person's own words."""
        prompt = self.text("prompt")
        return prompt.partition("</hook_context>")[2] if prompt.startswith("<hook_context>") else prompt

    @property
    def context_was_reset(self) -> bool:
        return self.text("source") in ("clear", "compact")

    @property
    def was_resumed(self) -> bool:
        return self.text("source") == "resume" and self.event.lower() == "sessionstart"

    @property
    def was_cut_short(self) -> bool:
        """Cursor alone runs the stop hook after an interruption or an error."""
        return self.text("status") in ("aborted", "error")

    @property
    def is_continuing(self) -> bool:
        """Whether a stop hook has kept this turn going already."""
        return self.fields.get("stop_hook_active") is True

    @property
    def _from_cursor(self) -> bool:
        return "cursor_version" in self.fields or "workspace_roots" in self.fields

    @property
    def from_copilot(self) -> bool:
        """Its input looks like Claude Code's, but for the time. The variable alone may be inherited."""
        return "timestamp" in self.fields and "COPILOT_PROJECT_DIR" in os.environ

    @property
    def _from_vscode(self) -> bool:
        """From its own harness, rather than Copilot's."""
        is_stamped = "timestamp" in self.fields or "hookEventName" in self.fields
        return is_stamped and not (self.from_copilot or self.event in _GEMINI_TURN_EVENTS)

    @property
    def agent(self) -> str:
        """Which one is starting a session, as `agent_files` names them."""
        transcript = self.text("transcript_path").replace("\\", "/")
        if self._from_cursor:
            return "cursor"
        if "timestamp" in self.fields and ("GEMINI_PROJECT_DIR" in os.environ or "/.gemini/" in transcript):
            return "gemini"
        if self.from_copilot or self._from_vscode:
            return "copilot"
        # Codex calls a transcript a rollout, and sends null if it keeps none.
        return (
            "codex"
            if "/rollout-" in transcript or self.fields.get("transcript_path", "") is None
            else "claude"
        )

    @property
    def accepts_context(self) -> bool:
        """Where the answer would be dropped, a memory must not count as offered."""
        return self.hook != "prompt" or not (self._from_cursor or self._from_vscode)

    @property
    def _tool_input(self) -> dict[str, Any]:
        return _decoded(self.fields.get("tool_input"))

    @property
    def _command(self) -> str:
        return str(self._tool_input.get("command", ""))

    @property
    def is_edit(self) -> bool:
        return bool(_EDITORS.search(self.text("tool_name")))

    @property
    def _is_finished_command(self) -> bool:
        return not self.fields.get("is_interrupt") and bool(_SHELLS.search(self.text("tool_name") or "shell"))

    @property
    def finished_command(self) -> str:
        """Empty for one that was interrupted or still runs."""
        still_runs = self._tool_input.get("run_in_background") or self._tool_input.get("is_background")
        return self._command if self._is_finished_command and not still_runs else ""

    @property
    def states_failure(self) -> bool:
        return bool(self.text("error", "error_message") or self._outcome()[1])

    def files(self) -> list[Path]:
        """Those that a tool read or wrote."""
        folder = self.folder / str(self._tool_input.get("dir_path", ""))
        entered = folder / shell.folder_entered(self._command)
        # Claude Code's `cwd` has followed the `cd` already.
        folder = entered if entered.is_dir() else folder
        names = islice(_file_names(self.fields.get("tool_input")), _MAX_FILES * 5)
        paths = dict.fromkeys(folder / name for name in names if name)
        return list(islice(filter(os.path.isfile, paths), _MAX_FILES))

    def failure_output(self) -> str:
        """What a command printed, unless it is known to have succeeded."""
        if not self._is_finished_command:
            return ""
        if error := self.text("error", "error_message"):
            return error
        output, status = self._outcome()
        if status:
            return output
        if status == 0 and not shell.hides_exit_status(self._command):
            return ""
        return "" if shell.prints_files(self._command) else output

    def _outcome(self) -> tuple[str, int | None]:
        result = _decoded(next(filter(None, map(self.fields.get, _RESULT_KEYS)), None))
        output = "\n".join(str(result[key]) for key in _OUTPUT_KEYS if result.get(key))
        return output, _exit_status(result, output)

    def reply(self, context: str, notice: str = "") -> dict[str, Any]:
        """`context` is for the model, and `notice` for the user."""
        if self._from_cursor:
            return {"additional_context": context}
        reply: dict[str, Any] = {
            "hookSpecificOutput": {"hookEventName": self.event, "additionalContext": context}
        }
        # Copilot reads only this field, and Codex refuses a reply that has it.
        if "timestamp" in self.fields:
            reply["additionalContext"] = context
        return {**reply, "systemMessage": notice} if notice else reply

    def keep_going(self, reason: str) -> dict[str, Any]:
        """The stop hook's reply, which has the model go on with `reason` as its prompt."""
        if self._from_cursor:
            return {"followup_message": reason}
        block = {"decision": "block", "reason": reason}
        if self._from_vscode:
            return {**block, "hookSpecificOutput": {"hookEventName": self.event, **block}}
        return block


def context_of(reply: dict[str, Any]) -> str:
    """What `Payload.reply` was given for the model."""
    return str(reply.get("additional_context") or reply["hookSpecificOutput"]["additionalContext"])


def _exit_status(result: dict[str, Any], output: str) -> int | None:
    """None if the agent does not say, as Codex and VS Code may not."""
    if (stated := result.get("exitCode", result.get("exit_code"))) is not None:
        return int(stated)
    if codes := _EXIT_CODE.findall(output):
        return max(abs(int(code)) for code in codes)
    # Gemini CLI states every status but 0, and Claude Code has another event for failures.
    return 0 if "llmContent" in result or "interrupted" in result else None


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
        yield from _PATCHED_FILE.findall(given) or [given]
    elif isinstance(given, list):
        for part in given:
            yield from _file_names(part)
    elif isinstance(given, dict):
        yield from _file_names([given.get(key) for key in _PATH_KEYS])
        command = str(given.get("command") or given.get("input") or "")
        if patched := _PATCHED_FILE.findall(command):
            yield from patched
        elif shell.reads_files(command):
            yield from shell.words(command)
