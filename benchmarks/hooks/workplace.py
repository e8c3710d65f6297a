"""A scratch server, and a repository that `stoat setup` has wired to it."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import django

from stoat_client.connection import Server
from stoat_client.logins import Login

BIN = Path(sys.executable).parent
REPOSITORY = "github.com/acme/api"


@dataclass(frozen=True)
class Workplace:
    server: Server
    folder: Path
    home: Path
    environment: dict[str, str]  # holds nothing of the caller's but PATH

    def run(self, *command: str | Path, stdin: str = "", **variables: str) -> str:
        """Returns all that it printed."""
        return subprocess.run(
            command,
            input=stdin,
            cwd=self.folder,
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=True,
        ).stdout

    def commit(self) -> None:
        self.run("git", "add", "--all")
        self.run(
            "git", "-c", "user.name=Owner", "-c", "user.email=owner@example.com", "commit", "-m", "Change"
        )
        self.run("git", "update-ref", "refs/remotes/origin/main", "HEAD")


@contextmanager
def workplace(*agents: str) -> Iterator[Workplace]:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "stoat_server.settings")
    django.setup()
    from stoat_server.hosting.up.scratch import scratch_server

    with scratch_server(STOAT_RATE_LIMIT="0") as scratch, tempfile.TemporaryDirectory() as top:
        login = Login(scratch.url, scratch.run("createtoken", "starter", "benchmark"))
        folder, home = Path(top, "api").resolve(), Path(top, "home")
        folder.mkdir()
        home.mkdir()
        os.environ["STOAT_HOME"] = str(Path(top, "own"))  # for the client code that runs in this process
        environment = {"HOME": str(home), "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        place = Workplace(Server(login), folder, home, environment)
        place.run("git", "init", "--initial-branch", "main")
        place.run("git", "remote", "add", "origin", f"https://{REPOSITORY}")
        place.run("stoat", "login", login.url, stdin=login.token)
        place.run("stoat", "setup", *(f"--agent={agent}" for agent in agents))
        place.commit()
        yield place
