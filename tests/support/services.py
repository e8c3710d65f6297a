"""A throwaway Postgres and Redis."""

import itertools
import os
import tempfile
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

from stoat_server.hosting.services.postgres import DATABASE, ROLE, SUPERUSER, Postgres
from stoat_server.hosting.services.programs import install_programs
from stoat_server.hosting.services.redis import Redis

CACHE = Path(os.environ.get("STOAT_CACHE_DIR") or Path(__file__).parents[2] / ".cache")
MIGRATED_TEMPLATE = "migrated_template"
_FIRST_TEAM_IDS = itertools.count(100_000, step=1000)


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

    def copy_database(self, source, name):
        with psycopg.connect(self.postgres.url_of("postgres", SUPERUSER), autocommit=True) as superuser:
            superuser.execute(f"CREATE DATABASE {name} TEMPLATE {source} OWNER {ROLE}")
        return self.postgres.url_of(name)

    def migrated_database(self):
        """A new database with tables and no team. Copying one is much quicker than migrating it."""
        url = self.copy_database(MIGRATED_TEMPLATE, f"stoat_{uuid.uuid4().hex}")
        with psycopg.connect(url) as connection:  # Redis is shared, and its keys hold team ids
            connection.execute("SELECT setval('streams_tenant_id_seq', %s)", [next(_FIRST_TEAM_IDS)])
        return url


@contextmanager
def scratch_services(durable=False, data=None):
    """With `data`, a folder of the caller's, what is stored outlives them."""
    programs = install_programs(CACHE)
    with ExitStack() as stack:
        data = data or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="stoat-services-")))
        services = ScratchServices(Postgres(programs, data, durable=durable), Redis(programs, data))
        for service in (services.postgres, services.redis):
            stack.callback(service.process.stop)
            service.start()
        yield services
