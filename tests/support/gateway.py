"""A stand-in for the network between `stoat` and the real server: it keeps what passes, and can fail."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Gateway(ThreadingHTTPServer):
    """`mode` is "up", "down", "hangs" or "loses answers". A request that holds `blocks` is dropped."""

    def __init__(self, http):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.http, self.mode, self.requests = http, "up", []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.blocks = None
        self.closing = threading.Event()
        self.flowing = threading.Event()  # requests are held while it is cleared
        self.flowing.set()

    @property
    def operations(self):
        return [operation for operation, _ in self.requests]

    @property
    def sent(self):
        return "\n".join(body for _, body in self.requests)


class _Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        gateway, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        gateway.requests.append((self.path.rpartition("/")[2], body.decode()))
        gateway.flowing.wait()
        if gateway.mode == "hangs":
            gateway.closing.wait()
        if gateway.mode in ("down", "hangs") or (gateway.blocks and gateway.blocks in body.decode()):
            return
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        answer = gateway.http.post(self.path, content=body, headers=headers)
        if gateway.mode == "up":
            self.send_response_only(answer.status_code)
            self.end_headers()
            self.wfile.write(answer.content)


@pytest.fixture
def gateway(http):
    with Gateway(http) as started:
        threading.Thread(target=started.serve_forever, args=(0.02,), daemon=True).start()
        yield started
        started.closing.set()
        started.shutdown()
