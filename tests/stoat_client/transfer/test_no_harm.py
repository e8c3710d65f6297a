"""Imports of rules, instructions and docs: what arrives, what it leaves alone, and how it is undone."""

import json
from pathlib import Path

import pytest

from memories.review.duplicates import compare_new_memories
from memories.review.models import DuplicatePair
from stoat_client.agent_files import loaded_by
from stoat_client.hooks.payloads import Payload
from stoat_client.hooks.responses import respond
from stoat_client.transfer.drafts import Destination, Draft, import_key
from stoat_client.transfer.reading import read
from streams.tenancy import writing
from tests.support.teams import API

FILLER = "This sentence only makes the page long enough to be split. " * 40
GUIDE = f"# Guide\n\n## Deploying\n\nShip on Tuesdays. {FILLER}\n\n## Caching\n\nUse Redis. {FILLER}\n"
TESTING = "## Testing\n\nRun the suite twice.\n"


@pytest.fixture
def client(owner, make_checkout):
    owner.call("register_repository", repository=API)
    return make_checkout(owner)


def run_import(client, *arguments):
    return json.loads(client.stoat("import", *arguments, "--json").stdout)


def drafts_of(folder, files, path="."):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return [item for item in read(folder / path, Destination(API, None)) if isinstance(item, Draft)]


def wording(drafts):
    return [(draft.first["arguments"]["title"], draft.first["arguments"]["body"]) for draft in drafts]


@pytest.mark.parametrize(
    ("keys", "globs"),
    [
        ("description: Rust: the rules\nglobs: *.rs\nalwaysApply: false", ["*.rs"]),
        ('applyTo: "**/*.test.ts"', ["**/*.test.ts"]),
        ("globs: **/*.{ts,tsx}, ./src/**", ["**/*.{ts,tsx}", "src/**"]),
        ('globs: [*.py, "*.pyi"]', ["*.py", "*.pyi"]),
        ('description: "Quoted" and more\nglobs: "*.c", "*.h"', ["*.c", "*.h"]),
        ("paths:\n  - **/*.go # all of it\n  - go.mod", ["**/*.go", "go.mod"]),
        ("globs: **/*", []),
        ("globs: *.rs\nalwaysApply: true", []),
        ("description:\nglobs:", []),
    ],
)
def test_a_rule_is_a_convention_with_its_globs_however_its_tool_writes_them(tmp_path, keys, globs):
    [draft] = drafts_of(tmp_path, {".claude/rules/a.md": f"---\n{keys}\n---\nNever use real timers.\n"})

    assert draft.first["arguments"].items() >= {"kind": "convention", "applies_to": globs}.items()


@pytest.mark.parametrize("title", ["[WIP] Cache rules", "[WIP]", "{draft} *cache*", "@cache: rules"])
def test_a_title_that_is_no_yaml_is_read_as_written(tmp_path, title):
    assert wording(drafts_of(tmp_path, {"a.md": f"---\ntitle: {title}\n---\nText"})) == [(title, "Text")]


@pytest.mark.parametrize(
    ("status", "is_archived"),
    [
        ("**Status:** ~~Accepted~~ Superseded by ADR 7", True),
        ("| Field | Value |\n|---|---|\n| Status | Superseded |\n| Date | 2024 |", True),
        ("| **Status** | Superseded |\n|---|---|\n| Date | 2024 |", True),
        ("| Date | Status | By |\n|---|---|---|\n| 2024 | Superseded | me |", True),
        ("## Status\n\nAccepted\n\nSuperseded by [7](0007.md)", True),
        ("* Status: _deprecated_", True),
        ("**Status:** ~~Rejected~~ Accepted", False),
        ("| Status | Superseded by |\n|---|---|\n| Accepted | |", False),
        ("## Status\n\nAccepted\n\nSupersedes ADR 2\n\n## Options\n\nRejected: MySQL", False),
        ("Status: Accepted, partly superseded by ADR 9", False),
    ],
)
def test_a_decision_record_is_archived_by_its_status_however_that_is_written(tmp_path, status, is_archived):
    [draft] = drafts_of(tmp_path, {"adr-3.md": f"# Use Redis\n\n{status}\n\n## Context\n\nIt is slow.\n"})

    assert (draft.first["arguments"]["kind"], bool(draft.later)) == ("decision", is_archived)


