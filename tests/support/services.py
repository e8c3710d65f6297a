"""A throwaway Postgres and Redis."""

import os
import tempfile
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from stoat_server.hosting.services.postgres import DATABASE, SUPERUSER, Postgres
from stoat_server.hosting.services.programs import install_programs
from stoat_server.hosting.services.redis import Redis

CACHE = Path(os.environ.get("STOAT_CACHE_DIR") or Path(__file__).parents[2] / ".cache")


@dataclass
class ScratchServices:
    postgres: Postgres
    redis: Redis

    @property
    def database_url(self):
        return self.postgres.url

    @property
    def superuser_url(self):
        return self.postgres.url_of(DATABASE, SUPERUSER)

    @property
    def redis_url(self):
        return self.redis.url

    def new_database(self):
        return self.postgres.ensure_database(f"stoat_{uuid.uuid4().hex}")


@contextmanager
def scratch_services(durable=False):
    programs = install_programs(CACHE)
    with ExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="stoat-services-")))
        services = ScratchServices(Postgres(programs, data, durable=durable), Redis(programs, data))
        for service in (services.postgres, services.redis):
            stack.callback(service.process.stop)
            service.start()
        yield services
