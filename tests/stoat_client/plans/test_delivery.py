import json
import os
import pty
import queue
import re
import select
import signal
import subprocess

import psutil
import pytest

from stoat_client.git import find_checkout
from stoat_client.runner.pushing import Pusher
from stoat_client.runner.summary import summarize, summary_lines
from tests.support.checkouts import BIN, run_git
from tests.support.plans import CONSOLE, CORE, WorkedPlan
from tests.support.runs import clone_of, running, scripted_worker
from tests.support.waiting import wait_until, wait_until_gone

TASK = f"kind: task, repository: {CORE}"


@pytest.fixture
def clone(make_checkout, monkeypatch):
    """It has the branch of a node `a`, as an earlier run would have left it."""
    clone = clone_of(make_checkout, None, CORE, {"app.txt": "one"})
    monkeypatch.setenv("STOAT_HOME", str(clone.home))
    clone.git("fetch", "--quiet")
    clone.git("switch", "--quiet", "--create", "stoat/ship/a", "--track", "origin/main")
    clone.commit({"a.txt": "work"})
    clone.git("switch", "--quiet", "main")
    return clone


def refs(remote):
    listed = run_git(remote, "for-each-ref", "--format=%(refname:short) %(objectname)")
    return dict(line.split() for line in listed.splitlines())


def push(clone, **options):
    """What `--push` says of the node `a`."""
    said, ended = [], queue.SimpleQueue()
    pusher = Pusher("ship", said.append, lambda: ended.put(None), **options)
    pusher.push_node(find_checkout(clone.folder), "a")
    ended.get(timeout=60)
    pusher.close()
    return "\n".join(said)


def summary(clone):
    return summarize(find_checkout(clone.folder), "ship", {})


def states(clone):
    return {branch["node"]: branch["state"] for branch in summary(clone)["branches"]}


def add_hook(clone, name, script):
    hook = clone.home / "remote.git/hooks" / name
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\n{script}\n")
    hook.chmod(0o755)


@pytest.mark.parametrize("by_hand", [False, True])
def test_only_the_nodes_branch_is_pushed_whatever_the_settings_say(clone, by_hand):
    clone.folder = clone.folder.rename(clone.folder.with_name(f"{clone.folder.name} it's $(here)"))
    remote = clone.home / "remote.git"
    before = refs(remote)
    clone.commit({"local.txt": "mine"})
    clone.git("tag", "--annotate", "--message", "Tag", "v1", "stoat/ship/a")
    clone.git("config", "push.default", "upstream")
    clone.git("config", "push.followTags", "true")
    clone.git("config", "remote.origin.mirror", "true")
    clone.git("config", "remote.origin.push", "+refs/heads/stoat/ship/a:refs/heads/main")
    # As in a single-branch clone, which does not record other branches' pushes.
    clone.git("config", "remote.origin.fetch", "+refs/heads/main:refs/remotes/origin/main")
    [command] = summary(clone)["push"]

    for _ in range(2):
        if by_hand:
            subprocess.run(command, shell=True, check=True, cwd=clone.home)
        else:
            assert push(clone) == "pushed stoat/ship/a to origin"

    assert refs(remote) == before | {"stoat/ship/a": clone.git("rev-parse", "stoat/ship/a")}
    assert (states(clone), summary(clone)["push"]) == ({"a": "pushed"}, [])


def test_a_fork_gets_the_push_and_a_remote_is_never_guessed(clone):
    fork = clone.home / "fork.git"
    run_git(clone.home, "clone", "--quiet", "--bare", "remote.git", fork)
    clone.git("remote", "rename", "origin", "upstream")
    clone.git("remote", "add", "mine", str(fork))

    assert "set `remote.pushDefault`" in push(clone)
    assert "set `remote.pushDefault`" in "\n".join(summary_lines(summary(clone)))
    clone.git("remote", "add", "origin", str(fork))
    assert push(clone) == "pushed stoat/ship/a to origin"
    clone.git("config", "remote.pushDefault", "mine")
    assert push(clone) == "pushed stoat/ship/a to mine"
    assert (list(refs(fork)), list(refs(clone.home / "remote.git"))) == (["main", "stoat/ship/a"], ["main"])


