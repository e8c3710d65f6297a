"""A real server on a folder that is kept, so that a second run finds its data prepared."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from stoat_server.hosting.services.process import LOOPBACK
from stoat_server.hosting.up.scratch import ScratchServer

os.environ["DJANGO_SETTINGS_MODULE"] = "stoat_server.settings"


@contextmanager
def running(folder: Path, **variables: str) -> Iterator[ScratchServer]:
    folder.mkdir(parents=True, exist_ok=True)
    server = ScratchServer(folder, STOAT_RATE_LIMIT="1000000", **variables)
    try:
        server.process.start()
        yield server
    finally:
        server.process.stop()


def inside(server: ScratchServer, module: str, *arguments: object, **variables: str) -> Any:
    """Runs a module of this package on the server's database, and returns the JSON that it prints."""
    command = [sys.executable, "-m", f"{__package__}.{module}", *map(str, arguments)]
    printed = subprocess.check_output(command, env={**server.environment, **variables})
    return json.loads(printed)


def token_file(server: ScratchServer, team: str) -> Path:
    """Kept between runs, because a checkout's reports belong to one token."""
    kept = server.data.with_name(f"{team}.token")
    if not kept.exists():
        kept.write_text(server.run("createtoken", team, "benchmark"))
    return kept


class Agent:
    """Calls over one kept-alive connection, with the lightest client, so that the server is what is timed."""

    def __init__(self, server: ScratchServer, team: str) -> None:
        token = token_file(server, team).read_text()
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._connection = HTTPConnection(LOOPBACK, server.port, timeout=600)

    def post(self, path: str, **arguments: Any) -> Any:
        try:
            return self._post(path, arguments)
        except ConnectionError:  # the server closes a connection that was idle
            self._connection.close()
            return self._post(path, arguments)

    def _post(self, path: str, arguments: dict[str, Any]) -> Any:
        self._connection.request("POST", f"/api/v1/{path}", json.dumps(arguments).encode(), self._headers)
        response = self._connection.getresponse()
        answer = json.loads(response.read())
        if response.status != 200:
            raise RuntimeError(answer)
        return answer

    def wait_for_worker(self) -> None:
        while True:
            status = self.post("call/status")
            if status["semantic"] and not status["pending_embeddings"] and not status["pending_checks"]:
                return
            time.sleep(0.05)
