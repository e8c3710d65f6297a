"""GET /metrics, for Prometheus. Latency and subscribers are this process's; the rest is the server's."""

from collections.abc import Callable, Iterator

from django.conf import settings
from django.db import DatabaseError
from django.db.models import Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from memories.search.embedder import is_configured
from memories.search.embedding import pending_embeddings
from memories.search.models import IndexedMemory
from streams.log.wakeups import parked_count
from streams.models import Tenant
from streams.redis import try_redis
from streams.tasks import worker_is_running
from streams.tenancy import in_team
from streams.tenancy.principal import Principal

REQUEST_SECONDS = Histogram(
    "stoat_request_seconds",
    "Time from a request's arrival to its answer.",
    ["method", "route", "status"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
)
_QUEUE = f"{settings.CELERY_BROKER_TRANSPORT_OPTIONS['global_keyprefix']}celery"

_View = Callable[[HttpRequest], HttpResponse]


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"stoat_{name}", meaning, value)


class _Gauges(Collector):
    def collect(self) -> Iterator[Metric]:
        yield _gauge("parked_subscribers", "Sockets and long polls waiting in this process.", parked_count())
        yield _gauge("worker_up", "Whether a worker swept in the last half minute.", worker_is_running())
        depth = try_redis(lambda redis: redis.llen(_QUEUE))
        yield _gauge("redis_up", "Whether Redis answers.", depth is not None)
        if isinstance(depth, int):
            yield _gauge("queue_depth", "Messages waiting for a worker.", depth)
        try:
            Tenant.objects.exists()
            backlogs = list(_backlogs())
        except DatabaseError:
            backlogs = []
        yield _gauge("database_up", "Whether Postgres answers.", bool(backlogs))
        yield from backlogs


def _backlogs() -> Iterator[Metric]:
    now = oldest = timezone.now()
    pending = 0
    for team_id in Tenant.objects.values_list("id", flat=True) if is_configured() else ():
        with in_team(team_id):
            pending += pending_embeddings(Principal.server(team_id))
            never_embedded = IndexedMemory.objects.filter(model=0)
            oldest = min(oldest, never_embedded.aggregate(at=Min("changed_at", default=now))["at"])
    yield _gauge("pending_embeddings", "Memories that have no vector yet.", pending)
    yield _gauge(
        "embedding_lag_seconds", "The longest wait for a first vector.", (now - oldest).total_seconds()
    )


def answer_scrapes(get_response: _View) -> _View:
    """Middleware: Prometheus calls each process by its own address, so it skips the Host and https checks."""
    return lambda request: metrics(request) if request.path == "/metrics" else get_response(request)


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return HttpResponse(status=404)
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(REGISTRY) + generate_latest(_Gauges()), CONTENT_TYPE_LATEST)
