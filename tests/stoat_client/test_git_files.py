"""A long-running client reuses git's answers, but never after what they say has changed."""

import subprocess
import time
from pathlib import Path

import pytest
import time_machine

from stoat_client.anchors.history import History
from stoat_client.git import find_checkout


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A working folder, seen from a minute later, so that its files count as settled."""
    for name in ("GIT_CONFIG_GLOBAL", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    shell(
        "git init -q -b main app && cd app && git config user.name A && git config user.email a@example.com"
        " && git remote add origin https://example.com/acme/app && git config include.path ../../later"
        " && git commit -q --allow-empty -m one && git update-ref refs/remotes/origin/main HEAD"
        " && git branch old/topic && git worktree add -q ../linked && git pack-refs --all"
        " && mkdir inner ../linked/inner"
    )
    with time_machine.travel(time.time() + 60):
        yield tmp_path


def shell(command, folder="."):
    subprocess.run(command, shell=True, check=True, cwd=folder)


def answers(folder):
    checkout = find_checkout(folder)
    history = History(checkout.root, checkout.remote)
    return checkout, history.head(), history.branches


@pytest.mark.parametrize("tree", ["app", "linked"])
def test_git_is_not_started_again_for_an_unchanged_checkout(clone, monkeypatch, tree):
    monkeypatch.setenv("GIT_TRACE", str(clone / "trace"))
    first = answers(clone / tree)
    shell("touch new && git add new && git status --short && rm ../trace", clone / tree)

    assert answers(clone / tree) == first
    assert not Path("trace").exists()


@pytest.mark.parametrize("tree", ["app", "linked"])
def test_every_change_is_seen_at_once(clone, monkeypatch, tree):
    changes = [
        "git commit -q --allow-empty -m two",
        "git commit -q --allow-empty -m three",
        "git update-ref refs/remotes/origin/main HEAD",
        "git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main",
        "git checkout -q old/topic",
        "git branch old/other",
        "git branch -q -D old/other",
        "git checkout -q --detach",
        "git config --global stoat.team one",
        "git config --file ~/later stoat.team two",
        "git config extensions.worktreeConfig true && git config --worktree stoat.team three",
        "git remote set-url origin https://example.com/acme/renamed",
        "git init -q",
    ]
    folder = clone / tree / "inner"
    for number, change in enumerate(changes):
        before = answers(folder)
        shell(change, folder)
        after = answers(folder)

        with monkeypatch.context() as afresh:
            afresh.setenv("NEVER_ASKED_WITH", str(number))
            assert before != after == answers(folder), change
