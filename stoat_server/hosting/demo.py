"""A memory's life, through the real client and hooks in two clones of a scratch repository."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Any

from memories.search.embedder import is_configured
from stoat_server.hosting.services.process import ServiceError

_REMOTE = "https://git.example.com/acme/payments.git"
_FILE = "src/retry.py"
_CODE = "def backoff(attempt):\n    return min(2**attempt, 30)\n"
_REFORMATTED = "def backoff(\n    attempt,\n):\n    # in seconds\n    return min(2 ** attempt, 30)\n"
_EDITED = _REFORMATTED.replace("30", "300")
_TITLE = "Retries wait at most 30 seconds"
_SLUG = "retry-cap"
_BODY = "The payment gateway drops a session that is idle for 35 seconds, so the pause is capped below that."
_NEW_TITLE = "Retries wait at most 300 seconds"
_NEW_BODY = "The payment gateway now keeps an idle session for ten minutes, so the pause may be longer."
_QUESTION = "how long do we wait before retrying a payment"
_SESSION = "demo"
_MODEL_SECONDS = 180


@dataclass(frozen=True)
class DemoAgent:
    """One agent, with its own token and checkout, and none of the operator's own login or git settings."""

    name: str
    folder: Path
    url: str
    token: str

    @property
    def checkout(self) -> Path:
        return self.folder / self.name

    def run(self, *command: str | Path, stdin: str = "") -> str:
        environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "STOAT_"))},
            "GIT_CONFIG_GLOBAL": os.devnull,
            "STOAT_HOME": str(self.folder / f"{self.name}-home"),
            "STOAT_URL": self.url,
            "STOAT_TOKEN": self.token,
            "STOAT_SESSION": _SESSION,
        }
        self.checkout.mkdir(exist_ok=True)
        done = subprocess.run(
            command, cwd=self.checkout, env=environment, input=stdin, capture_output=True, text=True
        )
        if done.returncode:
            raise ServiceError(f"The demo failed: {done.stderr.strip()}")
        return done.stdout

    def git(self, *arguments: str | Path) -> None:
        self.run(
            "git", "-c", f"user.name={self.name}", "-c", f"user.email={self.name}@example.com", *arguments
        )

    def stoat(self, *arguments: str, stdin: str = "") -> str:
        return self.run(sys.executable, "-P", "-m", "stoat_client", *arguments, stdin=stdin)

    def hook(self, name: str) -> dict[str, Any]:
        """Runs a hook as Claude Code does, and returns its reply."""
        payload = json.dumps({"session_id": _SESSION, "cwd": str(self.checkout)})
        return dict(json.loads(self.stoat("hook", name, stdin=payload) or "{}"))

    def show(self, *arguments: str, expecting: str = "") -> None:
        self.report(arguments, self.stoat(*arguments), expecting)

    def report(self, arguments: Sequence[str], output: str, expecting: str) -> None:
        """`expecting` is a pattern for the start of the output."""
        print(f"\n{self.name}$ stoat {shlex.join(arguments)}\n{indent(output.rstrip(), '    ')}", flush=True)
        if not re.match(expecting, output, re.DOTALL):
            raise ServiceError(f"The demo failed: that should have matched {expecting}.")

    def save(self, code: str) -> None:
        path = self.checkout / _FILE
        path.parent.mkdir(exist_ok=True)
        path.write_text(code)


def play(author: DemoAgent, teammate: DemoAgent) -> None:
    _create_checkouts(author, teammate)
    _remember_and_revalidate(author, teammate)
    _mend_and_merge(author, teammate)


def _remember_and_revalidate(author: DemoAgent, teammate: DemoAgent) -> None:
    _narrate("Act 1, remember. An agent records what it learned, anchored to the function it is about.")
    memory = (_TITLE, "--slug", _SLUG, "--kind", "gotcha", "--body", _BODY)
    author.show("record", *memory, "--anchor", f"{_FILE}#backoff")
    _wait_for_embedding(author)

    _narrate("Act 2, recall. A teammate's agent asks, in another checkout and in other words.")
    teammate.show("recall", _QUESTION, expecting="FOUND")

    _narrate("Act 3, revalidate. The teammate reformats the function, which changes nothing that matters.")
    teammate.save(_REFORMATTED)
    teammate.show("recall", _QUESTION, expecting="FOUND")
    _narrate("Then the teammate raises the cap from 30 to 300.")
    teammate.save(_EDITED)
    teammate.show("recall", _QUESTION, expecting="FALLBACK_REQUIRED")
    _narrate("Trust is per checkout: the author's code has not changed.")
    author.show("recall", _QUESTION, expecting="FOUND")


def _mend_and_merge(author: DemoAgent, teammate: DemoAgent) -> None:
    _narrate("Act 4, mend. An agent makes that change on a branch. As its turn ends, a hook asks:")
    teammate.git("restore", _FILE)
    teammate.hook("session-start")
    teammate.git("switch", "--create", "longer-waits")
    teammate.save(_CODE.replace("30", "300"))
    teammate.git("commit", "--all", "--message", "Wait longer")
    teammate.git("push", "origin", "longer-waits")
    teammate.report(["hook", "stop"], teammate.hook("stop").get("reason", ""), expecting=f".*{_TITLE}")
    revision = {"slug": _SLUG, "expected_version": 1, "action": "revise"}
    items = [revision | {"title": _NEW_TITLE, "body": _NEW_BODY}]
    teammate.show("call", "settle_memories", json.dumps({"items": items}))
    _narrate("The revision holds only where its code is. On main, the old wording is still true.")
    author.show("recall", _QUESTION, expecting=f"FOUND.*{_TITLE}")

    _narrate("Act 5, merge. The branch is squashed into main, and everyone has the new wording.")
    author.git("pull", "--squash", "--ff", "origin", "longer-waits")
    author.git("commit", "--message", "Wait longer, squashed")
    author.git("push", "origin", "HEAD:main")
    author.show("recall", _QUESTION, expecting=f"FOUND.*{_NEW_TITLE}")


def _narrate(line: str) -> None:
    print(f"\n# {line}", flush=True)


def _create_checkouts(author: DemoAgent, teammate: DemoAgent) -> None:
    remote = author.folder / "remote.git"
    author.git("init", "--quiet", "--bare", "--initial-branch=main", remote)
    clone = ("clone", "--quiet", "--config", f"url.{remote.as_uri()}.insteadOf={_REMOTE}", _REMOTE, ".")
    author.git(*clone)
    author.save(_CODE)
    author.git("add", _FILE)
    author.git("commit", "--message", "Retry")
    author.git("push", "origin", "HEAD:main")
    teammate.git(*clone)


def _wait_for_embedding(agent: DemoAgent) -> None:
    if not is_configured():
        return
    print("\nWaiting for the worker to embed it. A first run downloads the model.", flush=True)
    deadline = time.monotonic() + _MODEL_SECONDS
    while time.monotonic() < deadline:
        status = json.loads(agent.stoat("status", "--json"))
        if status["semantic"] and not status["pending_embeddings"]:
            return
        time.sleep(0.5)
    print("The model has not arrived, so recall goes by words alone.")
