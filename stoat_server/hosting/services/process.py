"""Child processes that end with their parent, however it dies."""

import os
import pwd
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

LOOPBACK = "127.0.0.1"
START_SECONDS = 180
STOP_SECONDS = 20

# Leads the child's process group and reads a pipe that only the parent holds. When the pipe closes,
# it asks the group to stop, gives the child some time, and then kills what is left, itself included.
WATCHDOG = f"""
trap '' HUP INT TERM
read -r child; read -r _
kill -s "$1" 0
tenths=0
while kill -0 "$child" && [ $((tenths += 1)) -le {STOP_SECONDS * 10} ]; do sleep 0.1; done
kill -s KILL 0
"""


class ServiceError(Exception):
    """A service could not be installed or started. The message is meant for the operator."""


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def service_account() -> pwd.struct_passwd | None:
    """Who runs the services when we are root, which Postgres refuses to be."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def as_service_account() -> dict[str, Any]:
    """The arguments that make `subprocess` drop root."""
    account = service_account()
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []} if account else {}


@dataclass
class Child:
    """A program under a watchdog. It can be started again after it stops or dies."""

    name: str
    command: Sequence[str | Path]
    log: Path | None = None  # None: share our own output
    environment: Mapping[str, str] | None = None
    folder: Path | None = None
    stdin: bytes = b""
    stop_signal: str = "TERM"
    unprivileged: bool = False
    is_ready: Callable[[], bool] = lambda: True
    _running: tuple[subprocess.Popen[bytes], subprocess.Popen[bytes]] | None = field(default=None, init=False)

    @property
    def pid(self) -> int | None:
        """The program's process id while it lives."""
        if self._running and self._running[0].poll() is None:
            return self._running[0].pid
        return None

    def start(self) -> None:
        self.launch()
        self.wait_until_ready()

    def launch(self) -> None:
        self.stop()
        watchdog = subprocess.Popen(
            ["/bin/sh", "-c", WATCHDOG, "stoat-watchdog", self.stop_signal],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            process_group=0,
        )
        try:
            program = self._spawn(group=watchdog.pid)
        except OSError as error:
            watchdog.communicate()
            raise ServiceError(f"{self.name} could not be started: {error}") from error
        self._running = (program, watchdog)
        assert watchdog.stdin
        assert program.stdin
        watchdog.stdin.write(b"%d\n" % program.pid)
        with program.stdin:
            program.stdin.write(self.stdin)

    def _spawn(self, group: int) -> subprocess.Popen[bytes]:
        output = os.open(self.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600) if self.log else None
        try:
            return subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd=self.folder,
                env=self.environment,
                process_group=group,
                **(as_service_account() if self.unprivileged else {}),
            )
        finally:
            if output is not None:
                os.close(output)

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self.pid and time.monotonic() < deadline:
            if self.is_ready():
                return
            time.sleep(0.05)
        outcome = f"was not ready after {START_SECONDS} seconds" if self.pid else "stopped while starting"
        self.stop()
        raise ServiceError(f"{self.name} {outcome}.{self._end_of_log()}")

    def _end_of_log(self) -> str:
        if not self.log:
            return ""
        lines = self.log.read_text(errors="replace").splitlines()[-10:]
        return f" The end of {self.log}:\n" + "\n".join(lines)

    def stop(self) -> None:
        if not self._running:
            return
        program, watchdog = self._running
        assert watchdog.stdin
        watchdog.stdin.close()
        if watchdog.poll() is not None:
            program.terminate()
        program.wait()
        watchdog.wait()
        self._running = None
