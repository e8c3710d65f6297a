import json
import os
import signal
from pathlib import Path

import psutil
import pytest

from stoat_client.runner.presets import PRESETS, worker_command
from tests.support.plans import CONSOLE, CORE, WorkedPlan
from tests.support.runs import clone_of, running, scripted_worker
from tests.support.waiting import wait_until, wait_until_gone

TASK = f"kind: task, repository: {CORE}"
LINGER = """
child = subprocess.Popen(["sleep", "600"])
Path("draft.txt").write_text("unsaved")
(shared / "pid.new").write_text(str(child.pid))
(shared / "pid.new").rename(shared / "pid")
child.wait()
"""


@pytest.fixture
def clone(make_checkout, owner):
    return clone_of(make_checkout, owner, CORE, {"app.txt": "one"})


def worktrees(clone):
    return {path.parent.name: path.parent for path in clone.home.glob("worktrees/*/ship/*/.git")}


def test_a_dry_run_says_what_would_start_and_changes_nothing(team, owner, clone):
    plan = WorkedPlan(
        team,
        owner,
        f"id: a, {TASK}",
        f"id: b, kind: task, repository: {CONSOLE}",
        "id: c, kind: task, needs: a",
    )

    preview = json.loads(clone.stoat("run-plan", "ship", "--dry-run", "--json", "--agent", "claude").stdout)

    assert [(node["id"], bool(node["worktree"])) for node in preview["nodes"]] == [("a", True), ("b", False)]
    assert (plan.events("NodeClaimed"), worktrees(clone)) == ([], {})
    assert "is not on PATH" in clone.stoat("run-plan", "ship", "--", "no-such-worker").stderr
    only_gates = clone.stoat("run-plan", "ship", "--dry-run", "--json", "--kind", "gate")
    assert json.loads(only_gates.stdout)["nodes"] == []
    assert "--kind must be one of: task," in clone.stoat("run-plan", "ship", "--kind", "decision").stderr


@pytest.mark.parametrize("agent", PRESETS)
def test_a_preset_keeps_permission_checks_on(agent):
    command = worker_command(agent, ["--model", "m"], "id")

    for word in ("dangerous", "bypass", "yolo", "allow-all", "stoat gate", "git *", "network_access"):
        assert word not in " ".join(command)
    assert (command[0], command[-2:]) == (agent, ["--model", "m"])


def test_a_task_is_done_only_with_its_work_committed_or_with_no_changes_declared(
    team, owner, clone, tmp_path
):
    plan = WorkedPlan(team, owner, f"id: a, {TASK}", "id: b, kind: task, needs: a")
    script = """
def refusal(**more):
    try:
        finish(**more)
    except Exception as error:
        print(error, file=(shared / node).open("a"), flush=True)

sh("git commit --allow-empty -m Nothing")
refusal()
if node == "a":
    sh("echo two > app.txt && touch new.txt")
    refusal(no_changes=True)
    sh("git add . && git commit -m Work")
finish(no_changes=node == "b")
"""
    with running(clone, "ship", *scripted_worker(tmp_path, script)) as run:
        assert run.status() == 0

    nothing, dirty = (tmp_path / "a").read_text().splitlines()
    assert "Nothing is committed" in nothing
    assert "not committed: app.txt, new.txt" in dirty
    assert (tmp_path / "b").read_text().splitlines() == [nothing]  # the work of `a` is not its own
    assert plan.node("a")["evidence"]["commits"] == [clone.git("rev-parse", "stoat/ship/a")]
    assert plan.node("b")["evidence"] == {"note": "Finished", "no_changes": True}


