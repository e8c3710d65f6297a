"""One attempt at one node, on a thread of its own."""

import os
import subprocess
import sysconfig
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal

from stoat_client.anchors.awaited import holds_at_head
from stoat_client.connection import Json, Server
from stoat_client.errors import Refused, StoatError, Unreachable
from stoat_client.feed import is_transient
from stoat_client.home import write_private
from stoat_client.locks import LockError, file_lock
from stoat_client.plans.committed_work import why_not_committed
from stoat_client.plans.earlier_work import holds_work
from stoat_client.plans.worktrees import Worktree
from stoat_client.runner.left_stale import left_stale
from stoat_client.runner.presets import PRESETS, worker_command
from stoat_client.runner.processes import TICK_SECONDS, terminate
from stoat_client.runner.prompts import prompt
from stoat_client.runner.pushing import Pusher
from stoat_client.teams import labels
from stoat_client.tools import call_tool

# `again` is no fault of the node's: someone else took it, it waits for a person, or the run was stopped.
# `uncommitted` is a task that was reported done, although its branch lacks the work.
Outcome = Literal["done", "failed", "again", "uncommitted"]

_RETRY_SECONDS = 1
_OTHERS_PUSH_SECONDS, _FETCH_AGAIN_SECONDS = 120, 2


@dataclass(frozen=True)
class WorkerOptions:
    """How every worker of a run is started."""

    agent: str | None
    command: Sequence[str]
    base: str | None
    lease_minutes: float
    timeout_minutes: float


