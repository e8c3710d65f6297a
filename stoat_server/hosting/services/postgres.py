"""A private Postgres cluster on loopback."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psycopg
from psycopg import sql

from stoat_server.hosting.services.private_files import stored_secret
from stoat_server.hosting.services.process import (
    LOOPBACK,
    STOP_SECONDS,
    Child,
    ServiceError,
    as_service_account,
    free_port,
    service_account,
)
from stoat_server.hosting.services.programs import POSTGRES_MAJOR

SUPERUSER = "postgres"
ROLE = "stoat"
DATABASE = "stoat"
# The operator's PG* variables and locale describe some other server.
ENVIRONMENT = {"LC_ALL": "C", "TZ": "UTC"}
SETTINGS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",  # a socket's path is limited to 107 bytes
    "max_connections": "200",
    "shared_buffers": "512MB",  # only the pages in use take memory
    "jit": "off",
    # Failed statements and their details would put memory text in the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}
THROWAWAY_SETTINGS = {"fsync": "off", "full_page_writes": "off"}


class Postgres:
    """The cluster in `data/postgres`, created on first use."""

    def __init__(self, programs: Path, data: Path, *, durable: bool = True) -> None:
        self._programs = programs
        self._home = data / "postgres"
        self._cluster = self._home / str(POSTGRES_MAJOR)
        self._durable = durable
        self._port = free_port()
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._passwords = {role: stored_secret(self._home / f"{role}.password") for role in (SUPERUSER, ROLE)}
        self.url = self.url_of(DATABASE)
        settings = SETTINGS | {"port": str(self._port)} | ({} if durable else THROWAWAY_SETTINGS)
        options = [f"--{name}={value}" for name, value in settings.items()]
        self.process = Child(
            "Postgres",
            [programs / "postgres", "-D", _path_for_child(self._cluster), *options],
            log=data / "postgres.log",
            environment=ENVIRONMENT,
            folder=self._cluster,
            stop_signal="INT",  # on TERM it would wait for its clients to leave
            unprivileged=True,
            is_ready=self._is_ready,
        )

    def url_of(self, database: str, role: str = ROLE) -> str:
        return f"postgresql://{role}:{self._passwords[role]}@{LOOPBACK}:{self._port}/{database}"

    def start(self) -> None:
        self._wait_for_old_process()
        self._chown_to_service_account()
        if not self._cluster.exists():
            self._create_cluster()
        self.process.start()
        with self._as_superuser() as connection:
            if not connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [ROLE]).rowcount:
                create = sql.SQL("CREATE ROLE {} LOGIN NOSUPERUSER NOBYPASSRLS PASSWORD {}")
                connection.execute(create.format(sql.Identifier(ROLE), self._passwords[ROLE]))
        self.ensure_database(DATABASE)

    def ensure_database(self, name: str) -> str:
        """Returns the URL of a database that the serving role owns, with pgvector in it."""
        with self._as_superuser() as connection:
            if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount:
                create = sql.SQL("CREATE DATABASE {} OWNER {}")
                connection.execute(create.format(sql.Identifier(name), sql.Identifier(ROLE)))
        with self._as_superuser(name) as connection:
            connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
        return self.url_of(name)

    def _as_superuser(self, database: str = "postgres") -> psycopg.Connection:
        return psycopg.connect(self.url_of(database, SUPERUSER), autocommit=True, connect_timeout=30)

    def _is_ready(self) -> bool:
        try:
            self._as_superuser().close()
        except psycopg.OperationalError:
            return False
        return True

    def _wait_for_old_process(self) -> None:
        """After a kill, the last server's Postgres may still be writing its final checkpoint."""
        deadline = time.monotonic() + STOP_SECONDS
        with suppress(OSError, IndexError):
            while time.monotonic() < deadline:
                os.kill(int((self._cluster / "postmaster.pid").read_text().split()[0]), 0)
                time.sleep(0.1)

    def _chown_to_service_account(self) -> None:
        """Also repairs a data folder that root has copied."""
        if account := service_account():
            for path in (self._home, *self._home.rglob("*")):
                os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)

    def _create_cluster(self) -> None:
        # Built aside and renamed, so that an interrupted first start leaves no half cluster.
        unfinished = self._home / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(mode=0o700)
        self._chown_to_service_account()
        result = subprocess.run(
            [
                self._programs / "initdb",
                f"--pgdata={_path_for_child(unfinished)}",
                f"--username={SUPERUSER}",
                f"--pwfile=../{SUPERUSER}.password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--locale-provider=builtin",
                "--builtin-locale=C.UTF-8",
                *([] if self._durable else ["--no-sync"]),
            ],
            cwd=unfinished,
            env=ENVIRONMENT,
            capture_output=True,
            text=True,
            **as_service_account(),
        )
        if result.returncode:
            raise ServiceError(f"Could not create the database in {self._home}:\n{result.stderr}")
        unfinished.rename(self._cluster)


def _path_for_child(folder: Path) -> Path:
    """How a process that was started in `folder` can name it.

    The service account may be unable to pass through the folders above, such as /root.
    """
    return Path("/proc/self/cwd") if service_account() and sys.platform == "linux" else folder.resolve()
