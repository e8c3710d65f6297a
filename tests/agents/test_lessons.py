"""Real agents are asked to record what a turn taught them."""

import re

import pytest

from tests.agents.rig.steps import Edit, Read, Say, Shell, Tool
from tests.support.clones import RETRY

ERROR = "error QX4410: the ledger rejects this status"
RULE = "we always keep money in integer cents"
ASKED = "may have taught something"


def gotcha(request):
    """As a model would write it, from what the stop hook said and nothing else."""
    anchors = re.findall(r"Suggested anchors, from your edits: ([\w/.#]+)", request.new)[-1:]
    wording = {"title": "The ledger rejects `gave up`", "body": f"Return `failed`, or you get {ERROR}."}
    return Tool("record_memory", {**wording, "kind": "gotcha", "slug": "ledger", "anchors": anchors})


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_an_agent_is_asked_once_about_a_rule_and_a_hard_won_fix_and_records_one(agent, make_desk, mine):
    mine.record(title="Deploys are frozen on Fridays")
    desk = make_desk(agent, mine)
    mine.push()
    desk.write_script("check", f"grep -q failed src/app.py || {{ echo '{ERROR}'; exit 1; }}")

    run = desk.ask(
        f"Get the check to pass, and remember that {RULE}",
        Shell("check"),
        Shell("touch .cache-cleared"),
        Shell("check"),
        Read("src/app.py"),
        Edit("src/app.py", '    return "gave up"', '    return "failed"'),
        Shell("check"),
        finish := Say(),
        gotcha,
        Say(),
    )

    assert [text for text in (ASKED, ERROR, RULE, RETRY) if text not in run.after(finish)] == []
    assert len(run.requests) == len(run.steps)
    memory = mine.get("ledger")
    assert ([anchor["target"] for anchor in memory["anchors"]], memory["trust"]) == ([RETRY], "trusted")
