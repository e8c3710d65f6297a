"""The Compose file's own commands, SQL and Caddyfile, run without Docker on separately started services."""

import json
import secrets
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx2
import psycopg
import pytest
from websockets.sync.client import connect

from stoat_server.hosting.services.process import LOOPBACK, Child, free_port
from stoat_server.hosting.services.programs import install_programs
from stoat_server.hosting.up.address import is_listening
from tests.support.checkouts import BIN, Client
from tests.support.cluster import COMMANDS, Cluster
from tests.support.services import CACHE, scratch_services
from tests.support.sockets import next_event
from tests.support.teams import Agent
from tests.support.waiting import wait_until

DOCKER = Path(__file__).parents[2] / "docker"
SECRETS = {
    name: secrets.token_hex(32)
    for name in ("POSTGRES_PASSWORD", "STOAT_DATABASE_PASSWORD", "STOAT_REDIS_PASSWORD", "STOAT_SECRET_KEY")
}
RATE_LIMIT = 300
# Keeps Caddy on loopback, and its certificate authority out of this machine's trust store.
CADDY_OPTIONS = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"


@pytest.fixture(scope="module")
def tools():
    return install_programs(CACHE, "deployment-tools", ["caddy 2.*", "docker-compose"])


def compose_config(tools, variables):
    command = ["--env-file=/dev/null", "--profile=tls", "config", "--format=json"]
    return subprocess.run(
        [tools / "docker-compose", *command], cwd=DOCKER, env=variables, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def compose(tools):
    done = compose_config(tools, SECRETS)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def create_database(services):
    with psycopg.connect(services.postgres.url_of("postgres", "postgres"), autocommit=True) as superuser:
        superuser.execute("DROP DATABASE stoat")
        superuser.execute("DROP ROLE stoat")
        port = superuser.info.port
    psql = [
        install_programs(CACHE) / "psql",
        "--set=ON_ERROR_STOP=1",
        "--file",
        DOCKER / "create-database.sql",
    ]
    subprocess.run([*psql, services.postgres.url_of("postgres", "postgres")], env=SECRETS, check=True)
    return f"postgresql://stoat:{SECRETS['STOAT_DATABASE_PASSWORD']}@{LOOPBACK}:{port}/stoat"


def start_proxy(stack, tools, cluster, port):
    authority = cluster.folder / "caddy/pki/authorities/local/root.crt"
    proxy = Child(
        "Caddy",
        [tools / "caddy", "run", "--adapter=caddyfile", "--config=-"],
        log=cluster.folder / "caddy.log",
        stdin=(CADDY_OPTIONS + (DOCKER / "Caddyfile").read_text()).encode(),
        environment={
            "XDG_DATA_HOME": str(cluster.folder),
            "XDG_CONFIG_HOME": str(cluster.folder),
            "STOAT_PUBLIC_URL": cluster.public_url,
            "STOAT_UPSTREAMS": " ".join(["to", *cluster.urls]),
        },
        is_ready=lambda: is_listening(LOOPBACK, port) and "certificate obtained" in proxy.log.read_text(),
    )
    stack.callback(proxy.stop)
    proxy.start()
    return authority


@pytest.fixture(scope="module")
def cluster(tools, compose, tmp_path_factory):
    port = free_port()
    with ExitStack() as stack:
        services = stack.enter_context(scratch_services())
        cluster = Cluster(
            tmp_path_factory.mktemp("cluster"),
            create_database(services),
            services.redis_url,
            STOAT_SECRET_KEY=SECRETS["STOAT_SECRET_KEY"],
            STOAT_PUBLIC_URL=f"https://localhost:{port}",
            STOAT_METRICS_TOKEN="scraper",
            STOAT_RATE_LIMIT=str(RATE_LIMIT),
        )
        cluster.public_url = cluster.environment["STOAT_PUBLIC_URL"]
        cluster.run(*compose["migrate"]["command"])
        # A later --host and --port take the place of the file's.
        stack.enter_context(cluster.start(2, 2, {name: compose[name]["command"] for name in COMMANDS}))
        cluster.run("createteam", "acme", "--owner", "owner@example.com")
        cluster.token = cluster.run("createtoken", "acme", "agent")
        cluster.authority = start_proxy(stack, tools, cluster, port)
        cluster.tls = ssl.create_default_context(cafile=cluster.authority)
        cluster.first, cluster.second, cluster.remote = (
            Agent(
                stack.enter_context(
                    httpx2.Client(base_url=url, verify=cluster.tls, timeout=120, trust_env=False)
                ),
                "agent",
                "owner@example.com",
                cluster.token,
                None,
            )
            for url in (*cluster.urls, cluster.public_url)
        )
        yield cluster


def parked(agent):
    scraped = agent.http.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
    return "\nstoat_parked_subscribers 1.0" in scraped


@pytest.mark.parametrize("missing", SECRETS)
def test_no_password_has_a_default(tools, missing):
    done = compose_config(tools, {name: value for name, value in SECRETS.items() if name != missing})

    assert done.returncode != 0
    assert missing in done.stderr


def test_only_the_proxy_is_open_to_the_network(compose):
    published = {name: service["ports"] for name, service in compose.items() if "ports" in service}

    assert set(published) == {"web", "proxy"}
    assert [port["host_ip"] for port in published["web"]] == [LOOPBACK]


def test_an_agent_parked_on_one_web_process_is_woken_by_a_write_on_the_other(cluster):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(cluster.first.call, "await_memories", timeout=50)
        wait_until(lambda: parked(cluster.first))
        cluster.second.record("Written on the other process")

        assert [event["type"] for event in waiting.result()["events"]] == ["MemoryRecorded"]


def test_the_workers_embed_what_either_web_process_stored(cluster):
    slug = cluster.first.record("The nightly deployment fails when the disk is full")
    wait_until(
        lambda: (status := cluster.second.call("status"))["semantic"] and not status["pending_embeddings"]
    )

    found = cluster.second.call("recall", query="release breaks, no storage space left", min_relevance=0)

    assert found["results"][0]["slug"] == slug


def test_long_waits_and_websockets_pass_through_the_tls_proxy(cluster):
    address = cluster.public_url.replace("https", "wss") + "/ws/events"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(cluster.remote.call, "await_memories", timeout=50)
        wait_until(lambda: parked(cluster.first) or parked(cluster.second))
        with connect(
            address, ssl=cluster.tls, additional_headers=cluster.remote.headers, proxy=None
        ) as socket:
            cluster.remote.record("Through the proxy")

            assert next_event(socket)["data"]["title"] == "Through the proxy"
        assert len(waiting.result()["events"]) == 1


def test_a_teammate_logs_in_through_the_proxy(cluster, tmp_path):
    done = Client(tmp_path, None, tmp_path).stoat(
        "login", cluster.public_url, stdin=cluster.token, SSL_CERT_FILE=str(cluster.authority)
    )

    assert "Logged in to the team acme" in done.stdout, done.stderr


def test_pages_are_served_over_https_only(cluster):
    page = cluster.remote.http.get("/", follow_redirects=True)

    assert page.status_code == 200
    assert "max-age" in page.headers["Strict-Transport-Security"]
    assert "Secure" in page.headers["Set-Cookie"]
    assert cluster.first.http.get("/").headers["Location"].startswith("https://")


def test_djangos_deployment_check_is_clean(cluster):
    assert "no issues" in cluster.run("check", "--deploy", "--fail-level=WARNING")


@pytest.mark.parametrize("service", ["web", "worker", "scheduler"])
def test_a_health_check_passes(cluster, compose, service):
    form, *command = compose[service]["healthcheck"]["test"]
    command = [part.replace(":8000", f":{cluster.ports[0]}").replace("$$", "$") for part in command]
    environment = cluster.environment | {"PATH": f"{BIN}:/usr/bin:/bin"}

    wait_until(lambda: subprocess.run(command, shell=form == "CMD-SHELL", env=environment).returncode == 0)


def test_the_rate_limit_holds_across_processes(cluster):
    headers = {"Authorization": f"Bearer {cluster.run('createtoken', 'acme', 'flood')}"}
    agents = [cluster.first, cluster.second] * (RATE_LIMIT // 2 + 1)

    answers = [agent.request("GET", "/api/v1/repositories", headers=headers) for agent in agents]

    assert [answer.status_code for answer in answers] == [200] * RATE_LIMIT + [429] * 2
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 60
    assert cluster.first.call("status")["team"] == "acme"


def test_every_line_of_every_log_is_json_and_holds_no_token_or_text(cluster):
    cluster.remote.call("recall", query="a private question")
    cluster.remote.request("GET", f"/api/v1/memories/{cluster.remote.record('A private title')}")

    logs = cluster.logs()

    assert {json.loads(line)["level"] for line in logs.splitlines()} <= {"info", "warning"}
    assert "private" not in logs
    assert cluster.token not in logs
