"""A sync that goes on after its caller has had an answer. Run as a module, it is that sync."""

import sys
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from stoat_client.anchors import cache
from stoat_client.anchors.sync import sync
from stoat_client.background import run_in_background
from stoat_client.connection import Server
from stoat_client.git import Checkout, find_checkout, require_repository
from stoat_client.locks import LockError, file_lock
from stoat_client.logins import Login


def start_sync(login: Login, checkout: Checkout) -> None:
    """Does nothing if one is under way, or if there is nowhere to keep its findings."""
    with suppress(LockError, OSError):
        with _lock(login, checkout):
            pass
        run_in_background(__name__, require_repository(checkout), cwd=checkout.root)


def _lock(login: Login, checkout: Checkout, seconds: float = 0) -> AbstractContextManager[None]:
    return file_lock(cache.state_file(login, checkout).with_suffix(".background"), seconds)


def _sync_here(repository: str) -> None:
    if checkout := find_checkout(Path.cwd()):
        server = Server.of(checkout, repository=repository)
        checkout = checkout._replace(repository=repository)
        with _lock(server.login, checkout, seconds=0.5):  # `start_sync` holds it for a moment
            sync(server, checkout)


if __name__ == "__main__":
    _sync_here(sys.argv[1])
