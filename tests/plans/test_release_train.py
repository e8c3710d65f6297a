"""A whole plan, from its file to its last node."""

import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.checkouts import run_git
from tests.support.gitlab import PROJECT, job
from tests.support.outside import look_again
from tests.support.plans import CORE, RELEASE, WorkedPlan
from tests.support.runs import clone_of, running, scripted_worker

TRAIN = f"""{RELEASE.partition("  - {id: bump")[0]}\
  - {{id: update, kind: pr, repository: {PROJECT}, needs: [release]}}
  - {{id: bump, kind: landed, repository: {PROJECT}, holds: core.txt contains 7.0.0, needs: [update]}}
  - {{id: green, kind: gate, repository: {PROJECT}, checks: main, needs: [bump]}}
"""
MAKEFILE = "test:\n\tgrep -q 7 version.txt\n"
WORKER = """
with (shared / "started").open("a") as started:
    print(node, file=started)
if node == "merge":
    call("report_node", {**held, "note": "Ready for review", "pull_requests": [44]})
if node == "tests":
    if data["notes"]:
        sh("echo 7 > version.txt && git commit -am Seven")
    sys.exit(subprocess.run(["stoat", "gate", "core-7/tests", "--", "make", "test"]).returncode)
if node == "update":
    (shared / "recalled").write_text(json.dumps([memory["title"] for memory in data["memories"]]))
    sh("echo 7.0.0 > core.txt && git commit -am Bump && git push origin HEAD:refs/heads/core-7")
    call("record_memory", {"title": "Clear the cache", "body": "So.", "kind": "gotcha", "slug": "learned",
                           "scope": "global"})
    call("report_node", {**held, "note": "Up", "commits": [sh("git rev-parse HEAD")],
                         "pull_requests": ["!12"]})
"""


def test_a_release_train_runs_over_github_and_gitlab(
    team, owner, teammate, make_checkout, github, gitlab, nuget, chat, tmp_path
):
    core = clone_of(make_checkout, owner, CORE, {"Makefile": MAKEFILE, "version.txt": "6"})
    console = clone_of(make_checkout, owner, PROJECT, {"core.txt": "6"})
    assert core.stoat("plan", "push", "-", stdin=TRAIN).returncode == 0
    plan = WorkedPlan(team, teammate, text=TRAIN)
    chat.add(team, "slack")
    github.issue("closed", "completed")
    github.pull()
    team.work()

    with running(core, "core-7", "--checkout", console.folder, *scripted_worker(tmp_path, WORKER)) as run:
        run.wait_to_say("merge: the worker is through")
        github.pull(44, "closed", merged=True)
        look_again(team)

        run.wait_to_say("core-7 waits for go")
        assert [event["data"]["state"] for event in plan.events("GateObserved")] == ["failed", "done"]
        chat.deliver(team)  # on a slow machine, an earlier step has already sent it
        [asked] = [post.text for post in chat.messages if "Ship as 7.0?" in post.text]
        assert "A decision is waiting" in asked
        plan.answer("go", "yes")

        run.wait_to_say("release: the worker is through")
        assert plan.call("await_node", "update", timeout=0)["blockers"] == ["release"]
        with ThreadPoolExecutor() as pool:
            parked = pool.submit(plan.call, "await_node", "update", timeout=50)
            look_again(team)
            assert not parked.done()
            nuget.publish("7.0.0")
            look_again(team)
        assert parked.result()["ready"]

        run.wait_to_say("update: the worker is through")
        gitlab.merge_request()
        look_again(team)
        assert plan.statuses()["bump"] == "blocked"
        bumped = console.git("rev-parse", "stoat/core-7/update")
        run_git(console.home / "remote.git", "update-ref", "refs/heads/main", bumped)
        gitlab.merge_request("merged", sha=bumped)
        gitlab.commit("main", bumped)
        gitlab.pipeline("success", job("test"), sha=bumped)
        look_again(team)
        assert plan.call("await_node", "green", timeout=50)["blockers"] == []
        look_again(team)
        assert run.status() == 0

    assert (tmp_path / "started").read_text().split() == ["merge", "tests", "tests", "release", "update"]
    nodes = json.loads(core.stoat("plan", "show", "core-7", "--json").stdout)["nodes"]
    assert {node["status"] for node in nodes} == {"done"}
    assert [node["id"] for node in nodes if node["origin"] == "asserted"] == ["go"]
    assert [node["evidence"]["commit"] for node in nodes[-2:]] == [bumped, bumped]
    chat.deliver(team)
    assert sum("is done" in post.text for post in chat.messages) == 1
    assert "Ship as 7.0? → yes" in json.loads((tmp_path / "recalled").read_text())
    journal = teammate.call("get_journal", session=plan.events("NodeReported")[-1]["actor"]["session"])
    assert journal["commits"] == [bumped]
    assert "learned" in [entry["memory"] for entry in journal["entries"]]
