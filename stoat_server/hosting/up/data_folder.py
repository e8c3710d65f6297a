"""What `up` keeps in the data folder, beside the database."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from stoat_server.hosting.services.private_files import write_private
from stoat_server.hosting.services.process import ServiceError

_EXTERNAL_DATABASE = "uses-external-database"


@contextmanager
def lock_data_folder(data: Path) -> Iterator[None]:
    lock = FileLock(data / "up.lock", mode=0o600)
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise ServiceError(
            f"Stoat is already running on the data in {data}. "
            "Stop that one first, or give this one another STOAT_DATA_DIR."
        ) from None
    except OSError as error:
        raise ServiceError(f"Cannot keep data in {data}: {error.strerror}. Set STOAT_DATA_DIR.") from error
    try:
        (data / "server.env").unlink(missing_ok=True)  # left by a server that was killed
        yield
    finally:
        lock.release()


@contextmanager
def server_env_file(data: Path, variables: Mapping[str, str]) -> Iterator[None]:
    """Lets other commands find this server for as long as it runs."""
    lines = [f"{name}='{value}'\n" for name, value in variables.items()]
    write_private(data / "server.env", "".join(["# Written by `stoat-server up` while it runs.\n", *lines]))
    try:
        yield
    finally:
        (data / "server.env").unlink(missing_ok=True)


def note_external_database(data: Path) -> None:
    write_private(data / _EXTERNAL_DATABASE, "While this file is here, `up` needs STOAT_DATABASE_URL.\n")


def require_embedded_database_is_current(data: Path) -> None:
    """A forgotten variable must not bring back an old or empty database, and split the team's writes."""
    if (data / _EXTERNAL_DATABASE).exists():
        raise ServiceError(
            "This server last ran on a database of your own, and STOAT_DATABASE_URL is not set. "
            f"Set it, or delete {data / _EXTERNAL_DATABASE} to use the embedded database."
        )
