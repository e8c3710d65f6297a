import json

import pytest

from stoat_client.plans import drawing
from tests.support.plans import CONSOLE, CORE, RELEASE, WorkedPlan, plan_text

REPORT = "<testsuite><testcase/><testcase/></testsuite>"


@pytest.fixture
def checkout(make_checkout, owner):
    return make_checkout(
        owner, {"src/app.txt": "one", "check.sh": 'echo "checked $*"'}, remote=f"https://{CORE}"
    )


def test_a_pushed_file_is_shown_again_and_a_fault_names_its_file_and_line(checkout):
    checkout.write(
        {
            "plan.yml": RELEASE.replace("\n", "\r\n").encode("utf-16"),
            "bad.yml": RELEASE.replace("[go]", "[og]"),
        }
    )

    assert "core-7 is at version 1" in checkout.stoat("plan", "push", "plan.yml").stdout
    assert checkout.stoat("plan", "show", "core-7", "--yaml").stdout == RELEASE
    assert "0 of 6 done" in checkout.stoat("plan", "show").stdout
    refused = checkout.stoat("plan", "push", "bad.yml")
    assert (refused.returncode, "bad.yml: line 8: 'release' needs 'og'" in refused.stderr) == (1, True)


def test_a_push_that_would_lose_progress_lists_it_and_needs_an_option(team, owner, checkout):
    plan = WorkedPlan(team, owner, "id: build, kind: task")
    plan.complete("build")
    checkout.write({"plan.yml": plan_text("id: compile, kind: task")})
    loss = "'build' is removed, and loses its status of done"

    refused = checkout.stoat("plan", "push", "plan.yml")

    assert (refused.returncode, plan.statuses()) == (1, {"build": "done"})
    assert loss in refused.stderr
    assert "--discard-progress" in refused.stderr
    assert loss in checkout.stoat("plan", "push", "plan.yml", "--discard-progress").stdout
    assert plan.statuses() == {"compile": "ready"}


def test_the_graph_is_drawn_in_lanes(team, owner):
    needs = {"a": "", "b": "a", "c": "a", "x": "", "d": "b, c"}
    plan = WorkedPlan(
        team, owner, *(f"id: {key}, kind: task, needs: [{need}]" for key, need in needs.items())
    )
    plan.complete("a")

    lines = list(drawing.graph(owner.call("get_plan", plan="ship")))

    assert [line[:17].rstrip() for line in lines[2:]] == [
        "*      a  done",
        "|         Its hol",
        "+-*    b  ready",
        "| |",
        "* |    c  ready",
        "| |",
        "| | *  x  ready",
        "| |",
        "*-+    d  blocked",
        "          Waits f",
    ]
    assert "(asserted by owner@" in lines[3]


def test_a_plans_words_stay_text_in_mermaid(team, owner):
    WorkedPlan(
        team, owner, {"id": "end", "kind": "task", "title": '"] --> x <b>%%'}, "id: b, kind: gate, needs: end"
    )

    lines = list(drawing.mermaid(owner.call("get_plan", plan="ship")))

    assert lines[1:4] == [
        '  n0["end<br>#34;#93; --#62; x #60;b#62;#37;#37;<br>task, ready"]:::ready',
        '  n1{{"b<br>gate, blocked"}}:::blocked',
        "  n0 --> n1",
    ]


def test_a_gate_does_not_run_on_a_commit_that_lacks_the_work_before_it(team, owner, checkout):
    plan = WorkedPlan(
        team, owner, "id: build, kind: task", "id: tests, kind: gate, run: 'true', needs: [build]"
    )
    checkout.git("switch", "--quiet", "--create", "feature")
    commit = checkout.commit({"src/app.txt": "two"})
    plan.call("report_node", "build", claim=plan.claim("build"), note="Over", commits=[commit], done=True)
    checkout.git("switch", "--quiet", "main")

    refused = checkout.stoat("gate", "ship/tests", "--", "true")

    assert ("HEAD lacks the work of 'build'" in refused.stderr, plan.statuses()["tests"]) == (True, "ready")
    checkout.stoat("gate", "ship/tests", "--without", "build", "--", "true")
    assert "The work of build was not found" in plan.node("tests")["reason"]
    checkout.commit({"src/app.txt": "two", "squashed-with.txt": "more"})
    assert checkout.stoat("gate", "ship/tests", "--", "true").returncode == 0
    assert "not found" not in plan.node("tests")["reason"]


