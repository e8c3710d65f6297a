"""A whole plan, from its file to its last node."""

import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.outside import look_again
from tests.support.plans import CONSOLE, CORE, RELEASE, WorkedPlan
from tests.support.runs import clone_of, running, scripted_worker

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
if node == "bump":
    (shared / "recalled").write_text(json.dumps([memory["title"] for memory in data["memories"]]))
    sh("echo 7 > core.txt && git commit -am Bump")
    call("record_memory", {"title": "Clear the cache", "body": "So.", "kind": "gotcha", "slug": "learned",
                           "scope": "global"})
    finish(commits=[sh("git rev-parse HEAD")])
"""


def test_a_release_train_runs_over_two_repositories(
    team, owner, teammate, make_checkout, github, nuget, tmp_path
):
    core = clone_of(make_checkout, owner, CORE, {"Makefile": MAKEFILE, "version.txt": "6"})
    console = clone_of(make_checkout, owner, CONSOLE, {"core.txt": "6"})
    assert core.stoat("plan", "push", "-", stdin=RELEASE).returncode == 0
    plan = WorkedPlan(team, teammate, text=RELEASE)
    github.issue("closed", "completed")
    github.pull()
    team.work()

    with running(core, "core-7", "--checkout", console.folder, *scripted_worker(tmp_path, WORKER)) as run:
        run.wait_to_say("merge: the worker is through")
        github.pull(44, "closed", merged=True)
        look_again(team)

        run.wait_to_say("core-7 waits for go")
        assert [event["data"]["state"] for event in plan.events("GateObserved")] == ["failed", "done"]
        plan.answer("go", "yes")

        run.wait_to_say("release: the worker is through")
        assert plan.call("await_node", "bump", timeout=0)["blockers"] == ["release"]
        with ThreadPoolExecutor() as pool:
            parked = pool.submit(plan.call, "await_node", "bump", timeout=50)
            look_again(team)
            assert not parked.done()
            nuget.publish("7.0.0")
            look_again(team)
        assert parked.result()["ready"]
        assert run.status() == 0

    assert (tmp_path / "started").read_text().split() == ["merge", "tests", "tests", "release", "bump"]
    nodes = json.loads(core.stoat("plan", "show", "core-7", "--json").stdout)["nodes"]
    assert {node["status"] for node in nodes} == {"done"}
    assert [node["id"] for node in nodes if node["origin"] == "asserted"] == ["go", "bump"]
    assert "Ship as 7.0? → yes" in json.loads((tmp_path / "recalled").read_text())
    journal = teammate.call("get_journal", session=nodes[-1]["by"]["session"])
    assert journal["commits"] == [console.git("rev-parse", "stoat/core-7/bump")]
    assert "learned" in [entry["memory"] for entry in journal["entries"]]
