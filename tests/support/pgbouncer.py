"""A real PgBouncer in transaction mode, in front of a scratch database."""

import os
import shutil
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from stoat_server.hosting.services.process import LOOPBACK, Child, free_port

# Few server connections, handed out in turn, so that a client's next transaction seldom gets the same one.
CONFIGURATION = """
[databases]
* = host={database.hostname} port={database.port}
[pgbouncer]
listen_addr = {host}
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
"""


@contextmanager
def pgbouncer(database_url):
    """Yields the address of the same database through the pooler."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is not installed.")
    database, port = urlsplit(database_url), free_port()
    url = database_url.replace(f":{database.port}/", f":{port}/")

    def answers():
        with suppress(psycopg.OperationalError), psycopg.connect(url):
            return True

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)  # as root, it runs as nobody
        (folder / "users.txt").write_text(f'"{database.username}" "{database.password}"\n')
        (folder / "pgbouncer.ini").write_text(
            CONFIGURATION.format(database=database, host=LOOPBACK, port=port)
        )
        command = [program, "pgbouncer.ini"]
        pooler = Child(
            "PgBouncer",
            command,
            folder / "log",
            folder=folder,
            stop_signal="KILL",
            unprivileged=True,
            is_ready=answers,
        )
        pooler.start()
        try:
            yield url
        finally:
            pooler.stop()
