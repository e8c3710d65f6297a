import json
import re
import tomllib
from pathlib import Path

import pytest
import yaml

from stoat_client.wiring import setup as wiring
from stoat_client.wiring.agents import AGENTS, POLICY_FILE
from tests.support.checkouts import BIN
from tests.support.files import tree, write
from tests.support.teams import API

EVERY_AGENT = [option for name in AGENTS for option in ("--agent", name)]
THEIR_HOOK = {"matcher": "Edit", "hooks": [{"type": "command", "command": "./format.sh"}]}
THEIRS = {
    ".mcp.json": '{"mcpServers": {"db": {"command": "db-mcp"}}}',
    ".claude/settings.json": json.dumps(
        {"permissions": {"allow": [], "deny": ["Bash(rm *)"]}, "hooks": {"PostToolUse": [THEIR_HOOK]}},
        indent=4,
    ),
    ".codex/config.toml": '# Ours\r\nmodel = "m"  # fixed\r\n\r\n[mcp_servers.db]\r\ncommand = "db-mcp"\r\n',
    ".cursor/hooks.json": '{ "version": 1, "hooks": {} }\n',
    ".vscode/mcp.json": '\ufeff{\n\t// Ours\n\t"servers": {\n\t\t"db": {"command": "db"}, // é\n\t},\n}\n',
    ".gemini/settings.json": '{\n  "theme": "dark" // not "light"\n}',
    "AGENTS.md": "# Café\n\nRun the tests.".encode("cp1252"),
    "GEMINI.md": "",
}


def reasons(outcomes):
    return [outcome.reason for outcome in outcomes if outcome.reason]


def test_setup_twice_keeps_someones_own_hooks_and_servers_and_adds_ours_once(make_checkout, owner):
    checkout = make_checkout(owner, THEIRS)
    assert checkout.stoat("setup", *EVERY_AGENT).returncode == 0
    once = tree(checkout.folder)
    assert "up to date" in checkout.stoat("setup", *EVERY_AGENT).stdout
    assert tree(checkout.folder) == once

    assert [known["name"] for known in owner.call("list_repositories")["repositories"]] == [API]
    assert list(json.loads(once[".mcp.json"])["mcpServers"]) == ["db", "stoat"]
    assert list(tomllib.loads(once[".codex/config.toml"].decode())["mcp_servers"]) == ["db", "stoat"]
    settings = json.loads(once[".claude/settings.json"])
    theirs, *ours = settings["hooks"]["PostToolUse"]
    assert theirs == THEIR_HOOK
    assert [group["hooks"][0]["command"] for group in ours] == ["stoat hook file", "stoat hook failure"]
    assert settings["permissions"] == {"allow": ["mcp__stoat__*"], "deny": ["Bash(rm *)"]}
    written = b"".join(filter(None, once.values())).decode(errors="replace")
    for personal in (owner.token, owner.url, str(checkout.folder), str(checkout.home), str(BIN)):
        assert personal not in written

    assert checkout.stoat("setup", "--remove").returncode == 0
    assert checkout.git("status", "--porcelain") == ""


def test_wiring_only_inserts_and_keeps_each_files_line_endings(root):
    write(root, THEIRS)
    before = tree(root)
    assert reasons(wiring.wire(root, AGENTS)) == []
    after = tree(root)
    for name in THEIRS:
        remaining = iter(after[name])
        assert all(byte in remaining for byte in before[name]), name
    assert after[".codex/config.toml"].count(b"\n") == after[".codex/config.toml"].count(b"\r\n")
    assert b'// \xc3\xa9\n\t\t"stoat": {\n\t\t\t"type"' in after[".vscode/mcp.json"]


@pytest.mark.parametrize("files", [{}, THEIRS, {".mcp.json": "{}", ".cursor/hooks.json": '{"version":1}'}])
def test_removal_restores_every_byte_and_leaves_no_folder_behind(root, files):
    write(root, files)
    before = tree(root)
    wiring.wire(root, AGENTS)
    wiring.unwire(root, AGENTS)
    assert tree(root) == before


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", ["# Ours", "# Ours\n", "# Ours\n\nText\n\n", "\ufeff# Ours\nText", "\n"])
def test_the_policy_block_comes_and_goes_without_a_trace_even_in_another_clone(text, ending):
    block, text = POLICY_FILE["AGENTS.md"], text.replace("\n", ending)
    added = block.added(text)
    assert block.added(added) == added != text
    assert block.removed(added) == text


