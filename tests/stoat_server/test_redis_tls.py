"""Every client of Redis checks its certificate. The rate limiter uses the plain client's connections."""

import os
import subprocess
import sys

import pytest

from stoat_server.hosting.services.process import Child, free_port
from stoat_server.hosting.services.programs import install_programs
from stoat_server.hosting.up.address import is_listening
from tests.support.services import CACHE

# In a process of its own, since the settings are made from the environment as it starts.
CONNECT_EACH = """
import django
django.setup()
from django.conf import settings
from redis import Redis
from stoat_server.celery import app
from streams.redis import try_redis
from streams.log.wakeups import announce

def wake_up_arrives():
    listener = Redis.from_url(settings.REDIS_URL, ssl_cert_reqs="none").pubsub()
    listener.psubscribe("*")
    assert listener.get_message(timeout=10)["type"] == "psubscribe"
    announce(team_id=1, position=1)
    return listener.get_message(timeout=1.5)

clients = {
    "celery": lambda: app.connection_for_write().ensure_connection(max_retries=0).channel().client.ping(),
    "plain": lambda: try_redis(lambda redis: redis.ping()),
    "channels": wake_up_arrives,
}
for name, connect in clients.items():
    try:
        print(name, bool(connect()))
    except Exception as error:
        assert "CERTIFICATE_VERIFY_FAILED" in str(error), error
        print(name, False)
"""


@pytest.fixture(scope="module")
def tls_redis(tmp_path_factory):
    """Its port, and the certificate that it signed itself, for the name localhost."""
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    programs = install_programs(CACHE)
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    files = ["-keyout", "key.pem", "-out", "cert.pem"]
    subprocess.run(
        [programs / "openssl", *request.split(), *files], cwd=folder, check=True, capture_output=True
    )
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
    redis = Child(
        "Redis",
        [
            programs / "redis-server",
            *options.split(),
            "--tls-cert-file",
            "cert.pem",
            "--tls-key-file",
            "key.pem",
        ],
        log=folder / "redis.log",
        folder=folder,
        environment={"LC_ALL": "C"},
        is_ready=lambda: is_listening("127.0.0.1", port),
    )
    redis.start()
    yield port, folder / "cert.pem"
    redis.stop()


@pytest.mark.parametrize(
    ("address", "connects"),
    [
        ("localhost:{port}/0", False),
        ("127.0.0.1:{port}/0?ssl_ca_certs={certificate}", False),
        ("localhost:{port}/0?ssl_ca_certs={certificate}", True),
    ],
    ids=["unknown authority", "another name", "trusted"],
)
def test_every_client_connects_only_to_a_redis_whose_certificate_verifies(tls_redis, address, connects):
    port, certificate = tls_redis
    url = "rediss://" + address.format(port=port, certificate=certificate)

    done = subprocess.run(
        [sys.executable, "-c", CONNECT_EACH],
        env={**os.environ, "STOAT_REDIS_URL": url},
        capture_output=True,
        text=True,
    )

    outcomes = dict(line.split() for line in done.stdout.splitlines())
    assert outcomes == dict.fromkeys(("celery", "plain", "channels"), str(connects)), done.stderr
