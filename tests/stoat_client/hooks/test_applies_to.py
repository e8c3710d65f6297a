"""A memory arrives only where it applies."""

import re

import pytest

from stoat_client.hooks.payloads import Payload, context_of
from stoat_client.hooks.responses import respond
from tests.support.teams import API

FILES = {"packages/web/a.test.ts": "", "packages/web/a.ts": "", "packages/api/app.py": ""}


@pytest.fixture
def hook(make_checkout, owner, gateway, monkeypatch):
    """The slugs that a hook offers."""
    owner.call("register_repository", repository=API)
    client = make_checkout(owner, FILES)
    client.environment["STOAT_URL"] = gateway.url
    for name in ("STOAT_URL", "STOAT_TOKEN", "STOAT_HOME"):
        monkeypatch.setenv(name, client.environment[name])
    monkeypatch.setattr("stoat_client.hooks.run.SYNC_SECONDS", 120)

    def run(name, folder=".", file=None):
        fields = {"tool_name": "Read", "tool_input": {"file_path": str(client.folder / file)}} if file else {}
        reply = respond(Payload(name, {"cwd": str(client.folder / folder), **fields}))
        return re.findall(r"^- ([\w-]+)", context_of(reply), re.MULTILINE) if reply else []

    return run


def test_the_file_hook_offers_a_rule_for_a_matching_file_and_asks_nothing_for_others(hook, teammate, gateway):
    slug = teammate.record("No real timers", repository=API, applies_to="**/*.test.{ts,tsx}, docs")
    hook("session-start")
    gateway.requests.clear()

    assert hook("file", file="packages/web/a.ts") == []
    assert gateway.requests == []
    assert hook("file", file="packages/web/a.test.ts") == [slug]
    assert teammate.get(slug)["trust"] == "unanchored"

    teammate.call("revise_memory", slug=slug, expected_version=1, applies_to=["packages/api"])
    assert hook("file", file="packages/web/a.test.ts") == []
    assert hook("file", file="packages/api/app.py") == [slug]
    teammate.call("restore_memory", slug=slug, version=1)
    assert teammate.get(slug)["applies_to"] == ["**/*.test.{ts,tsx}", "docs"]


def test_two_packages_of_a_monorepo_get_different_briefings(hook, teammate):
    teammate.record("Web rule", repository=API, applies_to=["packages/web"])
    teammate.record("Api rule", repository=API, applies_to=["packages/api/**/*.py"])
    teammate.record("General rule", repository=API)

    assert hook("session-start", "packages/web") == ["web-rule", "general-rule"]
    assert hook("session-start", "packages/api") == ["api-rule", "general-rule"]
    assert hook("session-start") == ["general-rule", "api-rule", "web-rule"]


def test_a_team_wide_memory_about_an_absent_ecosystem_stays_out_of_the_briefing(hook, teammate):
    teammate.record("NuGet caches a missing version")
    teammate.record("Pin the toolchain", tags=["rust"])
    teammate.record("Target .NET 9")
    kept = [
        teammate.record("Use npm ci"),
        teammate.record("Trust the mirror at example.net, then go on"),
        teammate.record("Maven needs the proxy", body="So does pip."),
        teammate.record("Sign every release", body="With Gradle, for example."),
        teammate.record("We left Maven behind", repository=API),
    ]

    assert sorted(hook("session-start")) == sorted(kept)
    assert teammate.call("recall", query="NuGet caches", repository=API)["results"]


def test_many_memories_of_absent_ecosystems_do_not_crowd_out_an_older_one(hook, teammate):
    kept = teammate.record("Use npm ci")
    for number in range(125):
        teammate.record(f"NuGet feed {number} is slow")

    assert list(hook("session-start")) == [kept]


def test_the_briefing_says_what_a_rule_is_for_and_what_is_personal(
    make_checkout, owner, monkeypatch, tmp_path
):
    owner.call("register_repository", repository=API)
    client = make_checkout(owner, FILES)
    for name in ("STOAT_URL", "STOAT_TOKEN", "STOAT_HOME"):
        monkeypatch.setenv(name, client.environment[name])
    client.stoat("record", "No real timers", "--applies-to", "*.test.ts", "--applies-to", "e2e")
    client.stoat("record", "My Postgres is on 5544", "--scope", "personal", cwd=tmp_path)

    text = context_of(respond(Payload("session-start", {"cwd": str(client.folder)})))

    assert "| No real timers\n  | (only for *.test.ts, e2e)" in text
    assert "personal to this user\n  | My Postgres" in text
    client.stoat("revise", "no-real-timers", "--applies-to", "")
    assert owner.get("no-real-timers")["applies_to"] == []


def test_patterns_survive_the_editor_and_an_export(team, owner, outsider, sign_in):
    patterns = ["*.{ts,tsx}", "!legacy"]
    slug = owner.record("Rule")
    form = {
        "title": "Rule",
        "body": "Rule",
        "kind": "gotcha",
        "version": 1,
        "applies_to": ", ".join(patterns),
    }
    sign_in().post(f"/t/{team.slug}/memories/{slug}/edit/", form)

    first, later = owner.call("export_memories")["memories"][0]["history"]
    for step in (first, later):
        outsider.call("import_memories", steps=[step | {"arguments": step["arguments"] | {"slug": slug}}])

    assert outsider.get(slug)["applies_to"] == patterns


def test_bad_patterns_are_refused_by_name(teammate):
    fields = {"title": "Rule", "body": "Rule", "kind": "convention", "scope": "global"}

    assert teammate.refusal("record_memory", **fields, applies_to=["../x"])["field"] == "applies_to.0"
    assert teammate.refusal("record_memory", **fields, applies_to=["x"] * 21)["field"] == "applies_to"
