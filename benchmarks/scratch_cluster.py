"""Stoat's processes over a scratch Postgres and Redis, with this process set up to use them too."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django

from tests.support.services import CACHE, scratch_services

os.environ.update(DJANGO_SETTINGS_MODULE="stoat_server.settings", STOAT_CACHE_DIR=str(CACHE))
django.setup()

from django.conf import settings  # noqa: E402

from accounts.actions.teams import create_team  # noqa: E402
from accounts.actions.tokens import create_token  # noqa: E402
from streams.tenancy.principal import Principal  # noqa: E402
from tests.support.cluster import Cluster  # noqa: E402
from tests.support.databases import using_database  # noqa: E402


@contextmanager
def scratch_cluster(webs: int, workers: int, data: Path | None = None, **variables: str) -> Iterator[Cluster]:
    with scratch_services(durable=True, data=data) as services, tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(Path(folder), services.database_url, services.redis_url, **variables)
        cluster.services = services
        cluster.run("migrate")
        settings.REDIS_URL = settings.CELERY_BROKER_URL = services.redis_url
        with using_database(services.database_url), cluster.start(webs, workers):
            yield cluster


def make_team(slug: str, agents: int) -> tuple[int, list[str]]:
    """Its id, and a token for each agent."""
    team = create_team(slug, f"owner@{slug}.example.com")
    operator, owner = Principal.server(team.pk), team.memberships.get()
    return team.pk, [create_token(operator, owner, f"agent-{number}")[1] for number in range(agents)]
