import threading
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import SHUT_RDWR

import pytest

from stoat_client import transport


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(self)
        self.server.bodies.append(body)
        if body == b"drop":
            self.close_connection = True
            return
        self.send_response_only(307 if body == b"redirect" else 200)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def do_CONNECT(self):
        self.server.requests.append(self)
        self.send_error(403)


@pytest.fixture
def peer():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.bodies = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def post(url, body=b""):
    response, _ = transport.post(f"{url}/call", body, {}, timeout=5)
    return response.status


def test_a_connection_is_reused_until_the_server_closes_it_or_it_has_idled_too_long(peer, monkeypatch):
    post(peer.url)
    post(peer.url)
    peer.requests[0].connection.shutdown(SHUT_RDWR)
    assert post(peer.url) == 200
    monkeypatch.setattr(transport, "MAX_IDLE_SECONDS", 0)
    post(peer.url)

    first, second, after_close, after_idling = peer.requests
    assert first is second
    assert len({second, after_close, after_idling}) == 3


def test_a_request_is_not_repeated_when_its_reply_is_lost_or_is_a_redirect(peer):
    assert post(peer.url, b"redirect") == 307
    with pytest.raises(HTTPException):
        post(peer.url, b"drop")

    assert post(peer.url, b"next") == 200
    assert peer.bodies == [b"redirect", b"drop", b"next"]


def test_the_proxy_is_used_with_its_password_except_for_this_machine(peer, monkeypatch):
    for scheme in ("http", "https"):
        monkeypatch.setenv(f"{scheme}_proxy", peer.url.replace("//", "//me:p%40ss@"))
    monkeypatch.setenv("no_proxy", "")

    post("http://stoat.invalid")
    with pytest.raises(OSError, match="403"):
        post("https://stoat.invalid")
    post(peer.url)

    assert [(request.path, request.headers["Proxy-Authorization"]) for request in peer.requests] == [
        ("http://stoat.invalid/call", "Basic bWU6cEBzcw=="),
        ("stoat.invalid:443", "Basic bWU6cEBzcw=="),
        ("/call", None),
    ]
