"""A mail server on this machine that keeps what it is sent."""

import threading
from email import message_from_bytes, policy
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest


class _Inbox(list):
    refused = ()  # addresses

    def before_reply(self):
        """Runs once a message has arrived, while its sender waits to hear so."""


class _Smtp(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(message_from_bytes(content, policy=policy.default))
                self.server.received.before_reply()
            if line.upper().startswith(b"RCPT") and any(
                address.encode() in line for address in self.server.received.refused
            ):
                self.wfile.write(b"451 try later\r\n")
                continue
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


@pytest.fixture
def inbox(settings):
    """Sets mail up, and lists the messages that arrive."""
    with ThreadingTCPServer(("127.0.0.1", 0), _Smtp) as server:
        server.received, server.daemon_threads = _Inbox(), True
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.received
        server.shutdown()
