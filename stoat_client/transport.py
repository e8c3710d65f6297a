"""HTTP over kept-alive connections. On http.client, since hooks cannot wait for a larger library to load.

No request is sent twice, and no redirect is followed: it would take the token wherever it pointed.
"""

import atexit
import ssl
import time
from base64 import b64encode
from collections import defaultdict
from functools import cache
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection
from selectors import EVENT_READ, DefaultSelector
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

# Below the usual idle timeouts of reverse proxies and NAT routers. The latter drop a connection silently.
MAX_IDLE_SECONDS = 50
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class _Idle(NamedTuple):
    connection: HTTPConnection
    since: float  # by the wall clock, which keeps running while a laptop sleeps


# By server and proxy. A thread takes a connection out for as long as it uses it.
_pools: defaultdict[tuple[str, str, SplitResult | None], list[_Idle]] = defaultdict(list)
_tls_context = cache(ssl.create_default_context)


def post(url: str, body: bytes, headers: dict[str, str], timeout: float) -> tuple[HTTPResponse, bytes]:
    """Returns the response and its content. Raises OSError or HTTPException."""
    server = urlsplit(url)
    proxy = _proxy_for(server)
    pool = _pools[server.scheme, server.netloc, proxy]
    connection = _reuse(pool, timeout) or _connect(server, proxy, timeout)
    try:
        if proxy and server.scheme == "http":
            connection.request("POST", url, body, headers | _credentials(proxy))
        else:
            connection.request("POST", server.path, body, headers)
        with connection.getresponse() as response:
            content = response.read()
    except BaseException:
        connection.close()
        raise
    if connection.sock:
        pool.append(_Idle(connection, time.time()))
    return response, content


@atexit.register
def _close_idle() -> None:
    for pool in list(_pools.values()):
        for idle in pool:
            idle.connection.close()


def _reuse(pool: list[_Idle], timeout: float) -> HTTPConnection | None:
    while True:
        try:
            connection, since = pool.pop()
        except IndexError:
            return None
        with DefaultSelector() as selector:
            selector.register(connection.sock, EVENT_READ)
            closed_by_server = selector.select(0)  # an idle socket has nothing else to read
        if not closed_by_server and time.time() - since < MAX_IDLE_SECONDS:
            connection.sock.settimeout(timeout)
            return connection
        connection.close()


def _connect(server: SplitResult, proxy: SplitResult | None, timeout: float) -> HTTPConnection:
    address = (proxy or server).netloc.rpartition("@")[2]
    if server.scheme == "http":
        return HTTPConnection(address, timeout=timeout)
    connection = HTTPSConnection(address, timeout=timeout, context=_tls_context())
    if proxy:
        connection.set_tunnel(server.netloc, headers=_credentials(proxy))
    return connection


def _proxy_for(server: SplitResult) -> SplitResult | None:
    if server.hostname in _LOOPBACK:
        return None
    from urllib.request import getproxies, proxy_bypass  # slow to import

    proxy = getproxies().get(server.scheme)
    if not proxy or proxy_bypass(server.netloc):
        return None
    return urlsplit(proxy if "://" in proxy else f"//{proxy}")


def _credentials(proxy: SplitResult) -> dict[str, str]:
    if not (proxy.username and proxy.password):
        return {}
    encoded = b64encode(unquote(f"{proxy.username}:{proxy.password}").encode())
    return {"Proxy-Authorization": f"Basic {encoded.decode()}"}
