import json
import tomllib
from pathlib import Path

import pytest

from stoat_client.diagnosis import diagnose
from stoat_client.wiring import setup as wiring
from stoat_client.wiring.agents import AGENTS
from tests.support.checkouts import run_git
from tests.support.files import tree, write

# What `stoat setup` of commit 6259373 wrote in an empty repository, for all its agents.
RELEASED = json.loads(Path(__file__).with_name("released_wiring.json").read_text())


def meaning(root):
    return {
        name: json.loads(content) if name.endswith(".json") else content.replace(b"\r", b"")
        for name, content in tree(root).items()
        if content
    }


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_released_wiring_becomes_todays_and_then_leaves_no_trace(root, tmp_path, ending):
    write(root, {name: text.replace("\n", ending) for name, text in RELEASED.items()})
    wiring.wire(root, AGENTS)
    wiring.wire(tmp_path / "fresh", AGENTS)
    assert meaning(root) == meaning(tmp_path / "fresh")
    assert {outcome.action for outcome in wiring.wire(root, AGENTS)} == {"unchanged"}
    wiring.unwire(root, AGENTS)
    assert tree(root) == {}


def test_the_released_wiring_can_be_removed_without_an_upgrade(root):
    write(root, RELEASED)
    wiring.unwire(root, AGENTS)
    assert tree(root) == {}


def test_entries_that_someone_changed_are_kept_and_the_others_keep_their_places(root):
    theirs = {"hooks": [{"type": "command", "command": "./format.sh"}]}
    settings = json.loads(RELEASED[".claude/settings.json"])
    settings["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 99
    settings["hooks"]["PostToolUse"].append(theirs)
    changed = {
        ".mcp.json": RELEASED[".mcp.json"].replace('"mcp"', '"mcp", "--workdir", "api"'),
        ".codex/config.toml": RELEASED[".codex/config.toml"].replace("= 120", "= 600"),
    }
    write(root, RELEASED | changed | {".claude/settings.json": json.dumps(settings)})
    wiring.wire(root, AGENTS)

    assert [name for name, text in changed.items() if text not in (root / name).read_text()] == []
    hooks = json.loads((root / ".claude/settings.json").read_text())["hooks"]
    assert hooks["SessionStart"] == settings["hooks"]["SessionStart"]
    assert hooks["PostToolUse"][1] == theirs


def test_an_upgrade_overlooks_spacing_and_keeps_the_tables_that_codex_put_between_the_marks(root):
    config = RELEASED[".codex/config.toml"].replace("# stoat:end", "\n[tui]\ntheme = 'dark'\n# stoat:end")
    write(root, {".codex/config.toml": config.replace("30\n", "30 \r\n")})
    wiring.wire(root, ["codex"])
    settings = tomllib.loads((root / ".codex/config.toml").read_text())
    assert settings["tui"] == {"theme": "dark"}
    assert "STOAT_TEAM" in settings["mcp_servers"]["stoat"]["env_vars"]


def test_doctor_says_when_an_upgrade_is_due(root):
    def wiring_checks():
        return [check for check in diagnose(root) if check.name == "wiring"]

    run_git(root, "init", "--quiet")
    write(root, RELEASED)
    [codex] = [check for check in wiring_checks() if check.detail.startswith("Codex")]
    assert ".codex/config.toml is out of date" in codex.detail
    assert (codex.state, codex.fix) == ("failed", "Run `stoat setup --agent codex`.")
    wiring.wire(root, AGENTS)
    assert {check.state for check in wiring_checks()} == {"ok"}
