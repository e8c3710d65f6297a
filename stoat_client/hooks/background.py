"""Work that goes on after a hook has ended."""

import subprocess
import sys
from pathlib import Path
from typing import IO


def run_in_background(
    module: str, *arguments: str, cwd: Path | None = None, stdin: IO[bytes] | int = subprocess.DEVNULL
) -> None:
    """It shares no pipe with the agent, which would wait for it. -P: no module from the repository."""
    subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        cwd=cwd,
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