def test_neither_a_default_branch_nor_someone_elses_commit_is_overwritten(clone):
    remote = clone.home / "remote.git"
    run_git(remote, "branch", "stoat/ship/a", "main")
    run_git(remote, "symbolic-ref", "HEAD", "refs/heads/stoat/ship/a")

    assert push(clone) == "does not push stoat/ship/a, which is the default branch of origin"
    assert (len(set(refs(remote).values())), summary(clone)["push"]) == (1, [])

    run_git(remote, "symbolic-ref", "HEAD", "refs/heads/main")
    theirs = clone.commit({"theirs.txt": "other work"})
    clone.git("push", "--quiet", "origin", "main:refs/heads/stoat/ship/a")
    assert "[rejected]" in push(clone)
    assert (refs(remote)["stoat/ship/a"], states(clone)) == (theirs, {"a": "not pushed"})


def test_a_push_that_is_refused_hangs_or_wants_a_password_is_reported(clone):
    add_hook(clone, "pre-receive", "echo No branches today; exit 1")
    assert "could not push stoat/ship/a: remote: No branches today" in push(clone)

    add_hook(clone, "pre-receive", "exec sleep 600")
    assert push(clone, seconds=1) == "could not push stoat/ship/a: no answer in 1 s"

    clone.git("config", "remote.origin.receivepack", "read password </dev/tty && git-receive-pack")
    assert "/dev/tty" in push(clone)
    assert states(clone) == {"a": "not pushed"}


def test_a_branch_that_was_squashed_and_deleted_is_not_pushed_again(clone):
    clone.git("merge", "--squash", "stoat/ship/a")
    clone.commit()
    clone.commit({"a.txt": "rewritten since"})
    clone.git("push", "--quiet", "origin", "main")

    assert (push(clone), states(clone), summary(clone)["push"]) == ("", {"a": "merged"}, [])


def test_every_run_says_what_is_only_local_until_it_is_pushed(team, owner, make_checkout, tmp_path):
    clone = clone_of(make_checkout, owner, CORE, {"app.txt": "one"})
    WorkedPlan(team, owner, f"id: v1.lock, {TASK}", f"id: astray, {TASK}")
    script = """
if node == "astray":
    sh("git switch -c elsewhere")
sh(f"touch {node} && git add . && git commit -m 'Add {node} \\033[2J'")
try:
    finish()
except Exception as error:
    (shared / "refusal").write_text(str(error))
    Path("draft.txt").touch()
"""
    with running(clone, "ship", "--attempts", "1", *scripted_worker(tmp_path, script)) as run:
        assert run.status() == 1

    text = run.output.partition("can go no further\n")[2]
    assert re.search(r"stoat/ship/v1\+lock: not pushed\n +\w+ Add v1.lock\n", text)
    assert re.search(r"Not committed in \S+/astray: draft.txt\n.*not on the node's branch.*\n.*astray", text)
    assert "Later nodes get only stoat/ship/astray" in (tmp_path / "refusal").read_text()
    assert list(refs(clone.home / "remote.git")) == ["main"]
    without_server = clone.stoat("run-plan", "ship", "--", "true", STOAT_TOKEN="revoked")
    assert (without_server.returncode, without_server.stdout) == (1, text)

    again = clone.stoat("run-plan", "ship", "--push", "--json", "--attempts", "1", "--", "false")

    [repository] = json.loads(again.stdout.splitlines()[-1])["summary"]
    assert [branch["state"] for branch in repository["branches"]] == ["empty", "pushed"]
    assert list(refs(clone.home / "remote.git")) == ["main", "stoat/ship/v1+lock"]


def test_a_node_in_another_repository_lands_after_a_push_and_a_merge(team, owner, make_checkout, tmp_path):
    core, console = (clone_of(make_checkout, owner, name, {"pin.txt": "6.0.0"}) for name in (CORE, CONSOLE))
    bump = f"id: bump, kind: landed, repository: {CONSOLE}, holds: pin.txt contains 7.0.0, needs: a"
    WorkedPlan(team, owner, f"id: a, {TASK}", bump)
    script = f"""
(shared / node).write_text(sh("git -C {core.home}/remote.git branch"))
sh("echo 7.0.0 > pin.txt && git commit -am Bump")
finish(done=node == "a")
"""
    arguments = ("ship", "--push", "--checkout", console.folder, *scripted_worker(tmp_path, script))
    add_hook(console, "pre-receive", "exit 1")
    with running(core, *arguments) as run:
        run.wait_to_say("bump: waits on work that is only local: stoat/ship/bump")
        run.process.send_signal(signal.SIGINT)
        assert run.status() == 130

    assert "The worker had finished, on stoat/ship/bump." in run.output
    assert "stoat/ship/a" in (tmp_path / "bump").read_text()
    assert "  bump waits on work that is only local: stoat/ship/bump\n  To push:\n" in run.output
    add_hook(console, "pre-receive", "exit 0")
    add_hook(console, "post-receive", "git update-ref refs/heads/main stoat/ship/bump")  # the merge
    with running(core, *arguments) as run:
        assert run.status() == 0

    assert "bump: needs no worker" in run.output
    assert "started session" not in run.output
    assert run.output.count("pushed stoat/ship/bump to origin") == 1
    assert all(said in run.output for said in ("stoat/ship/a: pushed", "stoat/ship/bump: merged"))


