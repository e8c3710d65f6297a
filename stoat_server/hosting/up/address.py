"""Where the web process listens."""

import errno
import socket
from argparse import ArgumentParser

from stoat_server.hosting.services.process import LOOPBACK, ServiceError

_EVERY_INTERFACE = {"0.0.0.0": LOOPBACK, "::": "::1"}


def add_address_options(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default=LOOPBACK, help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="0 picks a free one (default: %(default)s)")


def require_free(host: str, port: int) -> int:
    """Returns the port, or a free one in place of 0."""
    if not 0 <= port <= 65535:
        raise ServiceError("--port must be between 0 and 65535.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ServiceError(
                f"Port {port} on {host} is already in use. Stop what holds it, or choose another with "
                f'--port (with make: make up ARGS="--port {port + 1}").'
            ) from error
        raise ServiceError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


def local_host(host: str) -> str:
    """How this machine reaches a server that listens on `host`."""
    return _EVERY_INTERFACE.get(host, host)


def default_public_url(host: str, port: int) -> str:
    name = socket.gethostname().lower() if host in _EVERY_INTERFACE else host
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def is_listening(host: str, port: int) -> bool:
    """uvicorn listens only once the application has started."""
    try:
        socket.create_connection((local_host(host), port), timeout=5).close()
    except OSError:
        return False
    return True
