"""Processes that a run starts in sessions of their own."""

import os
import signal
import subprocess
from contextlib import suppress

TICK_SECONDS = 0.1
_GRACE_SECONDS = 10


def terminate(process: subprocess.Popen[bytes]) -> None:
    """Ends the process and whatever it left running, which could still be writing to the worktree."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