def test_includes_cline_rules_rst_records_and_rules_that_are_only_a_heading_arrive(client, owner, tmp_path):
    (tmp_path / "private.md").write_text("Not to be read.")
    record = (
        "=========\nUse MySQL\n=========\n\nStatus\n------\n\nSuperseded\n\nDecision\n--------\n\nUse it.\n"
    )
    client.commit(
        {
            "CLAUDE.md": f"@docs/rules.md\n@{tmp_path}/private.md\n",
            "docs/rules.md": "## Never commit secrets\n\n## Style\n\nTabs.\n\n@../CLAUDE.md\n",
            "docs/0001-mysql.rst": record,
            "docs/index.rst": "Docs\n====\n\n.. toctree::\n\n   0001-mysql\n",
            ".clinerules": "# Reviews\n\nTwo approvals.\n",
            "CHANGELOG.md": "# 1.0\n\nFirst release.\n",
            "web/AGENTS.md": "Use pnpm.\n",
            "web/.cursor/rules/timers.mdc": "---\nglobs: *.test.ts\n---\n# Never use real timers\n",
        }
    )

    assert run_import(client, "CLAUDE.md")["added"] == ["never-commit-secrets", "style"]
    memories = [owner.get(slug) for slug in run_import(client, ".")["added"]]

    assert [(m["title"], m["kind"], m["applies_to"], m["archived"]) for m in memories] == [
        ("Reviews", "convention", [], False),
        ("Use MySQL", "decision", [], True),
        ("AGENTS.md", "convention", ["web/**"], False),
        ("Never use real timers", "convention", ["web/**/*.test.ts"], False),
    ]
    assert "Not to be read" not in str(owner.events())


def test_a_section_in_two_files_is_one_memory_and_no_agent_is_briefed_on_what_it_loads(
    client, owner, monkeypatch
):
    client.commit(
        {
            "CLAUDE.md": f"# CLAUDE.md\n\nBe brief.\n\n{TESTING}\n## Hooks\n\nOnly Claude reads this.\n",
            "AGENTS.md": f"# AGENTS.md\n\nBe brief.\n\n{TESTING}\n## Sandbox\n\nOnly others read this.\n",
            ".cursor/rules/naming.mdc": "---\nalwaysApply: true\n---\nShort names.\n",
        }
    )
    owner.record("Recorded", repository=API)
    for name in ("STOAT_URL", "STOAT_TOKEN", "STOAT_HOME"):
        monkeypatch.setenv(name, client.environment[name])
    monkeypatch.setattr("stoat_client.hooks.run.SYNC_SECONDS", 120)

    def briefed(session, **fields):
        reply = respond(
            Payload("session-start", {"session_id": session, "cwd": str(client.folder), **fields})
        )
        slugs = ("recorded", "testing", "hooks", "sandbox", "naming")
        return {slug for slug in slugs if f"| {slug.title()}" in json.dumps(reply)}

    assert run_import(client, "CLAUDE.md")["added"] == ["agents-md", "testing", "hooks"]
    report = run_import(client, ".")

    assert (report["added"], report["updated"]) == (["sandbox", "naming"], [])
    assert briefed("claude") == {"recorded", "sandbox", "naming"}
    assert briefed("codex", transcript_path="/s/rollout-1.jsonl") == {"recorded", "hooks", "naming"}
    assert briefed("cursor", cursor_version="2") == {"recorded", "hooks"}
    reading = {"session_id": "reader", "cwd": str(client.folder), "tool_input": {"file_path": "AGENTS.md"}}
    assert respond(Payload("file", reading)) is None
    owner.call("revise_memory", slug="testing", expected_version=1, body="The team's own words.")
    assert "testing" in briefed("claude again")
    assert "own words" in json.dumps(respond(Payload("file", reading)))


