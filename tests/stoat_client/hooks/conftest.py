import os
from unittest import mock

import pytest

from stoat_client.hooks.payloads import Payload, context_of
from stoat_client.hooks.responses import respond
from stoat_client.tools import call_from


class Session:
    """An agent at work in a clone. Its hooks and its tools have different session ids, as most agents' do."""

    def __init__(self, clone, name):
        self.clone, self.name = clone, name

    def reply(self, hook, **fields):
        with mock.patch.dict(os.environ, self.clone.environment):
            return respond(Payload(hook, {"session_id": self.name, "cwd": str(self.clone.folder), **fields}))

    def hook(self, hook, **fields):
        reply = self.reply(hook, **fields)
        return context_of(reply) if reply else ""

    def prompt(self):
        return self.hook("prompt", prompt="go on")

    def after_shell(self):
        return self.hook("failure", tool_name="Bash", tool_input={"command": "make"}, tool_response={})

    def after_edit(self, path):
        return self.hook("file", tool_name="Edit", tool_input={"file_path": path})

    def stop(self, **fields):
        return (self.reply("stop", **fields) or {}).get("reason", "")

    def tool(self, name, /, **arguments):
        with mock.patch.dict(os.environ, self.clone.environment):
            return call_from(self.clone.folder, name, arguments, f"tools of {self.name}")


@pytest.fixture
def start_session(settings, monkeypatch):
    settings.EMBEDDING_MODEL = "none"
    monkeypatch.setattr("stoat_client.hooks.run.SYNC_SECONDS", 120)

    def start(clone, name="one"):
        session = Session(clone, name)
        session.briefing = session.hook("session-start", source="startup")
        return session

    return start
