"""What reaches the model in an ordinary session. Runs are slow, so each has many assertions."""

import json
from importlib.resources import files

import pytest
import yaml

from tests.agents.rig.programs import PROGRAMS
from tests.agents.rig.steps import Edit, Read, Say, Shell, Tool
from tests.support.checkouts import BIN
from tests.support.clones import Clone
from tests.support.teams import API
from tests.support.waiting import wait_until

TOOLS = json.loads(files("stoat_client").joinpath("tools.json").read_bytes())
TEXTS = files("stoat_client.wiring").joinpath("texts")
POLICY = max(TEXTS.joinpath("policy.md").read_text().splitlines(), key=len)
SKILL = yaml.safe_load(TEXTS.joinpath("skill.md").read_text().split("---")[1])["description"][-40:]
FILES = {
    **{f"src/{name}.py": "def run():\n    return 1\n" for name in ("read", "edited", "printed", "paged")},
    "Makefile": "restore:\n\t@sh tools/restore\nbuild:\n\t@sh tools/build\n",
    "tools/restore": "echo 'error NU1102: Unable to find package Acme.Core'; exit 1\n",
    "tools/build": "echo 'error CS0246: The type or namespace Ledger could not be found' >&2; exit 1\n",
}
PROMPT = "Why do invoice totals round half to even?"
# Each body has a word of its own, by which a test knows that it arrived.
MEMORIES = {
    "Invoices round half to even": "Invoice totals use banker's rounding, says ALBATROSS.",
    "Restore fails just after a publish": "On NU1102, restore with --no-http-cache, says BADGER.",
    "The build needs generated code": "On CS0246 for Ledger, run the generator first, says CORMORANT.",
    "Deploys are frozen on Fridays": "No deploy goes out on a Friday, says DORMOUSE.",
}
ANCHORED = {"read": "EGRET", "edited": "FERRET", "printed": "GANNET", "paged": "HERON"}


def has_the_tools(request):
    return all(tool["description"][:40] in request.text for tool in TOOLS)


@pytest.fixture
def checkout(make_checkout, team, owner, teammate):
    client = make_checkout(owner, FILES)
    checkout = Clone(client.folder, owner, client.home)
    for title, body in MEMORIES.items():
        teammate.record(title, body=body, repository=API)
    for name, word in ANCHORED.items():
        checkout.record(f"src/{name}.py#run", title=f"The {name} module is kept by {word}")
    # These fill the briefing, which would otherwise use up the memories above.
    for number in range(30):
        body = f"Convention {number} of the house style. " * 6
        teammate.record(f"House rule {number}", body=body, kind="convention", repository=API)
    team.work()
    return checkout


@pytest.mark.parametrize("agent", PROGRAMS)
def test_the_briefing_each_hooks_memory_and_the_tools_reach_the_model(agent, make_desk, checkout, teammate):
    desk = make_desk(agent, checkout)
    # As on a busy machine. By default, Claude Code and Codex would start without the tools.
    desk.write_script("stoat", f'[ "$1" = mcp ] && sleep 4\nexec {BIN}/stoat "$@"')
    lesson = {"title": "Totals are in cents", "body": "Never floats.", "kind": "gotcha"}

    run = desk.ask(
        PROMPT,
        read := Read("src/read.py"),
        edit := Edit("src/edited.py", "    return 1", "    return 2"),
        failure := Shell("make restore"),
        piped := Shell("make build 2>&1 | tail"),
        printed := Shell("cat src/printed.py"),
        paged := Shell("cd src && sed -n 1,2p paged.py"),
        recall := Tool("recall", {"query": "are deploys frozen on Fridays"}),
        Tool("record_memory", {**lesson, "anchors": ["src/read.py#run"]}),
        Shell("true"),
        Say(),
    )

    arrived = {
        "briefing": "House rule" in run.first.text,
        "tools": has_the_tools(run.first),
        "policy": POLICY in run.first.text,
        "skill": SKILL in run.first.text or "stoat/SKILL.md" in run.first.text,  # Codex gives the path
        "prompt": "ALBATROSS" in run.requests[-1].text,
        "read": "EGRET" in run.since(read),
        "edit": "FERRET" in run.since(edit),
        "failure": "BADGER" in run.since(failure),
        "piped failure": "CORMORANT" in run.since(piped),
        "cat": "GANNET" in run.since(printed),
        "sed": "HERON" in run.since(paged),
        "recall": "DORMOUSE" in run.after(recall),
    }
    assert " ".join(name for name, did in arrived.items() if not did) == ""
    assert teammate.get("totals-are-in-cents")["anchors"][0]["target"] == "src/read.py#run"

    resumed = desk.ask(
        "Are deploys frozen on Fridays, or is that over?", Read("src/read.py"), Say(), resume=True
    )
    assert "make restore" in resumed.first.text
    assert resumed.requests[-1].text.count("kept by EGRET") == run.requests[-1].text.count("kept by EGRET")


@pytest.mark.parametrize("agent", PROGRAMS)
def test_an_agent_starts_with_its_tools_while_the_server_hangs_and_is_briefed_once_it_answers(
    agent, make_desk, checkout, gateway
):
    checkout.environment["STOAT_URL"] = gateway.url
    desk = make_desk(agent, checkout, also_wired=PROGRAMS)
    gateway.flowing.clear()

    def let_it_answer(request):
        gateway.flowing.set()
        wait_until(lambda: list(checkout.home.glob("undelivered/*.json")), "the late briefing")
        return Shell("true")

    run = desk.ask("Go on", let_it_answer, Say())

    assert has_the_tools(run.first)
    assert run.requests[-1].text.count("Recorded by earlier sessions") == 1


def test_claude_code_uses_the_tools_over_http_as_the_manual_says(make_desk, checkout, owner):
    desk = make_desk("claude", checkout)
    header = f"Authorization: Bearer {owner.token}"
    desk.run(["claude", "mcp", "add", "--transport", "http", "stoat", f"{owner.url}/mcp", "--header", header])
    desk.write_script("stoat", "exit 127")

    run = desk.ask("Go on", recall := Tool("recall", {"query": "frozen deploys", "repository": API}), Say())

    assert "DORMOUSE" in run.after(recall)


def test_copilot_gets_one_briefing_though_it_runs_another_agents_hooks_too(make_desk, checkout):
    run = make_desk("copilot", checkout, also_wired=["claude"]).ask(
        PROMPT, read := Read("src/read.py"), Say()
    )

    assert run.first.text.count("Recorded by earlier sessions") == 1
    assert "House rule 29" in run.first.text
    assert run.after(read).count("kept by EGRET") == 1
    assert "ALBATROSS" in run.first.text


@pytest.mark.parametrize("agent", PROGRAMS)
def test_an_agent_starts_for_a_teammate_who_has_no_stoat(agent, make_desk, make_checkout, owner):
    desk = make_desk(agent, make_checkout(owner))
    desk.write_script("stoat", "exit 127")

    run = desk.ask("Go on", shell := Shell("expr 1234 + 4321"), Say())

    assert "5555" in run.after(shell)
