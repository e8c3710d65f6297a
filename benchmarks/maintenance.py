"""python -m benchmarks.maintenance [MEMORIES]: redacts in a large team and rebuilds it, beside recalls."""

import logging
import secrets
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

from benchmarks.scratch_cluster import make_team, scratch_cluster  # isort: skip (it sets Django up)

import httpx2
import psutil
from django.conf import settings

from accounts.actions.tokens import create_token
from accounts.models import Team, TokenAccess
from benchmarks.dashboard.fill import fill
from stoat_server.administration.maintenance import access_job, request_rebuild
from streams import log
from streams.tenancy.principal import Principal
from tests.support.cluster import Cluster
from tests.support.waiting import wait_until

MAX_PREVIEW_CPU_SECONDS = 0.25
MAX_SLOWDOWN = 3
_Post = Callable[..., httpx2.Response]


def caller(cluster: Cluster, token: str, prefix: str = "/api/v1/call/") -> _Post:
    headers = {"Authorization": f"Bearer {token}"}
    client = httpx2.Client(base_url=cluster.urls[0] + prefix, headers=headers, timeout=120, trust_env=False)
    return lambda path, **body: client.post(path, json=body)


def seconds_to_recall(post: _Post) -> float:
    started = time.monotonic()
    post("recall", query="staging login", everywhere=True).raise_for_status()
    return time.monotonic() - started


def record(post: _Post, body: str) -> httpx2.Response:
    return post("record_memory", title="Staging login", body=body, kind="gotcha", scope="global")


def measure_redaction(cluster: Cluster, operator: Principal, agent: _Post, admin: _Post) -> bool:
    secret, web = f"zq{secrets.token_hex(6)}", psutil.Process(cluster.webs[0].pid)
    record(agent, f"It is {secret}").raise_for_status()
    admin("redactions/preview/")  # refused, but the route is then loaded
    cheap, preview = True, {}
    for name, text in (("text in every event", "example.com/shop"), ("a secret", secret)):
        started, cpu_before = time.monotonic(), sum(web.cpu_times()[:2])
        preview = admin("redactions/preview/", secret=text).raise_for_status().json()
        cpu = sum(web.cpu_times()[:2]) - cpu_before
        print(f"Preview of {name}: {time.monotonic() - started:.1f} s, {cpu:.2f} s of web CPU", flush=True)
        cheap = cheap and cpu <= MAX_PREVIEW_CPU_SECONDS
    order: dict[str, Any] = {"secret": secret, "reason": "Leak", "receipt": preview["receipt"], "wait": 0}
    job_id = admin("redactions/", **order).raise_for_status().json()["job"]["id"]
    wait_until(lambda: access_job(operator, job_id).finished_at, seconds=600)
    job = access_job(operator, job_id)
    assert job.finished_at
    print(f"Redaction: {job.state} in {(job.finished_at - job.created_at).total_seconds():.1f} s", flush=True)
    return cheap and not job.error


def measure_rebuild(operator: Principal, agent: _Post, other: _Post) -> bool:
    teams = {"this team": agent, "another team": other}
    before = {name: [seconds_to_recall(post) for _ in range(30)] for name, post in teams.items()}
    during: dict[str, list[float]] = {name: [] for name in teams}
    job, started, refused = request_rebuild(operator), time.monotonic(), 0
    while not job.finished_at:
        refused += record(agent, "Written meanwhile").status_code == 503
        for name, post in teams.items():
            during[name].append(seconds_to_recall(post))
        time.sleep(1)
        job = access_job(operator, job.id)
    print(f"Rebuild: {job.state} in {time.monotonic() - started:.0f} s; {refused} writes were told to retry")
    medians = {name: (statistics.median(before[name]), statistics.median(during[name])) for name in teams}
    for name, (usual, meanwhile) in medians.items():
        print(f"Median recall of {name}: {usual * 1000:.0f} ms before, {meanwhile * 1000:.0f} ms meanwhile")
    return not job.error and all(meanwhile <= MAX_SLOWDOWN * usual for usual, meanwhile in medians.values())


def measure(cluster: Cluster, team: Team) -> bool:
    operator, owner = Principal.server(team.pk), team.memberships.get(person__email="owner@example.com")
    agent = caller(cluster, create_token(operator, owner, "measuring")[1])
    admin_token = create_token(operator, owner, "redacting", TokenAccess.ADMIN)[1]
    admin = caller(cluster, admin_token, f"/api/admin/teams/{team.slug}/")
    other = caller(cluster, make_team("other", 1)[1][0])
    record(other, "Ask in the channel").raise_for_status()
    print(f"{log.head(team.pk):,} events", flush=True)
    return all([measure_redaction(cluster, operator, agent, admin), measure_rebuild(operator, agent, other)])


if __name__ == "__main__":
    settings.EMBEDDING_MODEL = "none"
    settings.SECRET_KEY = secrets.token_hex(32)
    logging.disable(logging.INFO)
    with scratch_cluster(webs=1, workers=1, STOAT_SECRET_KEY=settings.SECRET_KEY) as running:
        sys.exit(not measure(running, fill(int(sys.argv[1]) if sys.argv[1:] else 100_000)))
