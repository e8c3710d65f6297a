"""Work that goes on after a hook or a command has ended."""

import subprocess
import sys
from pathlib import Path
from typing import IO

# Windows has no sessions. There, a hidden console of its own keeps it from closing with the agent's.
_APART_ON_WINDOWS = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def run_in_background(
    module: str, *arguments: str, cwd: Path | None = None, stdin: IO[bytes] | bytes = b""
) -> None:
    """It shares no pipe with the agent, which would wait for it. -P: no module from the repository.

    Give more than a few thousand bytes of input as a file, or writing them waits for Python to start.
    """
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        cwd=cwd,
        stdin=subprocess.PIPE if isinstance(stdin, bytes) else stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_APART_ON_WINDOWS,
    )
    if process.stdin and isinstance(stdin, bytes):
        with process.stdin as pipe:
            pipe.write(stdin)