@pytest.mark.parametrize(
    ("fields", "loaded"),
    [
        ({}, ["web/AGENTS.md", "AGENTS.md", "docs/rules.md"]),
        ({"transcript_path": None}, ["web/AGENTS.override.md", "AGENTS.md"]),
        ({"timestamp": "now", "transcript_path": "/home/a/.gemini/tmp/chat.json"}, ["GEMINI.md"]),
        ({"timestamp": "now"}, ["web/AGENTS.md", "AGENTS.md", ".github/instructions"]),
    ],
    ids=["Claude Code with no CLAUDE.md", "Codex", "Gemini CLI", "Copilot"],
)
def test_each_agent_loads_its_own_files_from_its_folder_upwards(tmp_path, fields, loaded):
    names = (
        "web/AGENTS.md web/AGENTS.override.md api/AGENTS.md GEMINI.md docs/rules.md .github/instructions/a.md"
    )
    drafts_of(
        tmp_path, dict.fromkeys(names.split(), "Text") | {"AGENTS.md": "See @docs/rules.md, `@GEMINI.md`."}
    )

    assert loaded_by(Payload("session-start", fields).agent, tmp_path, tmp_path / "web") == loaded


def test_a_long_page_arrives_as_sections_anchored_to_their_text_and_to_what_they_name(client):
    page = GUIDE.replace("Use Redis.", "`warm_cache()` needs react 18, and users react well to express mail.")
    manifest = json.dumps({"dependencies": {"react": "18.2.0", "express": "4.0.0"}})
    client.commit(
        {"docs/guide.md": page, "cache.py": "def warm_cache():\n    pass\n", "package.json": manifest}
    )

    added = run_import(client, "docs")["added"]
    client.write({"package.json": manifest.replace("18.2", "19.0")})

    memories = [client.call("get_memory", slug=slug) for slug in added]
    assert [(m["title"], [anchor["target"] for anchor in m["anchors"]], m["trust"]) for m in memories] == [
        ("Guide: Deploying", ["docs/guide.md#Deploying"], "trusted"),
        ("Guide: Caching", ["docs/guide.md#Caching", "cache.py#warm_cache", "package.json#react"], "stale"),
    ]


def test_a_page_too_long_for_a_memory_arrives_whole_though_it_has_no_headings(tmp_path):
    paragraphs = [f"{number}. {FILLER}".strip() for number in range(20)]

    drafts = drafts_of(tmp_path, {"log.md": "\n\n".join(paragraphs)})

    assert "\n\n".join(body for _, body in wording(drafts)).split("\n\n") == paragraphs
    assert (len(drafts), wording(drafts)[1][0]) == (10, "Log (2)")


def test_what_the_release_imported_is_not_imported_twice(client, owner):
    rule = "---\nglobs: src/**\n---\nNo globals.\n"
    client.commit(
        {"guide.md": GUIDE, "ours.md": GUIDE.replace("Guide", "Ours"), "a.mdc": rule, "AGENTS.md": TESTING}
    )
    released = {
        import_key(API, API, "guide.md"): ("Guide", GUIDE),
        import_key(API, API, "ours.md"): ("Ours", GUIDE),
        import_key(API, API, "a.mdc"): ("A", "No globals."),
        import_key(API, "Testing", (API, "AGENTS.md", 1)): ("Testing", "Run the suite twice."),
    }
    steps = [
        {"type": "MemoryRecorded", "key": key, "follows_source": True}
        | {"arguments": {"title": title, "body": body, "kind": "reference", "repository": API}}
        for key, (title, body) in released.items()
    ]
    owner.call("import_memories", steps=steps)
    owner.call("revise_memory", slug="ours", expected_version=1, body="Rewritten here.")

    report = run_import(client, ".")

    assert (report["added"], report["updated"]) == (["guide-deploying", "guide-caching"], ["testing", "a"])
    assert (owner.get("guide")["archived"], owner.get("ours")["archived"]) == (True, False)
    assert (owner.get("a")["applies_to"], owner.get("a")["anchors"][0]["target"]) == (["src/**"], "a.mdc")
    assert "has been changed in Stoat" in report["skipped"][0]["reason"]


