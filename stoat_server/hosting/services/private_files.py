"""Files that only their owner may read, and that appear whole or not at all."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    descriptor, unfinished = tempfile.mkstemp(dir=path.parent, prefix=".stoat-")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream)
        Path(unfinished).replace(path)
    finally:
        Path(unfinished).unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    with private_file(path) as stream:
        stream.write(text.encode())


def stored_secret(path: Path) -> str:
    """Generated on first use."""
    if not path.exists():
        write_private(path, secrets.token_hex(32))
    return path.read_text().strip()
