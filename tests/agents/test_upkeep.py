"""Real agents keep memories true with no person involved."""

import re

import pytest

from tests.agents.rig.programs import PROGRAMS
from tests.agents.rig.steps import Say, Shell, Tool
from tests.support.clones import RETRY

OLD, NEW = "It returns `gave up`, says ALBATROSS.", "It returns `failed`, says BADGER."
EDIT = "sed -i 's/gave up/failed/' src/app.py"
ASKED = "make one settle_memories call"


def revision(request):
    """As a model would make it, from what the stop hook said and nothing else."""
    [(slug, version)] = set(re.findall(r"- ([\w-]+): version (\d+)", request.new))
    item = {"slug": slug, "expected_version": int(version), "action": "revise", "body": NEW}
    return Tool("settle_memories", {"items": [item]})


@pytest.mark.parametrize("agent", PROGRAMS)
def test_an_agent_hears_of_a_correction_and_is_asked_once_to_settle_what_its_shell_edit_broke(
    agent, make_desk, mine, teammate
):
    slug = mine.record(RETRY, body=OLD)
    desk = make_desk(agent, mine)
    mine.push()

    def record_meanwhile(request):
        teammate.record("Deploys are frozen on Fridays", slug="frozen")
        return Tool("get_memory", {"slug": "frozen"})

    def archive_meanwhile(request):
        teammate.call("archive_memory", slug="frozen", reason="The freeze is over, says CORMORANT.")
        return Shell(EDIT)

    run = desk.ask("Reword it", record_meanwhile, archive_meanwhile, finish := Say(), revision, Say())

    asked = run.after(finish)
    assert [text for text in (ASKED, OLD, "-    return", "+    return") if text not in asked] == []
    assert "CORMORANT" in run.since(archive_meanwhile)
    assert len(run.requests) == len(run.steps)
    assert (mine.get(slug)["body"], mine.get(slug)["trust"]) == (NEW, "trusted")


def test_a_revision_made_at_the_end_of_a_turn_on_a_branch_reaches_everyone_with_the_merge(
    make_desk, mine, theirs, teammate
):
    slug = mine.record(RETRY, body=OLD)
    author = make_desk("claude", mine)
    mine.push()
    theirs.pull()
    colleague = make_desk("claude", theirs)
    theirs.push()
    mine.pull()

    def wordings(desk):
        """Those that the agent's briefing and its recall hold."""
        run = desk.ask("Hello", recall := Tool("recall", {"query": "when does retry give up"}), Say())
        assert len(run.requests) == 2  # and it was asked to settle nothing
        return [
            [text for text in (OLD, NEW) if text in heard] for heard in (run.first.text, run.after(recall))
        ]

    mine.branch("reword")
    run = author.ask("Reword it", Shell(f"{EDIT} && git commit -am Reword"), finish := Say(), revision, Say())
    mine.git("push", "--quiet", "origin", "reword")
    assert ASKED in run.after(finish)
    assert mine.get(slug)["body"] == NEW

    assert wordings(colleague) == [[OLD], [OLD]]
    assert (teammate.get(slug)["body"], theirs.get(slug)["trust"]) == (OLD, "trusted")

    theirs.git("pull", "--quiet", "--squash", "--ff", "origin", "reword")
    theirs.push()
    assert wordings(colleague) == [[NEW], [NEW]]
    mine.switch("main")
    mine.pull()
    for memory in (teammate.get(slug), mine.get(slug), theirs.get(slug)):
        assert (memory["body"], memory["trust"], memory.get("pending")) == (NEW, "trusted", None)