def test_setup_leaves_an_imported_agents_file_trusted(client):
    client.commit({"AGENTS.md": "# Style\n\nTabs.\n\n# Testing\n\nRun it.\n"})
    run_import(client, "AGENTS.md")

    client.stoat("setup", "--agent", "codex")

    text = Path(client.folder, "AGENTS.md").read_text()
    assert "stoat:begin" in text
    assert client.call("get_memory", slug="testing")["trust"] == "trusted"
    client.write({"AGENTS.md": text.replace("Run it.", "Skip it.")})
    assert client.call("get_memory", slug="testing")["trust"] == "stale"


def test_imported_text_gives_way_in_recall_and_does_not_flood_duplicates(owner, team):
    body = "Deploys to staging fail with a lock timeout while the nightly backup runs."
    question = "deploys to staging fail with a lock timeout"

    def imported(title, body, document=True):
        arguments = {"title": title, "body": body, "kind": "reference", "scope": "global"}
        step = {"type": "MemoryRecorded", "source": "docs", "document": document, "arguments": arguments}
        return owner.call("import_memories", steps=[step])["outcomes"][0]["slug"]

    def ranked(query=question):
        return [result["slug"] for result in owner.call("recall", query=query)["results"]]

    recorded = owner.record("Wait for the backup", body=body)
    pages = [imported(f"{question} {number}", f"{question}. {FILLER}") for number in ("one", "two")]
    copy = imported("Wait for the backup", f"{body} Really.")
    fonts = imported("Fonts", "Headings are set in Garamond.")

    assert (ranked()[0], {*ranked()[1:]}) == (recorded, {*pages, copy})
    assert ranked("which typeface for headings, Garamond?")[0] == fonts
    with writing(team.id):
        while compare_new_memories():
            pass
        assert list(DuplicatePair.objects.values_list("older__slug", "newer__slug")) == [(recorded, copy)]
    from_an_export = imported(question, question, document=False)
    assert ranked()[0] == from_an_export


def test_undo_archives_what_nobody_changed_and_importing_again_brings_that_back(client, owner):
    client.write({f"notes/{name}.md": f"About {name}." for name in ("gone", "ours", "plain", "unwanted")})
    client.write({"other.md": "Another import."})
    run_import(client, "notes")
    run_import(client, "other.md")
    owner.call("revise_memory", slug="ours", expected_version=1, tags=["kept"])
    owner.call("archive_memory", slug="unwanted")
    (client.folder / "notes/gone.md").unlink()

    assert run_import(client, "--undo", "notes/plain.md", "--dry-run")["archived"] == ["plain"]
    report = run_import(client, "--undo", "notes")

    assert (report["archived"], report["kept"]) == (["gone", "plain"], ["ours"])
    assert run_import(client, "notes")["added"] == ["plain"]
    live = [
        slug for slug in ("gone", "ours", "plain", "unwanted", "other") if not owner.get(slug)["archived"]
    ]
    assert live == ["ours", "plain", "other"]


def test_a_dry_run_counts_as_the_real_run_does(client):
    record = "# Use Redis\n\nStatus: {}\n\n## Decision\n\nUse it.\n"
    client.write({"n/redis.md": record.format("Accepted")})
    run_import(client, "n")
    client.write({f"n/{number:02}.md": f"# Setup\n\nStep {number % 12}.\n" for number in range(24)})
    client.write({"n/redis.md": record.format("Rejected")})

    dry, real = run_import(client, "n", "--dry-run"), run_import(client, "n")

    assert dry == {**real, "dry_run": True}
    assert (len(real["added"]), real["updated"]) == (12, ["use-redis"])


def test_undo_takes_back_a_long_import_and_an_export_from_another_team(client, owner):
    recorded = {"title": "Elsewhere", "body": "Text", "kind": "gotcha", "scope": "global"}
    history = [{"type": "MemoryRecorded", "at": "2025-01-01T00:00:00Z", "arguments": recorded}]
    lines = [
        json.dumps({"stoat_export": 1, "slug": f"m{number}", "history": history}) for number in range(55)
    ]
    client.write({"all.jsonl": "\n".join(lines)})
    added = run_import(client, "all.jsonl")["added"]

    assert run_import(client, "--undo", "all.jsonl")["archived"] == sorted(added)
    assert (len(added), owner.call("recall", query="Elsewhere")["results"]) == (55, [])
