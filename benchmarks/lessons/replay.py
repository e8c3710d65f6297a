"""Plays a scripted session to the hooks, in the form that Claude Code or Codex would give it."""

import json
import uuid
from typing import Any

from benchmarks.hooks.workplace import Workplace
from benchmarks.lessons.sessions import Session
from stoat_client.hooks.payloads import Payload
from stoat_client.hooks.responses import respond
from stoat_client.tools import call_from


class Replay:
    def __init__(self, place: Workplace, agent: str) -> None:
        self.place, self.is_claude = place, agent == "claude"
        self.session = uuid.uuid4().hex
        self.slugs: list[str] = []

    def is_asked(self, session: Session) -> bool:
        """Each prompt but the first ends a turn. The session's memories are archived afterwards."""
        replies = []
        for step, following in zip(session.steps, [*session.steps[1:], {"say": ""}], strict=True):
            if "shown" in following:
                self._remember_for_the_team(following["shown"], step["fail"][1])
            self._take(step)
            if "say" in following:
                replies.append(self._hook("stop"))
        for slug in self.slugs:
            self.place.server.call("archive_memory", {"slug": slug, "reason": "The session is over."})
        return "record_memory" in json.dumps(replies)

    def _take(self, step: dict[str, Any]) -> None:
        match step:
            case {"say": prompt}:
                self._hook("prompt", prompt=prompt)
            case {"fail": [command, output]}:
                self._run(command, {"error": f"Exit code 1\n{output}"}, output)
            case {"pass": [command, output]}:
                self._run(command, {"tool_response": {"stdout": output, "interrupted": False}}, output)
            case {"edit": [path, _, text]} | {"create": [path, text]}:
                self._write(path, text)
            case {"record": title}:
                memory = {"title": title, "body": title, "kind": "gotcha", "anchors": []}
                self.slugs.append(call_from(self.place.folder, "record_memory", memory)["slug"])

    def _run(self, command: str, in_claude_code: dict[str, Any], output: str) -> None:
        """Codex gives no exit status."""
        outcome = in_claude_code if self.is_claude else {"tool_response": output}
        self._hook("failure", tool_name="Bash", tool_input={"command": command}, **outcome)

    def _write(self, path: str, text: str) -> None:
        file = self.place.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        if self.is_claude:
            self._hook("file", tool_name="Edit", tool_input={"file_path": str(file)})
        else:
            self._hook("file", tool_name="apply_patch", tool_input={"command": f"*** Update File: {path}"})

    def _remember_for_the_team(self, title: str, error: str) -> None:
        memory = {"title": title, "body": error, "kind": "gotcha", "scope": "global"}
        self.slugs.append(self.place.server.call("record_memory", memory)["slug"])

    def _hook(self, name: str, **fields: object) -> object:
        return respond(Payload(name, {"session_id": self.session, "cwd": str(self.place.folder), **fields}))
