import io
import json
import logging

import pytest
from prometheus_client.parser import text_string_to_metric_families

from memories import presentation
from stoat_server.hosting.monitoring.logs import JsonFormatter
from tests.support.sockets import events_socket
from tests.support.waiting import wait_until


@pytest.fixture
def log():
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(JsonFormatter(quote_errors=False))
    logging.getLogger().addHandler(handler)
    yield handler.stream
    logging.getLogger().removeHandler(handler)


def lines_of(log, response):
    lines = [json.loads(line) for line in log.getvalue().splitlines()]
    return [line for line in lines if line.get("request_id") == response.headers["X-Request-ID"]]


@pytest.fixture
def scrape(own_database, http, settings):
    settings.METRICS_TOKEN = "scraper"

    def value(name, **labels):
        text = http.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
        samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())

    return value


def test_a_request_is_logged_by_its_route_and_caller_and_not_by_what_it_sent(team, owner, log):
    slug = owner.record("Zanzibar rollout")

    response = owner.request("GET", f"/api/v1/memories/{slug}", params={"include_history": "true"})

    [line] = lines_of(log, response)
    assert (line["route"], line["status"], line["team_id"]) == ("/api/v1/memories/<slug>", 200, team.id)
    assert "zanzibar" not in log.getvalue().lower()
    assert owner.token not in log.getvalue()


@pytest.mark.parametrize("by_name", [False, True])
def test_a_crash_is_logged_by_its_place_and_not_by_its_text(owner, log, monkeypatch, by_name):
    slug = owner.record("Zanzibar rollout")
    monkeypatch.setattr(presentation, "detail", lambda *_, **__: int(slug))

    if by_name:
        response = owner.request("POST", "/api/v1/call/get_memory", json={"slug": slug})
    else:
        response = owner.request("GET", f"/api/v1/memories/{slug}")

    crash, request = lines_of(log, response)
    assert (crash["error"][-1], request["status"]) == ("ValueError", 500)
    assert any(__file__ in frame for frame in crash["error"])
    assert "zanzibar" not in log.getvalue().lower()


def test_a_proxys_request_id_is_kept_unless_it_could_hold_text(http):
    def id_for(offered):
        return http.get("/healthz", headers={"X-Request-ID": offered}).headers["X-Request-ID"]

    assert id_for("0af7651916cd43dd8448eb211c80319c") == "0af7651916cd43dd8448eb211c80319c"
    assert "secret" not in id_for("my secret words, long enough")


def test_metrics_are_closed_until_a_token_is_set_and_then_open_to_it_alone(http, owner, settings):
    assert http.get("/metrics", headers={"Authorization": "Bearer"}).status_code == 404
    settings.METRICS_TOKEN = "scraper"
    assert http.get("/metrics").status_code == owner.request("GET", "/metrics").status_code == 401


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/metrics"])
def test_a_monitor_may_call_a_process_by_any_name_and_without_tls(http, settings, path):
    settings.METRICS_TOKEN, settings.SECURE_SSL_REDIRECT = "scraper", True
    headers = {"Host": "web-2.internal:8000", "Authorization": "Bearer scraper"}

    assert http.get(path, headers=headers).status_code == 200
    assert http.get("/", headers=headers).status_code == 400


def test_metrics_count_requests_by_route(scrape, owner):
    labels = {"route": "/api/v1/call/recall", "status": "200"}
    before = scrape("stoat_request_seconds_count", **labels)

    owner.call("recall", query="anything")

    assert scrape("stoat_request_seconds_count", **labels) == before + 1


def test_metrics_show_the_backlog_until_a_worker_clears_it(scrape, team, owner):
    team.work()
    pending, queued = scrape("stoat_pending_embeddings"), scrape("stoat_queue_depth")

    owner.record()

    assert scrape("stoat_pending_embeddings") == pending + 1
    assert scrape("stoat_queue_depth") > queued
    assert scrape("stoat_embedding_lag_seconds") > 0
    team.work()
    assert scrape("stoat_pending_embeddings") == pending


def test_metrics_count_parked_subscribers(scrape, owner):
    wait_until(lambda: scrape("stoat_parked_subscribers") == 0)
    with events_socket(owner), events_socket(owner):
        wait_until(lambda: scrape("stoat_parked_subscribers") == 2)
