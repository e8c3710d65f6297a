import gzip
import json

import pytest

from plans.observers import requests
from plans.observers.catalog import REGISTRIES
from tests.support.outside import look_again
from tests.support.plans import WorkedPlan

SIMPLE_JSON = {"Content-Type": "application/vnd.pypi.simple.v1+json"}


def release(team, registry, package, version):
    node = {"id": "release", "kind": "publish", "registry": registry, "package": package, "version": version}
    plan = WorkedPlan(team, team.owner, node, "id: later, kind: task, needs: [release]")
    team.work()
    return plan


@pytest.fixture
def index(make_service, settings):
    service = make_service()
    settings.REGISTRY_URLS = {"nuget": "", "pypi": service.url, "npm": f"{service.url}/npm/"}
    return service


@pytest.mark.parametrize(
    ("registry", "one", "other", "same"),
    [
        ("nuget", "1.0", "1.0.0", True),
        ("nuget", "1.01.0.0-RC+x", "1.1.0-rc", True),
        ("nuget", "1.0.0.1", "1.0.0", False),
        ("nuget", "7.10", "7.1", False),
        ("pypi", "1.0", "1.0.0", True),
        ("pypi", "1.0-RC.1", "1.0rc1", True),
        ("pypi", "1.0.post1", "1.0", False),
        ("npm", "v1.2.3+build", "1.2.3", True),
        ("npm", "1.2.3-RC", "1.2.3-rc", False),
    ],
)
def test_versions_compare_by_each_registrys_rules(registry, one, other, same):
    normalize = REGISTRIES[registry].normalize_version

    assert (normalize(one) == normalize(other)) == same


@pytest.mark.parametrize("registry", ["nuget", "pypi", "npm"])
def test_without_an_address_a_release_is_unknown_and_names_the_setting(team, registry):
    node = release(team, registry, "core", "7.0.0").node("release")

    assert node["status"] == "unknown"
    assert f"STOAT_{registry.upper()}_URL" in node["reason"]


def test_an_address_that_is_set_late_is_used_at_the_next_usual_look(team, index, settings, pass_time):
    index.serve("/npm/core", {"versions": {"7.0.0": {}}})
    addresses, settings.REGISTRY_URLS = settings.REGISTRY_URLS, {"npm": ""}
    plan = release(team, "npm", "core", "7.0.0")
    look_again(team)

    settings.REGISTRY_URLS = addresses
    pass_time(seconds=settings.POLL_SECONDS + 1)
    team.work()

    assert plan.statuses()["release"] == "done"


def test_a_nuget_release_is_ready_then_done_then_failed_when_unlisted(team, nuget):
    plan = release(team, "nuget", "Acme.Core", "7.0-RC")
    seen = [plan.statuses()["release"]]
    for versions, listed in ((["6.0.0"], True), (["6.0.0", "7.0.0-RC+b1"], True), (["7.0.0-RC"], False)):
        nuget.publish(*versions, listed=listed)
        look_again(team)
        seen.append(plan.statuses()["release"])

    assert seen == ["ready", "ready", "done", "failed"]
    assert len(plan.events("NodeObserved")) == 3


def test_a_nuget_release_waits_for_its_registration_which_may_be_paged_and_compressed(team, nuget):
    nuget.serve("/flat/acme.core/index.json", {"versions": ["7.0.0"]})
    plan = release(team, "nuget", "Acme.Core", "7.0.0")
    assert "indexing" in plan.node("release")["reason"]

    nuget.serve(
        "/registration/acme.core/index.json", {"items": [{"@id": f"{nuget.url}/{page}"} for page in "ab"]}
    )
    for page, version in (("/a", "7.0.0"), ("/b", "8.0.0")):
        content = json.dumps({"items": [{"catalogEntry": {"version": version}}]}).encode()
        nuget.serve(page, gzip.compress(content), headers={"Content-Encoding": "gzip"})
    look_again(team)

    assert plan.statuses()["release"] == "done"


