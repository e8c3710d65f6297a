"""A whole real server on a scratch folder and a free port, for the demo, benchmarks and tests."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from django.conf import settings

from stoat_server.hosting.services.process import LOOPBACK, Child, ServiceError, free_port
from stoat_server.hosting.services.programs import install_programs
from stoat_server.hosting.up.address import is_listening
from stoat_server.hosting.up.server import STOAT_SERVER


class ScratchCommands:
    """`stoat-server` with its data in `folder`. It shares the downloaded programs and model, and no more."""

    def __init__(self, folder: Path, **variables: str) -> None:
        self.folder = folder
        self.data = folder / "data"
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("STOAT_")},
            "STOAT_DATA_DIR": str(self.data),
            "STOAT_CACHE_DIR": str(settings.CACHE_DIR),
            "STOAT_EMBEDDING_MODEL": settings.EMBEDDING_MODEL,
            "STOAT_GITHUB_API_URL": "none",
            "STOAT_GITLAB_URL": "none",
            **variables,
        }

    def run(self, *arguments: str | Path) -> str:
        """Runs a command to its end, and returns what it printed."""
        result = subprocess.run(
            [*STOAT_SERVER, *arguments], env=self.environment, capture_output=True, text=True
        )
        if result.returncode:
            raise ServiceError(result.stderr.strip())
        return result.stdout.strip()

    def child(self, name: str, *arguments: str, port: int | None = None) -> Child:
        """A command that keeps running. With a `port`, it is ready once it listens there."""
        child = Child(name, [*STOAT_SERVER, *arguments], self.folder / f"{name}.log", self.environment)
        if port:
            child.command = [*child.command, f"--host={LOOPBACK}", f"--port={port}"]
            child.is_ready = partial(is_listening, LOOPBACK, port)
        return child


class ScratchServer(ScratchCommands):
    def __init__(self, folder: Path, **variables: str) -> None:
        super().__init__(folder, **variables)
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.process = self.child("stoat-server", "up", port=self.port)
        self.log = folder / "stoat-server.log"


@contextmanager
def scratch_server(**variables: str) -> Iterator[ScratchServer]:
    """`variables` are further settings, such as STOAT_RATE_LIMIT="0"."""
    install_programs(settings.CACHE_DIR)  # here, where its progress can be seen
    with tempfile.TemporaryDirectory(prefix="stoat-scratch-") as folder:
        server = ScratchServer(Path(folder), **variables)
        try:
            server.process.start()
            yield server
        finally:
            server.process.stop()
