"""Starting the server's parts in order, and stopping them in reverse."""

import os
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from typing import NoReturn

from django.conf import settings

from stoat_server.hosting.services.postgres import Postgres
from stoat_server.hosting.services.private_files import stored_secret
from stoat_server.hosting.services.process import Child, ServiceError
from stoat_server.hosting.services.programs import install_programs
from stoat_server.hosting.services.redis import Redis
from stoat_server.hosting.up.address import default_public_url, is_listening, require_free
from stoat_server.hosting.up.data_folder import (
    lock_data_folder,
    note_external_database,
    require_embedded_database_is_current,
    server_env_file,
)
from stoat_server.hosting.up.supervisor import exit_on_signals, supervise

# -P keeps the current folder off the import path: it may be a project with an `accounts` of its own.
PYTHON = (sys.executable, "-P", "-m")
STOAT_SERVER = (*PYTHON, "stoat_server")


def run_server(host: str, port: int) -> NoReturn:
    exit_on_signals()
    data = settings.DATA_DIR
    with lock_data_folder(data), ExitStack() as stack:
        port = require_free(host, port)
        print(f"Starting Stoat, with its data in {data}", flush=True)
        # Only the environment counts here: the settings may have read a killed server's server.env.
        given = {name: value for name, value in os.environ.items() if value}
        if "STOAT_DATABASE_URL" not in given:
            require_embedded_database_is_current(data)
        services, variables = _start_missing_services(stack, given)
        variables["STOAT_SECRET_KEY"] = given.get("STOAT_SECRET_KEY") or stored_secret(data / "secret-key")
        variables["STOAT_PUBLIC_URL"] = given.get("STOAT_PUBLIC_URL") or default_public_url(host, port)
        environment = {"STOAT_LOG_LEVEL": "warning", **given, **variables}

        welcome = _prepare_database(environment)
        if "STOAT_DATABASE_URL" in given:
            note_external_database(data)
        stack.enter_context(server_env_file(data, variables))
        worker = Child("The worker", [*STOAT_SERVER, "worker", "--with-scheduler"], environment=environment)
        web = Child(
            "The web server",
            [*STOAT_SERVER, "web", f"--host={host}", f"--port={port}"],
            environment=environment,
            is_ready=partial(is_listening, host, port),
        )
        for child in (worker, web):
            stack.callback(child.stop)
            child.launch()
        web.wait_until_ready()
        print(welcome, flush=True)
        supervise([*services, worker, web])


def _start_missing_services(stack: ExitStack, given: dict[str, str]) -> tuple[list[Child], dict[str, str]]:
    """The processes that it started, and the addresses of both services."""
    children, urls = [], {}
    for name, embedded in (("STOAT_DATABASE_URL", Postgres), ("STOAT_REDIS_URL", Redis)):
        if name in given:
            urls[name] = given[name]
            continue
        service = embedded(install_programs(settings.CACHE_DIR), settings.DATA_DIR)
        stack.callback(service.process.stop)
        service.start()
        children.append(service.process)
        urls[name] = service.url
    return children, urls


def _prepare_database(environment: dict[str, str]) -> str:
    """In a process of its own, because this one read its settings before the services were there."""
    prepared = subprocess.run(
        [*PYTHON, "stoat_server.hosting.up.prepare"], env=environment, stdout=subprocess.PIPE, text=True
    )
    if prepared.returncode:
        raise ServiceError("Stoat did not start.")
    return prepared.stdout