def test_a_wrong_nuget_address_is_not_taken_for_an_absent_package(team, nuget):
    nuget.answers.clear()

    assert "STOAT_NUGET_URL" in release(team, "nuget", "Acme.Core", "7.0.0").node("release")["reason"]


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"acme_core-7.0-py3-none-any.whl": False, "acme_core-7.0.tar.gz": "broken"}, "done"),
        ({"Acme-Core-7.0.0.tar.gz": False, "odd.egg": False}, "done"),
        ({"acme_core-7.0.tar.gz": True}, "failed"),
        ({"acme_core-7.0.tar.gz": "broken", "acme_core-6.0.tar.gz": False}, "failed"),
        ({"acme_core-7.0rc1.tar.gz": False}, "ready"),
    ],
)
@pytest.mark.parametrize("form", ["json", "html"])
def test_pypi_serves_a_release_that_has_a_file_that_is_not_yanked(team, index, files, status, form):
    if form == "json":
        listed = [{"filename": name, "yanked": yanked} for name, yanked in files.items()]
        index.serve("/simple/acme-core/", {"files": listed}, headers=SIMPLE_JSON)
    else:
        links = [
            f'<a href="../{name}#sha256=0" {"data-yanked" * bool(yanked)}>x</a>'
            for name, yanked in files.items()
        ]
        index.serve("/simple/acme-core/", "".join(links).encode(), headers={"Content-Type": "text/html"})

    assert release(team, "pypi", "Acme._Core", "7.0.0").statuses()["release"] == status


@pytest.mark.parametrize(
    ("document", "status"),
    [
        ({"versions": {"7.0.0": {}}, "dist-tags": {"latest": "6.0.0"}}, "done"),
        ({"versions": {"7.0.0": {"deprecated": ""}}}, "done"),
        ({"versions": {"7.0.0": {"deprecated": "Use 7.0.1"}}}, "failed"),
        ({"versions": {"7.0.0-beta": {}}}, "ready"),
        ({"time": {"unpublished": {}}}, "ready"),
    ],
)
def test_npm_serves_a_version_that_is_not_deprecated(team, index, document, status):
    index.serve("/npm/@acme%2fcore", document)

    assert release(team, "npm", "@acme/core", "7.0.0").statuses()["release"] == status


def test_only_the_registrys_own_word_withdraws_a_release(team, index):
    index.serve("/npm/core", {"versions": {"7.0.0": {}}})
    plan = release(team, "npm", "core", "7.0.0")
    seen = []
    for status in (404, 401, 500, 200, 200):
        index.serve("/npm/core", {"versions": {}}, status)
        look_again(team)
        seen.append(plan.statuses()["release"])

    assert seen == ["done", "done", "done", "failed", "failed"]


def test_a_private_feeds_password_is_sent_to_it_and_shown_to_nobody(team, index, settings):
    settings.REGISTRY_URLS = {"npm": index.url.replace("://", "://reader:hunter2@")}
    index.serve("/core", {"versions": {"7.0.0": {}}})

    plan = release(team, "npm", "core", "7.0.0")

    assert index.requests[0].headers["Authorization"] == "Basic cmVhZGVyOmh1bnRlcjI="
    assert "hunter2" not in json.dumps([plan.node("release"), plan.agent.events()])


def test_an_oversized_answer_is_given_up_on(team, index, monkeypatch):
    monkeypatch.setattr(requests, "MAX_BYTES", 2**20)
    index.serve("/npm/core", gzip.compress(b" " * 2**21), headers={"Content-Encoding": "gzip"})

    assert "over 1 MB" in release(team, "npm", "core", "7.0.0").node("release")["reason"]


def test_a_release_made_out_of_turn_is_done_but_opens_nothing_after_it(team, owner, nuget):
    nuget.publish("7.0.0")
    plan = WorkedPlan(
        team,
        owner,
        "id: go, kind: decision, question: Ship",
        "id: release, kind: publish, registry: nuget, package: Acme.Core, version: 7.0.0, needs: [go]",
        "id: bump, kind: task, needs: [release]",
    )
    team.work()

    assert plan.statuses() == {"go": "waiting", "release": "done", "bump": "blocked"}
    assert plan.node("bump")["blockers"] == ["go"]


def test_a_plan_that_is_done_is_no_longer_watched(team, nuget):
    nuget.publish("7.0.0")
    release(team, "nuget", "Acme.Core", "7.0.0").complete("later")
    nuget.requests.clear()

    look_again(team)

    assert nuget.requests == []