def test_removal_keeps_what_was_added_since_even_inside_our_own_group(root):
    wiring.wire(root, ["claude"])
    path = root / ".claude/settings.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["SessionStart"][0]["hooks"].append({"type": "command", "command": "./hello.sh"})
    path.write_text(json.dumps({**settings, "model": "opus"}))
    (root / "AGENTS.md").write_text(f"# Ours\n\n{(root / 'AGENTS.md').read_text()}\n## Later\n")

    wiring.unwire(root, AGENTS)
    assert json.loads(path.read_text()) == {
        "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "./hello.sh"}]}]},
        "model": "opus",
    }
    assert (root / "AGENTS.md").read_text() == "# Ours\n\n## Later\n"


def test_removing_one_agent_keeps_what_another_reads(root):
    wiring.wire(root, ["cursor"])
    alone = tree(root)
    wiring.wire(root, ["codex", "claude"])
    wiring.unwire(root, ["codex", "claude"])
    assert tree(root) == alone


def test_copilot_and_vs_code_share_their_hooks_and_neither_looks_wired_for_the_other(root):
    wiring.wire(root, ["copilot"])
    alone = tree(root)
    assert wiring.wired_agents(root) == ["copilot"]
    wiring.wire(root, ["vscode"])
    wiring.unwire(root, ["vscode"])
    assert tree(root) == alone


def test_agents_are_set_to_have_the_tools_in_their_first_turn_but_to_start_without_them(root):
    write(root, {".codex/config.toml": '\ufeff[tui]\ntheme = "dark"\n'})
    wiring.wire(root, AGENTS)
    files = {name: content.decode("utf-8-sig") for name, content in tree(root).items() if content}
    codex = tomllib.loads(files[".codex/config.toml"])
    assert codex["mcp_optional_startup_grace_ms"] > 3000
    assert "required" not in codex["mcp_servers"]["stoat"]
    assert json.loads(files[".mcp.json"])["mcpServers"]["stoat"]["alwaysLoad"]
    assert json.loads(files[".gemini/settings.json"])["mcpServers"]["stoat"]["trust"]
    [on_failure] = json.loads(files[".cursor/hooks.json"])["hooks"]["postToolUseFailure"]
    assert on_failure["command"] == "stoat hook failure"


def test_a_users_own_wait_for_codexs_servers_is_kept(root):
    write(root, {".codex/config.toml": "mcp_optional_startup_grace_ms = 0\n"})
    wiring.wire(root, ["codex"])
    assert tomllib.loads((root / ".codex/config.toml").read_text())["mcp_optional_startup_grace_ms"] == 0


