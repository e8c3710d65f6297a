import gc
import resource
import sys
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

import uvicorn
from django.conf import settings
from django.db import connection

from accounts.management.base import OperatorCommand
from stoat_server.hosting.up.address import add_address_options, require_free


class Command(OperatorCommand):
    help = "Run one web process on the services in STOAT_DATABASE_URL and STOAT_REDIS_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_options(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        connection.close()  # the threads that serve open their own
        allow_many_sockets()
        from stoat_server.asgi import application  # slow, and not needed to list the commands

        gc.freeze()  # so that a full collection, which stops every request, skips the loaded libraries
        gc.set_threshold(20_000)  # above what one request allocates, nearly all of which it frees
        sys.setswitchinterval(0.001)  # after each query, a request waits this long for a busy thread to yield
        uvicorn.run(
            application,
            host=host,
            port=require_free(host, port),
            lifespan="on",
            log_config=None,
            access_log=False,
            server_header=False,
            forwarded_allow_ips=settings.TRUSTED_PROXIES,
            # Longer than proxies keep an idle connection, so that we never close one as they reuse it.
            timeout_keep_alive=130,
            timeout_graceful_shutdown=3,
            ws_max_size=4096,  # subscribers only listen
            ws_per_message_deflate=False,  # its buffers outweigh all else that a parked socket holds
        )


def allow_many_sockets() -> None:
    """Each parked subscriber is an open file, and the usual limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65536 if hard == resource.RLIM_INFINITY else hard
    with suppress(ValueError):  # macOS may allow less than it reports
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
