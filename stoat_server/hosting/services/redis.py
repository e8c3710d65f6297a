"""A private Redis on loopback. It saves nothing, because everything that matters is in Postgres."""

import secrets
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from stoat_server.hosting.services.process import LOOPBACK, Child, free_port


class Redis:
    def __init__(self, programs: Path, data: Path) -> None:
        port, password = free_port(), secrets.token_hex(24)
        self.url = f"redis://:{password}@{LOOPBACK}:{port}/0"
        self.process = Child(
            "Redis",
            [programs / "redis-server", "-"],
            # On stdin, so that the password is in no file and no process list.
            stdin=f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\n'.encode(),
            log=data / "redis.log",
            environment={"LC_ALL": "C"},
            folder=programs,
            unprivileged=True,
            is_ready=self._is_ready,
        )

    def start(self) -> None:
        self.process.start()

    def _is_ready(self) -> bool:
        try:
            with redis.Redis.from_url(self.url, retry=Retry(NoBackoff(), 0)) as client:
                return bool(client.ping())
        except redis.RedisError:
            return False
