import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import httpx2
import uvicorn

from streams.log import wakeups
from tests.support.waiting import wait_until


def test_a_caller_who_is_parked_when_the_server_stops_is_told_to_try_again(owner, server_url):
    from stoat_server.asgi import application

    wait_until(lambda: not wakeups.parked_count(), "nobody to be parked")
    server = uvicorn.Server(
        uvicorn.Config(application, log_config=None, lifespan="off", timeout_graceful_shutdown=0)
    )
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/api/v1/events?wait=50"
        pool.submit(server.run, [listener])
        try:
            parked = pool.submit(httpx2.get, url, headers=owner.headers, timeout=60, trust_env=False)
            wait_until(wakeups.parked_count, "the caller to park")
        finally:
            server.should_exit = True

    answer = parked.result()
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "5")


def test_a_long_poll_ends_when_its_client_disconnects(owner):
    wait_until(lambda: not wakeups.parked_count(), "nobody to be parked")
    with closing(HTTPConnection(owner.url.removeprefix("http://"))) as client:
        client.request("GET", "/api/v1/events?wait=50", headers=owner.headers)
        wait_until(wakeups.parked_count, "the caller to park")

    wait_until(lambda: not wakeups.parked_count(), "the long poll to end before its time", seconds=30)
