"""`stoat run-plan` with each preset, in a clone that is not wired and that the agent has never trusted."""

import json
import re
import shlex

import pytest

from stoat_client.runner.presets import PRESETS
from tests.agents.rig.steps import Edit, Read, Say, Shell, Tool
from tests.support.clones import Clone
from tests.support.plans import WorkedPlan
from tests.support.teams import API

FILES = {"src/total.py": "def total():\n    return 1\n", "Makefile": "test:\n\tgrep 2 src/total.py\n"}
GATE = "stoat gate ship/tests -- make test"
# What docs/plans.md says to add for a gate.
FOR_THE_GATE = {
    "claude": ["--allowedTools", f"Bash({GATE})"],
    "codex": ["--config", "sandbox_workspace_write.network_access=true"],
    "copilot": ["--allow-tool=shell(stoat:*)"],
    "gemini": [f"--allowed-tools=run_shell_command({GATE})", "--model", "gemini-2.5-pro"],
}


def report_done(request):
    claim = re.search(r'"claim": "([\w-]+)"', request.text)[1]
    return Tool("report_node", {"plan": "ship", "node": "fix", "claim": claim, "note": "Two", "done": True})


@pytest.mark.parametrize("agent", PRESETS)
def test_a_worker_gets_tools_and_hooks_merges_commits_and_passes_its_gate(
    agent, make_desk, make_checkout, team, owner
):
    desk, client = make_desk(agent, make_checkout(owner, FILES)), make_checkout(owner, FILES)
    clone = Clone(client.folder, owner, desk.checkout.home)
    desk.folder = clone.folder
    if agent == "gemini":  # it alone takes no wiring by flag
        desk.run(["stoat", "setup", "--agent", "gemini"])
        clone.commit()
    clone.git("update-ref", "refs/remotes/origin/main", "HEAD")
    clone.record("src/total.py#total", title="The total is 1", slug="total")
    clone.branch("other")
    clone.commit({"other.txt": "other"})
    clone.switch("-")
    nodes = (f"id: fix, kind: task, repository: {API}", "id: tests, kind: gate, run: make test, needs: fix")
    plan = WorkedPlan(team, owner, *nodes)
    [first] = json.loads(clone.stoat("run-plan", "ship", "--dry-run", "--json").stdout)["nodes"]
    file = f"{first['worktree']}/src/total.py"
    revision = {"slug": "total", "expected_version": 1, "action": "revise", "title": "The total is 2"}
    options = ["--agent", agent, "--base", "HEAD", "--attempts", "1", "--", *FOR_THE_GATE[agent]]

    run = desk.run(
        ["stoat", "run-plan", "ship", *options],
        Shell("git merge --no-ff --no-edit other"),
        Read(file),
        Edit(file, "    return 1", "    return 2"),
        report_done,
        Shell("git commit -am Two"),
        Shell("git config worker.planted yes"),
        report_done,
        end_of_turn := Say(),
        Tool("settle_memories", {"items": [revision]}),
        Say(),
        Shell(GATE),
        Say(),
    )

    assert "report_node" in run.first.text
    assert "Recorded by earlier sessions" in run.first.text  # the briefing
    assert "not committed: src/total.py" in run.after(report_done)
    assert "total: version 1" in run.after(end_of_turn)
    assert [change["action"] for change in clone.get("total")["pending"]] == ["revise"]
    assert clone.git("show", "stoat/ship/fix:other.txt") == "other"
    assert "planted" not in clone.git("config", "--list")
    commit = clone.git("rev-parse", "stoat/ship/fix")
    assert plan.node("fix")["evidence"]["commits"] == [commit]
    assert (plan.node("tests")["status"], plan.node("tests")["evidence"]["commit"]) == ("done", commit)


# As in docs/plans.md.
HEADLESS = {
    "claude": "claude --mcp-config .mcp.json --settings .claude/settings.json "
    "--allowedTools 'mcp__stoat__*' -p",
    "codex": "codex exec --trust --dangerously-bypass-hook-trust",
}


@pytest.mark.parametrize("agent", HEADLESS)
def test_the_recipe_for_one_prompt_in_ci_brings_tools_and_hooks(agent, make_desk, make_checkout, owner):
    desk = make_desk(agent, make_checkout(owner, FILES))
    desk.folder = make_checkout(owner, FILES).folder
    desk.run(["stoat", "setup", "--agent", agent])
    owner.record("Totals are in cents", repository=API)
    lesson = {"title": "Builds need Python", "body": "Any 3.", "kind": "gotcha"}

    run = desk.run([*shlex.split(HEADLESS[agent]), "Look around"], Tool("record_memory", lesson), Say())

    assert "Totals are in cents" in run.first.text
    assert owner.get("builds-need-python")["repository"] == API
