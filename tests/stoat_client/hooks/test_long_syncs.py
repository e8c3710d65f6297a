import subprocess
import sys
import threading
from contextlib import contextmanager
from itertools import accumulate

import pytest

from stoat_client.anchors import background
from stoat_client.anchors import sync as syncing
from stoat_client.anchors.history import History
from stoat_client.connection import Server
from stoat_client.fingerprints import sources
from stoat_client.git import find_checkout
from tests.support.clones import APP, EDITED, RETRY, state
from tests.support.plans import plan_text
from tests.support.teams import API
from tests.support.waiting import wait_until

GREET = "src/app.py#greet"
KILLED_AFTER_THREE_FILES = """
import os
from stoat_client import cli
from stoat_client.anchors import reporter
from stoat_client.fingerprints import sources
read, parsed = sources.read_outline, []
sources.read_outline = lambda *given: os._exit(9) if len(parsed) == 3 else parsed.append(1) or read(*given)
reporter.SAVE_SECONDS = -1
cli.main()
"""


@pytest.fixture(autouse=True)
def words_only(settings):
    settings.EMBEDDING_MODEL = "none"


@pytest.fixture
def parsed(monkeypatch):
    paths, read = [], sources.read_outline
    monkeypatch.setattr(sources, "read_outline", lambda *given: paths.append(given[1]) or read(*given))
    return paths


@contextmanager
def long_sync(clone, monkeypatch):
    """One that is held up just before it reports. Yields the threads that report meanwhile."""
    reporters, is_held, may_end, call = set(), threading.Event(), threading.Event(), Server.call

    def held_call(server, operation, *arguments, **options):
        if operation == "report_checkout":
            reporters.add(threading.current_thread().name)
            is_held.set()
            may_end.wait(60)
        return call(server, operation, *arguments, **options)

    with clone.logged_in() as server, monkeypatch.context() as patch:
        patch.setattr(Server, "call", held_call)
        patch.setattr(background, "run_in_background", lambda *arguments, **options: None)
        thread = threading.Thread(
            target=syncing.sync, args=(server, find_checkout(clone.folder)), name="long"
        )
        thread.start()
        try:
            assert is_held.wait(60)
            yield reporters
        finally:
            may_end.set()
            thread.join()


def test_an_amend_or_a_switch_between_equal_trees_judges_nothing_again(mine, parsed):
    start = mine.push({"a.py": "def gone():\n    return 1\n", "b.py": "def moving():\n    return 2\n"})
    slug = mine.record(RETRY, "a.py#gone", "b.py#moving", "src/app.py#L11-L12")
    mine.commit(
        {"src/app.py": f"\n{EDITED}", "a.py": "", "b.py": "", "c.py": "def moving():\n    return 2\n"}
    )
    mine.sync()
    parsed.clear()

    mine.git("commit", "--quiet", "--amend", "--message", "Other words")
    mine.sync()
    mine.branch("twin")
    mine.git("reset", "--quiet", "--soft", start)
    mine.git("commit", "--quiet", "--message", "The same files")
    mine.sync()

    assert parsed == []
    states = [anchor["state"] for anchor in mine.get(slug)["anchors"]]
    assert states == ["changed", "missing", "moved", "moved"]


def test_equal_files_are_judged_again_if_the_anchored_code_is_no_longer_in_their_history(mine, theirs):
    mine.branch("feature")
    mine.push({"new.py": "def feature():\n    return 1\n"})
    slug = mine.record("new.py#feature")
    theirs.git("fetch", "--quiet")
    theirs.switch("feature")
    theirs.git("revert", "--no-edit", "HEAD")
    assert theirs.state(slug) == "missing"

    theirs.switch("main")

    assert theirs.state(slug) == "awaiting_merge"


def test_ancestors_are_told_from_other_commits_however_many_are_asked_about(mine):
    def commit(parent, number):
        return mine.git("commit-tree", "HEAD^{tree}", "-p", parent, "-m", str(number)).strip()

    line = list(accumulate(range(25), commit, initial=mine.git("rev-parse", "HEAD").strip()))

    with History(mine.folder) as history:
        found = [history.is_ancestor(one, line[23]) for one in line]

    assert found == [True] * 24 + [False] * 2


