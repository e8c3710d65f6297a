import json
import tomllib
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters, stdio_client

from stoat_client.diagnosis import diagnose
from stoat_client.wiring import setup as wiring
from stoat_client.wiring.agents import AGENTS
from tests.support.checkouts import BIN, run_git
from tests.support.files import tree, write

PRIVATE = "git@github.com:me/diary.git"


@pytest.fixture
def user(root):
    return Path.home()


def test_every_agent_is_wired_in_its_own_files_which_removal_restores(user):
    state = json.dumps({"mcpServers": {}, "history": "x" * 3_000_000}, indent=2)
    write(user, {".claude.json": state, ".codex/config.toml": 'model = "m"\n', "dotfiles/gemini.json": "{}"})
    (user / ".gemini").mkdir()
    (user / ".gemini/settings.json").symlink_to(user / "dotfiles/gemini.json")
    before = tree(user)

    assert {outcome.action for outcome in wiring.wire(None, AGENTS)} == {"created", "updated"}
    assert {outcome.action for outcome in wiring.wire(None, AGENTS)} == {"unchanged"}
    wired = {name: content.decode() for name, content in tree(user).items() if content}
    with_servers = [text for text in wired.values() if '"mcp"' in text]
    assert len(with_servers) == len(AGENTS) + 1  # and the link
    assert all('"--registered-only"' in text for text in with_servers)
    assert (user / ".claude/settings.json").stat().st_mode & 0o777 == 0o600
    assert "enabledMcpjsonServers" not in wired[".claude/settings.json"]
    assert {Path(name).name for name in wired if name.endswith(".md")} == {"SKILL.md"}

    wiring.unwire(None, AGENTS)
    assert {name: content for name, content in tree(user).items() if content or name in before} == before
    assert (user / ".gemini/settings.json").is_symlink()


def test_an_agents_moved_folder_is_used_and_what_codex_has_added_since_is_kept(user, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    wiring.wire(None, ["codex"])
    config = tmp_path / "codex/config.toml"
    config.write_text(config.read_text().replace("# stoat:end", "\n[tui]\ntheme = 'dark'\n# stoat:end"))
    wiring.unwire(None, AGENTS)
    assert tomllib.loads(config.read_text()) == {"tui": {"theme": "dark"}}
    assert tree(user) == {}


def test_doctor_accepts_and_checks_a_users_wiring(root, user):
    def wiring_checks():
        return [check[1:] for check in diagnose(root) if check.name == "wiring"]

    run_git(root, "init", "--quiet")
    wiring.wire(None, ["claude"])
    assert wiring_checks() == [("ok", "Claude Code, for this user", None)]
    (user / ".claude.json").unlink()
    [(state, detail, fix)] = wiring_checks()
    assert (state, fix) == ("failed", "Run `stoat setup --user --agent claude`.")
    assert ".claude.json is missing" in detail


def test_no_repository_is_touched_or_registered_unasked_and_a_doubled_hook_answers_once(
    user, make_checkout, owner, gateway
):
    checkout = make_checkout(owner)
    checkout.environment["STOAT_URL"] = gateway.url
    assert checkout.stoat("setup", "--user", "--agent", "codex").returncode == 0
    assert gateway.operations == []
    assert "is registered" in checkout.stoat("setup", "--user", "--register", "--agent", "codex").stdout
    assert checkout.git("status", "--porcelain", "--ignored") == ""

    checkout.call("record_memory", title="Use tabs", body="Always.", kind="convention")
    answers = [
        checkout.stoat("hook", "session-start", stdin=json.dumps({"session_id": session})).stdout
        for session in ("one", "one", "two")
    ]
    assert ["Use tabs" in answer for answer in answers] == [True, False, True]
    assert gateway.operations.count("briefing") == 2

    assert checkout.stoat("setup", "--user", "--remove", cwd=user).returncode == 0
    assert tree(user) == {}


def test_a_users_server_has_tools_only_for_registered_repositories(make_checkout, owner, gateway):
    owner.call("register_repository", repository="acme/api")
    work, private = make_checkout(owner), make_checkout(owner, remote=PRIVATE)

    def start(checkout):
        environment = checkout.environment | {"STOAT_URL": gateway.url}
        arguments = ["mcp", "--registered-only"]
        started = StdioServerParameters(
            command=str(BIN / "stoat"), args=arguments, env=environment, cwd=checkout.folder
        )
        return Client(stdio_client(started))

    async def use_both():
        async with start(private) as client:
            assert ((await client.list_tools()).tools, client.instructions) == ([], None)
            assert "Stoat is off" in (await client.read_resource("stoat://status")).contents[0].text
        assert gateway.operations == ["list_repositories"]
        async with start(work) as client:
            strayed = await client.call_tool("recall", {"query": "diary", "workdir": str(private.folder)})
            assert strayed.is_error
            assert "recall" not in gateway.operations
            assert not (await client.call_tool("recall", {"query": "tabs"})).is_error

    anyio.run(use_both)