def test_a_node_builds_on_what_another_clone_pushed_and_names_what_it_did_not(
    team, owner, clone, tmp_path, make_checkout
):
    plan = WorkedPlan(team, owner, f"id: a, {TASK}", f"id: b, {TASK}", f"id: c, {TASK}, needs: [a, b]")
    push(clone)
    for node, commit in {
        "a": clone.git("rev-parse", "stoat/ship/a"),
        "b": clone.commit({"b.txt": "local"}),
    }.items():
        plan.call("report_node", node, claim=plan.claim(node), note="Did it", commits=[commit], done=True)
    other = make_checkout(owner, remote=f"https://{CORE}")
    other.git("config", "user.name", "Worker")
    other.git("config", "user.email", "worker@example.com")
    other.git("config", f"url.{clone.home / 'remote.git'}.insteadOf", f"https://{CORE}")
    worker = scripted_worker(tmp_path, "(shared / 'files').write_text(sh('ls')); finish(no_changes=True)")

    run = other.stoat("run-plan", "ship", *worker)

    assert (run.returncode, (tmp_path / "files").read_text().split()) == (0, ["a.txt", "app.txt"])
    assert "c: starts without the work of b," in run.stdout

    plan.reopen("c")
    with running(other, "ship", "--push", *worker) as again:
        again.wait_to_say("c: waits for the work of b to be pushed")
        clone.git("push", "--quiet", "origin", "HEAD:refs/heads/stoat/ship/b")
        wait_until(lambda: "b.txt" in (tmp_path / "files").read_text())


def test_a_run_whose_push_fails_exits_1_although_the_plan_is_done(team, owner, make_checkout, tmp_path):
    clone = clone_of(make_checkout, owner, CORE)
    WorkedPlan(team, owner, f"id: a, {TASK}")
    worker = scripted_worker(tmp_path, "sh('touch a; git add .; git commit -m A'); finish()")
    add_hook(clone, "pre-receive", "exit 1")

    refused = clone.stoat("run-plan", "ship", "--push", *worker)
    add_hook(clone, "pre-receive", "exit 0")
    again = clone.stoat("run-plan", "ship", "--push", *worker)

    assert (refused.returncode, again.returncode) == (1, 0)
    assert all(said in refused.stdout for said in ("is done", "could not push the work of a"))
    assert "stoat/ship/a" in refs(clone.home / "remote.git")


def test_a_terminal_shows_workers_and_ctrl_c_ends_a_push_that_hangs(team, owner, make_checkout, tmp_path):
    clone = clone_of(make_checkout, owner, CORE)
    title = "[red]Fix[/bold] :smile:"
    WorkedPlan(team, owner, {"id": "a", "kind": "task", "title": title})
    add_hook(clone, "pre-receive", f"echo $$ > {tmp_path}/pid; exec sleep 600")
    worker = scripted_worker(tmp_path, "wait_for('go'); sh('touch a; git add .; git commit -m A'); finish()")
    screen, terminal = pty.openpty()
    shown = bytearray()

    def shows(pattern):
        while select.select([screen], [], [], 0)[0]:
            shown.extend(os.read(screen, 65536))
        return re.search(pattern, re.sub(r"\x1b\[[\d;]*m", "", shown.decode(errors="replace")))

    environment = clone.environment | {"TERM": "xterm", "COLUMNS": "80"}
    command = [BIN / "stoat", "run-plan", "ship", "--push", *worker]
    with subprocess.Popen(command, cwd=clone.folder, env=environment, stdout=terminal) as run:
        try:
            wait_until(lambda: shows(rf"a +working +0:\d\d:\d\d +{re.escape(title)}"))
            (tmp_path / "go").touch()
            wait_until(lambda: shows("a +pushing") and (tmp_path / "pid").exists())
            hook = psutil.Process(int((tmp_path / "pid").read_text()))
        finally:
            run.send_signal(signal.SIGINT)
            wait_until(lambda: shows("") and run.poll() is not None)

    wait_until_gone([hook])
    assert run.returncode == 130
    assert shows(r"(?s)the run was stopped.*\x1b\[\?25h.*stoat/ship/a: not pushed")  # the cursor is back
    os.close(screen)
    os.close(terminal)