def test_four_agents_start_no_second_sync_and_each_is_told_what_is_stale(
    mine, theirs, owner, start_session, monkeypatch
):
    stale, fine = mine.record(RETRY), mine.record(GREET, title="Greetings are plain")
    owner.call("save_plan", yaml=plan_text(f"id: one, kind: task, title: Retry attempts, repository: {API}"))
    [plan] = owner.call("list_plans")["plans"]
    theirs.sync()
    mine.push({"src/app.py": EDITED})
    theirs.pull()

    with long_sync(theirs, monkeypatch) as reporters:
        sessions = [start_session(theirs, name) for name in "abcd"]
        for session in sessions:
            assert "STALE" in session.briefing
            assert "UNVERIFIED" not in session.briefing
        found = {memory["slug"]: memory for memory in sessions[0].tool("recall", path=".")["results"]}
        assert (found[stale]["trust"], found[stale]["doubt"], found[fine]["trust"]) == (
            "stale",
            "low",
            "trusted",
        )
        assert '+    return "failed"' in found[stale]["anchors"][0]["diff"]
        assert theirs.state(stale) == "changed"
        claimed = sessions[1].tool("claim_node", plan=plan["plan"], node="one")
        assert claimed["memories"][0]["trust"] == "stale"

        sessions[2].prompt()
        theirs.write({"src/app.py": EDITED.replace("Hello", "Hi")})
        assert fine in sessions[2].after_edit("src/app.py")
        asked = sessions[2].stop()
        assert (fine in asked, stale in asked) == (True, False)

    assert reporters == {"long"}


def test_a_pending_rewording_holds_during_a_long_sync_only_where_its_code_is(mine, monkeypatch):
    slug = mine.record(RETRY)
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    mine.tool("revise_memory", slug=slug, expected_version=1, title="Retry fails", anchors=[RETRY])

    for branch, title in (("main", "Retry gives up after three attempts"), ("feature", "Retry fails")):
        mine.switch(branch)
        with long_sync(mine, monkeypatch):
            memory = mine.get(slug)
        assert (memory["title"], memory["trust"]) == (title, "trusted")


def test_a_recall_judges_only_its_results_and_leaves_a_large_sync_to_the_background(
    mine, theirs, owner, monkeypatch, parsed
):
    mine.push({"other.py": APP})
    wanted, other = mine.record(RETRY), mine.record("other.py#retry", title="Something else")
    theirs.sync()
    mine.push({"src/app.py": EDITED, "other.py": EDITED})
    theirs.pull()
    monkeypatch.setattr("stoat_client.anchors.reporter.HURRIED_CHECKS", 1)
    parsed.clear()

    [memory] = theirs.tool("recall", path="src")["results"]

    assert (memory["slug"], state(memory), set(parsed)) == (wanted, "changed", {"src/app.py"})
    wait_until(lambda: owner.get(other).get("doubt"), "the sync in the background")


def test_findings_that_come_with_a_request_are_not_kept_and_stored_ones_are_not_used(mine, owner):
    slug, checkout = mine.record(RETRY), {"repository": API, "id": "0" * 32}
    [anchor] = owner.call("report_checkout", **checkout)["wanted"]
    owner.call("report_checkout", **checkout, findings={anchor["id"]: {"state": "valid"}})

    def state_with(**partial):
        return state(owner.get(slug, checkout={**checkout, "partial": partial}))

    assert state_with(final=True) == "not_reported"
    assert state_with(findings={anchor["id"]: {"state": "missing"}}) == "missing"
    assert state(owner.get(slug, checkout=checkout)) == "valid"


def test_a_killed_sync_blocks_nobody_and_its_work_is_kept(mine, parsed):
    names = [f"module{number}.py" for number in range(5)]
    mine.push(dict.fromkeys(names, APP))
    slug = mine.record(*(f"{name}#retry" for name in names))
    mine.write(dict.fromkeys(names, f"import os\n{APP}"))
    command = [sys.executable, "-c", KILLED_AFTER_THREE_FILES, "sync"]
    with mine.logged_in():
        assert subprocess.run(command, cwd=mine.folder).returncode == 9
    parsed.clear()

    assert mine.get(slug)["trust"] == "trusted"
    assert parsed == names[3:]
