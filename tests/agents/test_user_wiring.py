"""`stoat setup --user` with real agents: alone, in a private project, and beside a repository's wiring."""

import json
from importlib.resources import files

import pytest

from tests.agents.rig.desk import Desk
from tests.agents.rig.programs import PROGRAMS
from tests.agents.rig.steps import Say, Tool
from tests.support.teams import API

# How the first tool describes itself.
TOOL = json.loads(files("stoat_client").joinpath("tools.json").read_bytes())[0]["description"][:40]


@pytest.mark.parametrize("agent", PROGRAMS)
def test_a_users_wiring_serves_registered_repositories_once_and_no_others(
    agent, make_checkout, owner, gateway, tmp_path
):
    owner.record("Deploys are frozen on Fridays", body="So says DORMOUSE.", repository=API)
    for number in range(30):  # more than one briefing holds
        owner.record(f"House rule {number}", body=f"Rule {number}. " * 30, kind="convention", repository=API)
    work, private = make_checkout(owner), make_checkout(owner, {"diary": ""}, "git@github.com:me/diary.git")
    work.environment |= {"STOAT_URL": gateway.url, "HOME": str(tmp_path)}
    desk = Desk(PROGRAMS[agent](), work, tmp_path)

    def enter(checkout):
        """Preparing trusts the folder and the hooks, but replaces the agent's own settings."""
        desk.folder = checkout.folder
        desk.program.prepare(desk)
        assert work.stoat("setup", "--user", "--agent", agent).returncode == 0
        gateway.requests.clear()

    try:
        work.stoat("setup", "--user", "--agent", agent)
        enter(private)
        run = desk.ask("Why do the entries of my diary load so slowly?", Say())
        assert "MCP issues" not in run.output

        enter(work)
        run = desk.ask("Hello", recall := Tool("recall", {"query": "deploys frozen on Fridays"}), Say())
        assert "House rule" in run.first.text
        assert TOOL in run.first.text
        assert "DORMOUSE" in run.after(recall)
        assert work.git("status", "--porcelain", "--ignored") == ""

        enter(private)  # again, since an agent may have cached the tools
        run = desk.ask("Why do the entries of my diary load so slowly?", Say())
        assert "House rule" not in run.first.text
        assert TOOL not in run.first.text
        assert set(gateway.operations) == {"list_repositories"}

        work.stoat("setup", "--agent", agent)
        enter(work)
        assert "House rule" in desk.ask("Hello", Say()).first.text
        assert gateway.operations.count("briefing") == 1
    finally:
        desk.model.shutdown()
        desk.model.server_close()