def test_a_worker_outlives_its_report_and_what_it_then_leaves_uncommitted_stops_the_run(
    team, owner, clone, tmp_path
):
    plan = WorkedPlan(team, owner, f"id: a, {TASK}", "id: b, kind: task, needs: a")
    script = """
finish(no_changes=True)
time.sleep(2)  # past the next renewal, which is refused
sh("echo late > app.txt")
"""
    with running(
        clone, "ship", "--parallel", "2", "--lease", "0.1", *scripted_worker(tmp_path, script)
    ) as run:
        assert run.status() == 1

    assert "These files are not committed: app.txt" in run.output
    assert "b: needs work that is not committed" in run.output
    assert (len(plan.events("NodeClaimed")), list(worktrees(clone))) == (1, ["a"])


def test_workers_run_side_by_side_up_to_the_limit_and_get_the_plan_as_data(team, owner, clone, tmp_path):
    title = f"$(touch {tmp_path}/x); `touch x` {{prompt}} '\""
    plan = WorkedPlan(team, owner, *({"id": key, "kind": "task", "title": title} for key in "abc"))
    script = """
(shared / node).write_text(json.dumps([data["work"]["title"], os.getcwd(), "Recall first" in prompt]))
wait_for("b" if node == "a" else "a")
finish(no_changes=True)
"""
    with running(clone, "ship", "--parallel", "2", *scripted_worker(tmp_path, script)) as run:
        assert run.status() == 0

    seen = [json.loads((tmp_path / key).read_text()) for key in "abc"]
    assert {(told, recalls) for told, _, recalls in seen} == {(title, True)}
    assert len({folder for _, folder, _ in seen}) == 3
    order = [event["type"] for event in plan.events("NodeClaimed", "TaskCompleted")]
    assert order[:3] == ["NodeClaimed", "NodeClaimed", "TaskCompleted"]
    assert (worktrees(clone), clone.git("branch", "--list", "stoat/*"), (tmp_path / "x").exists()) == (
        {},
        "",
        False,
    )


def test_a_node_that_keeps_failing_is_given_up_and_the_rest_goes_on(team, owner, clone, tmp_path):
    nodes = [f"id: bad, {TASK}", "id: after, kind: task, needs: bad", "id: good, kind: task"]
    plan = WorkedPlan(team, owner, *nodes, f"id: far, kind: task, repository: {CONSOLE}")
    script = "finish(no_changes=True) if node == 'good' else sys.exit(3 * len(data['notes']))"
    worker = scripted_worker(tmp_path, script)

    with running(clone, "ship", "--attempts", "2", *worker) as run:
        assert run.status() == 1

    assert plan.statuses() == {"bad": "ready", "after": "blocked", "good": "done", "far": "ready"}
    for said in (
        "exited with 0",
        "exited with 3",
        "bad: gave up after 2 attempts",
        f"no checkout of {CONSOLE}",
    ):
        assert run.output.count(said) == 1


def test_a_node_builds_on_the_commits_of_those_before_it_which_are_kept(team, owner, clone, tmp_path):
    WorkedPlan(team, owner, f"id: a, {TASK}", f"id: b, {TASK}", f"id: c, {TASK}, needs: [a, b]")
    clone.commit({"local.txt": "not on the remote"})
    script = """
(shared / node).write_text(sh("echo *"))
sh(f"touch {node} && git add . && git commit -m {node}")
finish()
"""
    with running(clone, "ship", *scripted_worker(tmp_path, script)) as run:
        assert run.status() == 0

    assert (tmp_path / "c").read_text() == "a app.txt b"
    assert set(worktrees(clone)) == {"a", "b", "c"}
    assert clone.git("status", "--porcelain") == ""


def test_ignored_files_outlast_their_worktree_for_a_while(team, owner, clone, tmp_path):
    WorkedPlan(team, owner, f"id: a, {TASK}")
    clone.commit({".gitignore": ".env\nnode_modules/\n"})
    script = """
sh("mkdir -p web/node_modules && echo kept > .env && touch web/node_modules/left")
finish(no_changes=True)
"""
    with running(clone, "ship", "--base", "HEAD", *scripted_worker(tmp_path, script)) as run:
        assert run.status() == 0

    [folder] = clone.home.glob("ignored-files/*")
    assert f"(.env, web/node_modules/) to {folder}" in run.output
    assert (worktrees(clone), (folder / "web/node_modules/left").exists()) == ({}, True)
    clone.stoat("run-plan", "ship", "--", "true")
    assert (folder / ".env").read_text() == "kept\n"
    os.utime(folder, (0, 0))
    clone.stoat("run-plan", "ship", "--", "true")
    assert not folder.exists()


