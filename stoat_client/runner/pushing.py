"""Pushes nodes' branches, each to the branch of the same name, in the background."""

import os
import re
import subprocess
import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from stoat_client.errors import StoatError
from stoat_client.git import Checkout, GitError, git
from stoat_client.plans.worktrees import branch_of, node_of
from stoat_client.runner.branches import NodeBranch, State, node_branches
from stoat_client.runner.processes import TICK_SECONDS, terminate
from stoat_common.text import one_line, shortened

NO_REMOTE = "there is no remote to push to: add `origin`, or set `remote.pushDefault`"
_PUSH_SECONDS = 120
_HOLD_BACK_SECONDS = 10
_MAX_PUSHES = 16


class Remote:
    """Git runs with no terminal here, so neither it nor ssh can wait for a password."""

    def __init__(self, root: Path, name: str, plan: str, seconds: float, stop: threading.Event) -> None:
        self._root, self._name, self._seconds, self._stop = root, name, seconds, stop
        # A single-branch clone would not otherwise record what is pushed.
        branches = branch_of(plan, "*")
        self._tracking = f"+refs/heads/{branches}:refs/remotes/{name}/{branches}"

    def fetch_node_branches(self) -> None:
        options = ("--quiet", "--no-write-fetch-head", "--no-tags", "--no-prune", "--no-recurse-submodules")
        self._git("fetch", *options, "--refmap=", "--", self._name, self._tracking)

    def default_branches(self) -> list[str]:
        """A remote may push to several addresses, and to others than it fetches from."""
        urls = self._git("remote", "get-url", "--push", "--all", "--", self._name).splitlines()
        listed = "".join(self._git("ls-remote", "--symref", "--", url, "HEAD") for url in urls)
        return re.findall(r"^ref: refs/heads/(.+)\tHEAD$", listed, re.MULTILINE)

    def push(self, branches: Sequence[str]) -> None:
        tracking = f"remote.{self._name}.fetch={self._tracking}"
        self._git("-c", tracking, "-c", "advice.pushUpdateRejected=false", *self.push_arguments(branches))

    def push_arguments(self, branches: Sequence[str]) -> list[str]:
        """Naming both ends overrides `push.default`, upstreams and `remote.*.push`, but not `widening`."""
        widening = (
            f"remote.{self._name}.mirror",
            "push.followTags",
            "push.recurseSubmodules",
            "submodule.recurse",
        )
        in_use = [setting for setting in widening if git(self._root, "config", "--get", setting)]
        overrides = [word for setting in in_use for word in ("-c", f"{setting}=false")]
        refspecs = [f"refs/heads/{branch}:refs/heads/{branch}" for branch in branches]
        return [*overrides, "push", "--", self._name, *refspecs]

    def _git(self, *arguments: str) -> str:
        deadline = time.monotonic() + self._seconds
        with subprocess.Popen(
            ["git", "-C", self._root, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            start_new_session=True,
        ) as process:
            while not self._stop.is_set() and time.monotonic() < deadline:
                try:
                    output, errors = process.communicate(timeout=TICK_SECONDS)
                except subprocess.TimeoutExpired:
                    continue
                if process.returncode:
                    raise GitError(shortened(one_line(errors.decode(errors="replace")), 1000))
                return os.fsdecode(output)
            terminate(process)
        raise GitError("the run was stopped" if self._stop.is_set() else f"no answer in {self._seconds:g} s")


def by_remote(branches: Iterable[NodeBranch]) -> dict[str | None, list[str]]:
    names: dict[str | None, list[str]] = {}
    for branch in branches:
        names.setdefault(branch.remote, []).append(branch.name)
    return names


class _Push(NamedTuple):
    future: Future[None]
    nodes: Collection[str]
    awaited_until: float


class Pusher:
    def __init__(
        self,
        plan: str,
        notify: Callable[[str], None],
        wake: Callable[[], None],
        seconds: float = _PUSH_SECONDS,
    ) -> None:
        """`notify` shows a line about the run. `wake` is called whenever a push has ended."""
        self._plan, self._notify, self._wake, self._seconds = plan, notify, wake, seconds
        self._pool = ThreadPoolExecutor(_MAX_PUSHES)
        self._pushes: list[_Push] = []
        self._stop = threading.Event()
        self.failed: set[str] = set()  # the nodes whose last push did

    @property
    def is_busy(self) -> bool:
        return not all(push.future.done() for push in self._pushes)

    def is_pushing(self, node: str) -> bool:
        """False after a few seconds, whatever the remote does: later nodes are held back by this."""
        return any(
            node in push.nodes and not push.future.done() and time.monotonic() < push.awaited_until
            for push in self._pushes
        )

    def push_node(self, clone: Checkout, node: str) -> None:
        """Also if its commits are on the remote under another name, since checks may follow this one."""
        self._start(clone, [node], ("not pushed", "pushed"))

    def push_leftovers(self, clone: Checkout, nodes: Collection[str]) -> None:
        """Leaves out what was pushed before, which someone may have deleted since."""
        self._start(clone, nodes, ("not pushed",))

    def close(self) -> None:
        """Ends the pushes that are under way."""
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)

    def _start(self, clone: Checkout, nodes: Collection[str], states: Sequence[State]) -> None:
        future = self._pool.submit(self._push, clone, nodes, states)
        self._pushes.append(_Push(future, nodes, time.monotonic() + _HOLD_BACK_SECONDS))
        future.add_done_callback(lambda _: self._wake())

    def _push(self, clone: Checkout, nodes: Collection[str], states: Sequence[State]) -> None:
        try:
            due = [branch for branch in node_branches(clone, self._plan, nodes) if branch.state in states]
        except (StoatError, OSError) as error:
            self.failed.update(nodes)
            self._notify(f"could not push: {error}")
            return
        for remote, branches in by_remote(due).items():
            try:
                self._push_to(clone, remote, branches)
                self.failed.difference_update(map(node_of, branches))
            except (StoatError, OSError) as error:
                self.failed.update(map(node_of, branches))
                self._notify(f"could not push {', '.join(branches)}: {error}")

    def _push_to(self, clone: Checkout, name: str | None, branches: list[str]) -> None:
        if not name:
            raise StoatError(NO_REMOTE)
        remote = Remote(clone.root, name, self._plan, self._seconds, self._stop)
        for default in set(remote.default_branches()).intersection(branches):
            self._notify(f"does not push {default}, which is the default branch of {name}")
            branches.remove(default)
        if branches:
            remote.push(branches)
            self._notify(f"pushed {', '.join(branches)} to {name}")