class Job:
    def __init__(
        self,
        server: Server,
        workers: WorkerOptions,
        node: Json,
        worktree: Worktree,
        builds_on: Sequence[str],
        notify: Callable[[str], None],
        pusher: Pusher | None,
    ) -> None:
        """`notify` shows a line about the node, and wakes the scheduler."""
        self.key, self.title = node["id"], node["title"]
        self.state, self.started_at = "preparing", time.monotonic()
        self.stop = threading.Event()
        self.uses_slot = True  # false once its worker has exited and it only waits to see the node done
        self.left_stale: list[str] | None = None  # slugs, once a worker has run
        self._session = str(uuid.uuid4())
        self._server = server._replace(session=self._session)
        self._workers, self._worktree, self._builds_on, self._notify = workers, worktree, builds_on, notify
        self._node = {"plan": node["plan"], "node": node["id"]}
        self._holds = node.get("holds")
        self._pusher = pusher
        self._file = worktree.file_beside
        self._claim = ""
        self._renew_at = 0.0

    def run(self) -> Outcome:
        try:
            with file_lock(self._file("lock")):
                start, unmerged = self._worktree.prepare(self._workers.base, self._builds_on)
                try:
                    return self._attempt(unmerged)
                finally:
                    for line in self._worktree.remove_if_saved(start):
                        self._notify(line)
        except LockError:  # another run on this machine has the worktree
            self.stop.wait(_RETRY_SECONDS)
            return "again"
        except (StoatError, OSError) as error:
            self._notify(str(error))
            return "failed"

    def _attempt(self, unmerged: Sequence[str]) -> Outcome:
        if self.stop.is_set() or not (claimed := self._take_claim()):
            return "again"
        note = "The run was stopped."
        try:
            outcome, note = self._outcome_of(self._work(claimed, unmerged))
        except Unreachable:  # only a stop ends the wait for the server
            outcome = "again"
        except Refused as refusal:  # such as that its node was removed
            outcome, note = "failed", f"The worker was ended: {refusal}"
        except (StoatError, OSError) as error:
            outcome, note = "failed", f"The worker could not be run: {getattr(error, 'strerror', error)}."
        finally:
            self.state = "finishing"
            self._release(note)
        self._notify(note)
        if self._worktree.clone.repository and outcome != "again":
            with suppress(StoatError):  # the node's outcome stands
                self.left_stale = left_stale(self._server, self._worktree)
        return outcome

    def _work(self, claimed: Json, unmerged: Sequence[str]) -> int | str:
        """Runs a worker, unless an earlier run's has finished and only the merge of its work is missing."""
        finished = self._file("finished")
        if (
            self._holds
            and not unmerged
            and finished.exists()
            and holds_at_head(self._holds, self._worktree.path)
        ):
            self._notify(f"needs no worker: its work is on {self._worktree.branch}, and awaits its merge")
            return 0
        finished.unlink(missing_ok=True)
        to_merge = self._catch_up(claimed, unmerged)
        if to_merge is None:
            return "was not started, because its claim was lost"
        write_private(self._file("prompt"), prompt(claimed, to_merge, is_pushed=bool(self._pusher)))
        ending = self._run_worker()
        if self._holds and ending == 0:
            finished.touch()
        return ending

    def _catch_up(self, claimed: Json, unmerged: Sequence[str]) -> Sequence[str] | None:
        """Waits for earlier work, since another machine's run pushes a node's only after it is done.

        Returns the refs that could not be merged, or None once there is no reason to go on.
        """
        deadline = time.monotonic() + (_OTHERS_PUSH_SECONDS if self._pusher else 0)
        while not unmerged and (lacking := ", ".join(self._lacking(claimed))):
            if time.monotonic() >= deadline:
                self._notify(f"starts without the work of {lacking}, which this clone cannot find")
                break
            if self.state != "fetching":
                self.state = "fetching"
                self._notify(f"waits for the work of {lacking} to be pushed")
            if self.stop.wait(_FETCH_AGAIN_SECONDS) or not self._keep_claim():
                return None
            _, unmerged = self._worktree.prepare(self._workers.base, self._builds_on)
        return unmerged

    def _lacking(self, claimed: Json) -> list[str]:
        """The earlier nodes of this repository whose commits are elsewhere, as when nobody pushed them."""
        return [
            work["id"]
            for work in claimed.get("earlier_work", [])
            if work.get("repository") == self._worktree.clone.repository
            and not all(holds_work(self._worktree.path, "HEAD", commit) for commit in work["commits"])
        ]

    def _take_claim(self) -> Json | None:
        arguments = {**self._node, "minutes": self._workers.lease_minutes}
        try:
            claimed = call_tool(self._server, "claim_node", arguments, self._worktree.path)
        except StoatError as error:
            if not (
                is_transient(error) or (isinstance(error, Refused) and error.status == HTTPStatus.CONFLICT)
            ):
                raise
            self.stop.wait(_RETRY_SECONDS)
            return None
        self._claim = claimed["claim"]
        self._renew_at = time.monotonic() + self._renewal_seconds()
        return claimed

    def _renewal_seconds(self) -> float:
        return self._workers.lease_minutes * 60 / 4

    def _keep_claim(self) -> bool:
        """Waits a moment, and renews the lease if that is due. False once there is no reason to go on."""
        if self.stop.wait(TICK_SECONDS):
            return False
        if time.monotonic() >= self._renew_at:
            self._renew_at = time.monotonic() + self._renewal_seconds()
            try:
                self._server.call("renew_claim", {**self._node, "claim": self._claim})
            except StoatError as error:
                # A finished node has no claim, but its worker still has memories to record and settle.
                return is_transient(error) or self._finished_by_worker(self._read_node())
        return True

    def _finished_by_worker(self, node: Json) -> bool:
        return bool(node["status"] == "done" and node.get("by", {}).get("session") == self._session)

    def _run_worker(self) -> int | str:
        """The worker's exit status, or why it was ended."""
        environment = {
            **os.environ,
            **(PRESETS[self._workers.agent].environment if self._workers.agent else {}),
            # Hooks and gates call `stoat`, which may have been started by its full path.
            "PATH": os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")]),
            "PWD": str(self._worktree.path),
            "STOAT_TEAM": labels([self._server.login])[0],
            "STOAT_PLAN": self._node["plan"],
            "STOAT_NODE": self._node["node"],
            "STOAT_CLAIM": self._claim,
            "STOAT_SESSION": self._session,
            "STOAT_PROMPT_FILE": str(self._file("prompt")),
        }
        command = worker_command(self._workers.agent, self._workers.command, self._session, self._worktree)
        with self._file("prompt").open("rb") as stdin, self._file("log").open("ab") as log:
            worker = subprocess.Popen(
                command,
                cwd=self._worktree.path,
                env=environment,
                stdin=stdin,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,  # so that it can be ended with all that it started
            )
        try:
            self.state = "working"
            self._notify(f"started session {self._session}, logging to {self._file('log')}")
            deadline = time.monotonic() + 60 * self._workers.timeout_minutes
            while worker.poll() is None:
                if time.monotonic() > deadline:
                    return f"was ended after {self._workers.timeout_minutes:g} minutes"
                if not self._keep_claim():
                    return "was ended, because its claim was lost"
            return worker.returncode
        finally:
            terminate(worker)

    def _outcome_of(self, ending: int | str) -> tuple[Outcome, str]:
        node = self._read_node()
        if self._pusher and (ending == 0 or self._finished_by_worker(node)) and not self.stop.is_set():
            self.state = "pushing"
            self._pusher.push_node(self._worktree.clone, self.key)
            while self._pusher.is_pushing(self.key) and self._keep_claim():
                pass
            node = self._read_node()
        if ending == 0 and node.get("watched") and node["status"] == "claimed":
            # Released now, the node would look ready, and be published or opened a second time.
            self.uses_slot, self.state = False, "waiting"
            self._notify("the worker is through; waiting to see it done")
            while self._keep_claim():
                pass
            node = self._read_node()
        if self._finished_by_worker(node) and not (node.get("guard") or node.get("watched")):
            # The client checked the report, but the worker may have gone on, or called the server itself.
            no_changes = node.get("evidence", {}).get("no_changes", False)
            if problem := why_not_committed(self._worktree, no_changes=no_changes):
                return "uncommitted", f"The worker reported it done. {problem}"
        if node["status"] == "done":
            return "done", "Done."
        if node["status"] in ("waiting", "blocked"):
            return "again", f"It waits for {', '.join(node.get('blockers') or [node['resource']])}."
        if self.stop.is_set() and node["status"] != "failed":
            through = f" The worker had finished, on {self._worktree.branch}." if ending == 0 else ""
            return "again", f"The run was stopped.{through}"
        how = f"exited with {ending}" if isinstance(ending, int) else ending
        why = node.get("reason") or "Nothing has reported it done."
        return "failed", f"The worker {how}, and the node is not done. {why}"

    def _read_node(self) -> Json:
        while True:
            try:
                node: Json = self._server.call("get_plan", self._node)["nodes"][0]
                return node
            except StoatError as error:
                if not is_transient(error) or self.stop.wait(_RETRY_SECONDS):
                    raise

    def _release(self, note: str) -> None:
        try:
            self._server.call("release_node", {**self._node, "claim": self._claim, "note": note})
        except StoatError as error:
            if is_transient(error):  # otherwise the claim has ended already
                self._notify(f"the claim could not be released, and will lapse: {error}")