def test_leases_are_kept_alive_and_ctrl_c_ends_workers_releases_claims_and_keeps_work(
    team, owner, clone, tmp_path
):
    plan = WorkedPlan(team, owner, f"id: a, {TASK}")

    with running(clone, "ship", "--lease", "0.15", *scripted_worker(tmp_path, LINGER)) as run:
        wait_until(lambda: plan.events("ClaimRenewed") and (tmp_path / "pid").exists())
        child = psutil.Process(int((tmp_path / "pid").read_text()))
        run.process.send_signal(signal.SIGINT)
        assert run.status() == 130

    wait_until_gone([child])
    assert (plan.ready(), len(plan.events("NodeReleased"))) == (["a"], 1)
    assert Path(worktrees(clone)["a"], "draft.txt").read_text() == "unsaved"


def test_a_worker_whose_claim_is_taken_away_is_ended(team, owner, clone, tmp_path):
    plan = WorkedPlan(team, owner, f"id: a, {TASK}")

    with running(
        clone, "ship", "--lease", "0.1", "--attempts", "1", *scripted_worker(tmp_path, LINGER)
    ) as run:
        run.wait_to_say("started")
        plan.end_claim("a")
        assert run.status() == 1

    assert "its claim was lost" in run.output


def test_no_work_starts_from_head_because_the_remote_cannot_be_fetched(team, owner, clone):
    plan = WorkedPlan(team, owner, f"id: a, {TASK}")
    (clone.home / "remote.git").rename(clone.home / "gone.git")

    done = clone.stoat("run-plan", "ship", "--attempts", "1", "--", "true")

    assert (done.returncode, "--base" in done.stdout, plan.events("NodeClaimed")) == (1, True, [])


def test_a_node_with_no_repository_follows_the_work_before_it_and_is_never_given_a_clone_at_random(
    team, owner, clone, make_checkout, tmp_path
):
    console = clone_of(make_checkout, owner, CONSOLE)
    nodes = (f"id: a, {TASK}", "id: after, kind: task, needs: a", "id: alone, kind: task")
    plan = WorkedPlan(team, owner, *nodes, f"id: b, {TASK}")
    plan.complete("a")
    clones = ("--checkout", str(console.folder), "--checkout", str(clone.folder))

    preview = json.loads(clone.stoat("run-plan", "ship", "--dry-run", "--json", *clones, cwd=tmp_path).stdout)

    folders = {node["id"]: node["worktree"] and Path(node["worktree"]).parent for node in preview["nodes"]}
    assert (folders["after"], folders["alone"]) == (folders["b"], None)


def test_a_worker_that_hangs_is_ended_in_time(team, owner, clone):
    WorkedPlan(team, owner, f"id: a, {TASK}")

    done = clone.stoat("run-plan", "ship", "--timeout", "0.01", "--attempts", "1", "--", "sleep", "600")

    assert (done.returncode, "was ended after 0.01 minutes" in done.stdout) == (1, True)


def test_a_worker_that_asks_and_stops_is_started_again_with_the_answer(team, owner, clone, tmp_path):
    plan = WorkedPlan(team, owner, f"id: a, {TASK}")
    script = """
if data["answers"]:
    finish(note=data["answers"][0]["answer"], no_changes=True)
else:
    call("ask_person", {**held, "question": "Which name?"})
"""
    with running(clone, "ship", "--attempts", "1", *scripted_worker(tmp_path, script)) as run:
        run.wait_to_say("ship waits for a-q1")
        plan.answer("a-q1", "Seven")
        assert run.status() == 0

    assert plan.node("a")["evidence"]["note"] == "Seven"