def test_a_users_own_stoat_server_hook_and_skill_are_neither_doubled_nor_removed(root):
    own = {
        ".mcp.json": '{"mcpServers": {"stoat": {"type": "http", "url": "https://stoat.example.com/mcp"}}}',
        ".codex/config.toml": '[mcp_servers.stoat]\nurl = "https://stoat.example.com/mcp"\n',
        ".codex/hooks.json": '{"hooks": {"SessionStart": [{"command": "uv run stoat hook session-start"}]}}',
        ".claude/skills/stoat/SKILL.md": "Ours.\n",
    }
    write(root, own)
    before = tree(root)
    wiring.wire(root, AGENTS)
    assert (root / ".codex/hooks.json").read_text().count("session-start") == 1
    assert [name for name in own if tree(root)[name] != before[name]] == [".codex/hooks.json"]
    wiring.unwire(root, AGENTS)
    assert tree(root) == before


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".mcp.json", '{\n"mcpServers": {', "line 2"),
        (".mcp.json", "[]", "JSON object"),
        (".mcp.json", '{"mcpServers": []}', '"mcpServers" that is not an object'),
        (".mcp.json", "{}".encode("utf-16"), "not UTF-8"),
        (".mcp.json", "[" * 100_000, "nesting"),
        (".claude/settings.json", '{"hooks": {"SessionStart": {}}}', '"SessionStart" that is not a list'),
        (".claude/settings.json", "{\n// mine\n}", "line 2, which has a comment"),
        (".gemini/settings.json", '{"theme": "dark",}', "trailing comma"),
        (".codex/config.toml", "model = ", "not valid TOML"),
        (".codex/config.toml", 'mcp_servers = {db = {command = "db"}}', "inline table"),
        ("AGENTS.md", "<!-- stoat:begin -->\nTheir text, and no end.\n", "stoat:end"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_that_does_not_parse_is_left_alone_with_the_cause(root, name, content, cause):
    write(root, {name: content})
    before = tree(root)[name]
    [reason] = reasons(wiring.wire(root, AGENTS))
    assert name in reason
    assert cause in reason
    wiring.unwire(root, AGENTS)
    assert tree(root)[name] == before


def test_links_out_of_the_repository_or_into_git_are_not_written_through(root, tmp_path):
    write(tmp_path, {"outside/notes.md": "Mine.\n", "repository/.git/config": ""})
    (root / "AGENTS.md").symlink_to(tmp_path / "outside/notes.md")
    (root / ".claude").symlink_to(tmp_path / "outside")
    (root / ".mcp.json").symlink_to(tmp_path / "outside/absent.json")
    (root / "GEMINI.md").symlink_to(".git/config")
    assert len(reasons(wiring.wire(root, ["claude", "gemini"]))) == 6
    assert tree(tmp_path / "outside") == {"notes.md": b"Mine.\n"}
    assert (root / ".git/config").read_text() == ""


def test_a_link_within_the_repository_stays_a_link_and_the_file_keeps_its_mode(root):
    write(root, {"CLAUDE.md": "# Ours\n"})
    (root / "CLAUDE.md").chmod(0o640)
    for name in ("AGENTS.md", "GEMINI.md"):
        (root / name).symlink_to("CLAUDE.md")
    wiring.wire(root, AGENTS)
    assert (root / "CLAUDE.md").read_text().count("stoat:begin") == 1
    wiring.unwire(root, ["gemini"])
    assert "stoat:begin" in (root / "CLAUDE.md").read_text()
    wiring.unwire(root, AGENTS)
    assert (root / "AGENTS.md").readlink() == Path("CLAUDE.md")
    assert ((root / "AGENTS.md").read_text(), (root / "CLAUDE.md").stat().st_mode & 0o777) == (
        "# Ours\n",
        0o640,
    )


def test_agents_are_found_by_their_programs_and_their_folders(root, tmp_path, monkeypatch):
    write(
        tmp_path, {"bin/gemini": "", "José Díaz/.codex/config.toml": "", "repository/.vscode/tasks.json": ""}
    )
    (tmp_path / "bin/gemini").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path / "José Díaz"))
    assert wiring.agents_in_use(root) == ["codex", "vscode", "gemini"]


def test_a_broken_file_fails_the_command_but_the_others_are_wired_from_any_subfolder(make_checkout, owner):
    checkout = make_checkout(owner, {".mcp.json": "{", "src/app.py": ""})
    done = checkout.stoat("setup", "--agent", "claude", cwd=checkout.folder / "src")
    assert done.returncode == 1
    assert ".mcp.json is not valid JSON" in done.stderr
    assert (checkout.folder / ".claude/settings.json").exists()


def test_a_read_token_can_set_up_only_a_repository_that_is_registered(make_checkout, team):
    checkout = make_checkout(team.agent(access="read"))
    assert "write access" in checkout.stoat("setup", "--agent", "claude").stderr
    team.owner.call("register_repository", repository="acme/api")
    assert checkout.stoat("setup", "--agent", "claude").returncode == 0


def test_the_skill_has_the_front_matter_that_agents_ask_for(root):
    wiring.wire(root, ["claude"])
    _, front, _ = (root / ".claude/skills/stoat/SKILL.md").read_text().split("---\n", 2)
    fields = yaml.safe_load(front)
    assert fields["name"] == "stoat"
    assert 0 < len(fields["description"]) <= 1024


def test_the_skills_plan_is_one_that_the_server_takes(root, owner):
    wiring.wire(root, ["codex"])
    [plan] = re.findall(r"```yaml\n(.*?)```", (root / ".agents/skills/stoat/SKILL.md").read_text(), re.DOTALL)
    assert owner.call("save_plan", yaml=plan)["plan"] == "core-7"
