"""One person's machine: a home folder, a checkout that `stoat setup` has wired, and a real agent."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.agents.rig.model import ScriptedModel
from tests.agents.rig.sandbox import isolated
from tests.support.checkouts import BIN

_RUN_SECONDS = 240


class Run:
    """What the model was sent during one command."""

    def __init__(self, steps, requests, output):
        self.steps, self.requests, self.output = steps, requests, output

    @property
    def first(self):
        return self.requests[0]

    def after(self, step):
        """What the model was told in answer to `step`: its result, and whatever hooks added."""
        return self.requests[self.steps.index(step) + 1].new

    def since(self, step):
        """The same, and all that followed. On a busy machine a hook's reply may come with a later hook."""
        return "\n".join(request.new for request in self.requests[self.steps.index(step) + 1 :])


class Desk:
    """`checkout` is a `Client`. Every request to the model is kept in `home`, as requests.jsonl."""

    def __init__(self, program, checkout, home):
        self.program, self.checkout, self.folder, self.home = program, checkout, checkout.folder, home
        self.model = ScriptedModel(program, home / "requests.jsonl")
        self.ports = [self.model.server_port, urlsplit(checkout.environment["STOAT_URL"]).port]
        folders = [home / "bin", BIN, program.install(), Path(shutil.which("node")).parent, os.defpath]
        path = os.pathsep.join(map(str, folders))
        self.environment = {
            "HOME": str(home),
            "PATH": path,
            "LANG": "C.UTF-8",
            "TMPDIR": str(home / "tmp"),
            **{name: checkout.environment[name] for name in ("STOAT_URL", "STOAT_TOKEN", "STOAT_HOME")},
        }
        (home / "tmp").mkdir()
        self.write_home(".profile", f"PATH={path}\n")  # a login shell starts from the system's PATH
        self.write_home(".gitconfig", "[user]\nname = Owner\nemail = owner@example.com\n")

    def write_home(self, name, content):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(content if isinstance(content, str) else json.dumps(content))

    def write_script(self, name, script):
        """A command that comes first on the agent's PATH."""
        self.write_home(f"bin/{name}", f"#!/bin/sh\n{script}\n")
        (self.home / "bin" / name).chmod(0o755)

    def ask(self, prompt, *steps, resume=False):
        """Gives the agent a prompt, which the model answers with `steps`. `resume`: in the last session."""
        return self.run(self.program.command(prompt, resume), *steps)

    def run(self, command, *steps, status=0):
        """Runs a command that starts the agent. It must take every step, and exit with `status`."""
        self.model.script, earlier = list(steps), len(self.model.requests)
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with self.start(*command, **pipes) as process:
            output, _ = process.communicate(timeout=_RUN_SECONDS)
        print(output)  # pytest shows it if the test fails
        assert (process.returncode, self.model.script) == (status, [])
        return Run(steps, self.model.requests[earlier:], output)

    @contextmanager
    def start(self, *command, **pipes):
        options = {"cwd": self.folder, "env": self.environment, "text": True, **pipes}
        with isolated(self.ports) as prefix, subprocess.Popen([*prefix, *command], **options) as process:
            try:
                yield process
            finally:
                process.kill()