def test_a_gate_runs_its_own_command_at_the_root_and_records_the_commit(team, owner, checkout):
    plan = WorkedPlan(team, owner, f"id: tests, kind: gate, repository: {CORE}, run: sh check.sh -- -x")
    other = checkout.stoat("gate", "ship/tests", "--", "touch", "ran")
    assert (other.returncode, (checkout.folder / "ran").exists()) == (1, False)
    assert "sh check.sh -- -x" in other.stderr

    done = checkout.stoat(
        "gate", "ship/tests", "--json", "--", "sh", "check.sh", "--", "-x", cwd=checkout.folder / "src"
    )

    assert (done.returncode, json.loads(done.stdout)["origin"], done.stderr) == (
        0,
        "observed",
        "checked -- -x\n",
    )
    assert plan.node("tests")["evidence"]["commit"] == checkout.git("rev-parse", "HEAD")


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"src/app.txt": "two"}, "git checkout src"),
        ({"src/new.txt": "untracked"}, "true"),
        ({}, "echo two > src/app.txt"),
        ({}, "git commit --allow-empty -m Moved"),
    ],
)
def test_a_tree_that_differs_from_its_commit_does_not_pass(team, owner, checkout, files, command):
    plan = WorkedPlan(team, owner, "id: tests, kind: gate")
    checkout.git("config", "status.showUntrackedFiles", "no")
    checkout.write(files)

    assert checkout.stoat("gate", "ship/tests", "--", command).returncode == 1
    assert (plan.node("tests")["evidence"]["exit_code"], plan.node("tests")["evidence"]["clean"]) == (
        0,
        False,
    )


def test_only_readable_reports_that_this_run_wrote_are_counted(team, owner, checkout):
    plan = WorkedPlan(team, owner, "id: tests, kind: gate")
    checkout.write({"out/old.xml": REPORT})

    def run(command):
        done = checkout.stoat("gate", "ship/tests", "--report", "out/*.xml", "--", command)
        return done.returncode, plan.node("tests")["evidence"]["tests"]["passed"]

    assert run("true") == (1, 0)
    assert run("cp out/old.xml out/a.xml && echo '<cut' > out/b.xml") == (1, 0)
    assert run("cp out/old.xml out/a.xml && cp out/old.xml out/b.xml") == (0, 4)


def test_the_journal_is_this_sessions_or_a_list(team, owner, checkout):
    WorkedPlan(team, owner.in_session("monday"), "id: a, kind: task").complete("a")

    assert "reported on ship/a\n  | Finished" in checkout.stoat("journal", STOAT_SESSION="monday").stdout
    assert checkout.stoat("journal").stdout.startswith("monday  owner@")


def test_the_journal_links_one_number_in_two_repositories_and_its_list_is_filtered(team, owner, checkout):
    nodes = (f"id: {key}, kind: task, repository: {name}" for key, name in (("a", CORE), ("b", CONSOLE)))
    plan = WorkedPlan(team, owner.in_session("monday"), *nodes)
    for key in "ab":
        plan.call("report_node", key, claim=plan.claim(key), note="Opened", pull_requests=[44])
    owner.in_session("tuesday").record("Later", repository=CORE)

    journal = checkout.stoat("journal", "monday").stdout

    assert f"https://{CORE}/pull/44" in journal
    assert f"https://{CONSOLE}/pull/44" in journal
    assert checkout.stoat("journal", "--repository", CONSOLE).stdout.startswith("monday  ")


def test_a_claims_memories_are_judged_in_the_callers_checkout(team, owner, checkout):
    WorkedPlan(team, owner, f"id: a, kind: task, title: Change the app's text, repository: {CORE}")
    checkout.call(
        "record_memory", title="The app's text is one", body="So.", kind="gotcha", anchors=["src/app.txt"]
    )
    checkout.write({"src/app.txt": "two"})

    assert [memory["trust"] for memory in checkout.call("claim_node", plan="ship", node="a")["memories"]] == [
        "stale"
    ]
