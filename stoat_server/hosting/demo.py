"""Remember, recall and revalidate, through the real client in two checkouts of a scratch repository."""

import json
import os
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from memories.search.embedder import is_configured
from stoat_server.hosting.services.process import ServiceError

_REMOTE = "https://git.example.com/acme/payments.git"
_FILE = "src/retry.py"
_CODE = "def backoff(attempt):\n    return min(2**attempt, 30)\n"
_REFORMATTED = "def backoff(\n    attempt,\n):\n    # in seconds\n    return min(2 ** attempt, 30)\n"
_EDITED = _REFORMATTED.replace("30", "300")
_TITLE = "Retries wait at most 30 seconds"
_BODY = "The payment gateway drops a session that is idle for 35 seconds, so the pause is capped below that."
_QUESTION = "how long do we wait before retrying a payment"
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

    def run(self, *command: str | Path) -> str:
        environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("GIT_")},
            "GIT_CONFIG_GLOBAL": os.devnull,
            "STOAT_HOME": str(self.folder / f"{self.name}-home"),
            "STOAT_URL": self.url,
            "STOAT_TOKEN": self.token,
            "STOAT_SESSION": "demo",
        }
        self.checkout.mkdir(exist_ok=True)
        done = subprocess.run(command, cwd=self.checkout, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise ServiceError(f"The demo failed: {done.stderr.strip()}")
        return done.stdout

    def stoat(self, *arguments: str) -> str:
        return self.run(sys.executable, "-P", "-m", "stoat_client", *arguments)

    def show(self, *arguments: str, expecting: str = "") -> None:
        print(f"\n{self.name}$ stoat {shlex.join(arguments)}", flush=True)
        printed = self.stoat(*arguments)
        print(indent(printed.rstrip(), "    "), flush=True)
        if not printed.startswith(expecting):
            raise ServiceError(f"The demo failed: that should have been {expecting}.")

    def save(self, code: str) -> None:
        path = self.checkout / _FILE
        path.parent.mkdir(exist_ok=True)
        path.write_text(code)


def play(author: DemoAgent, teammate: DemoAgent) -> None:
    _create_checkouts(author, teammate)

    _narrate("Act 1, remember. An agent records what it learned, anchored to the function it is about.")
    author.show("record", _TITLE, "--kind", "gotcha", "--body", _BODY, "--anchor", f"{_FILE}#backoff")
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


def _narrate(line: str) -> None:
    print(f"\n# {line}", flush=True)


def _create_checkouts(author: DemoAgent, teammate: DemoAgent) -> None:
    author.run("git", "init", "--quiet", "--initial-branch=main")
    author.save(_CODE)
    author.run("git", "add", _FILE)
    author.run(
        "git", "-c", "user.name=Author", "-c", "user.email=author@example.com", "commit", "-qm", "Retry"
    )
    author.run("git", "remote", "add", "origin", _REMOTE)
    teammate.run("git", "clone", "--quiet", author.checkout, ".")
    teammate.run("git", "remote", "set-url", "origin", _REMOTE)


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
