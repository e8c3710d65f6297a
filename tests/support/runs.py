"""`stoat run-plan` in the background, over clones whose remotes are folders."""

import subprocess
import sys
from contextlib import contextmanager

from tests.support.checkouts import BIN, run_git
from tests.support.waiting import wait_until

_PRELUDE = """\
import json, os, subprocess, sys, time
from pathlib import Path
from stoat_client.connection import Server
from stoat_client.tools import call_from

prompt = sys.stdin.read()
data = json.loads(prompt[prompt.index("\\n{"):])
node, call = data["node"], Server.current().call
held = {name: os.environ[f"STOAT_{name.upper()}"] for name in ("plan", "node", "claim")}
shared = Path(__file__).parent

def sh(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True).stdout.strip()

def finish(**more):
    call_from(Path.cwd(), "report_node", {**held, "note": "Finished", "done": True, **more})

def wait_for(name):
    while not (shared / name).exists():
        time.sleep(0.05)

"""


def scripted_worker(folder, script):
    """The command of a Python worker. It can leave files for the test in `shared`, which is `folder`."""
    (folder / "worker.py").write_text(_PRELUDE + script)
    return ["--", sys.executable, str(folder / "worker.py")]


def clone_of(make_checkout, agent, repository, files=None):
    clone = make_checkout(agent, files, remote=f"https://{repository}")
    remote = clone.home / "remote.git"
    run_git(clone.folder, "clone", "--quiet", "--bare", ".", remote)
    clone.git("config", f"url.{remote}.insteadOf", f"https://{repository}")
    return clone


class Run:
    def __init__(self, process, output):
        self.process, self._output = process, output

    @property
    def output(self):
        return self._output.read_text()

    def wait_to_say(self, text):
        wait_until(lambda: self.process.poll() is not None or text in self.output, text)
        assert text in self.output

    def status(self):
        status = self.process.wait(120)
        assert "Traceback" not in self.output
        return status


@contextmanager
def running(clone, *arguments):
    output = clone.home / "run.txt"
    with output.open("w") as file:
        command = [BIN / "stoat", "run-plan", *arguments]
        process = subprocess.Popen(command, cwd=clone.folder, env=clone.environment, stdout=file, stderr=file)
    try:
        yield Run(process, output)
    finally:
        process.terminate()
        process.wait(120)
