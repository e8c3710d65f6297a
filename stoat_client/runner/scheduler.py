"""Starts a job for each node that becomes ready, and waits for events in between."""

import signal
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue

from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError
from stoat_client.feed import follow, is_transient
from stoat_client.plans.worktrees import Worktree
from stoat_client.runner.default_branches import REPORT_SECONDS, DefaultBranchReporter
from stoat_client.runner.jobs import Job, Outcome, WorkerOptions
from stoat_client.runner.selection import RunScope, earlier_branches, why_no_clone

INTERRUPTED = 130
_MAX_WAIT_SECONDS = 30  # a lease can lapse without an event
_MAX_JOBS = 1000  # one for each node: those that only wait take no slot

# Shows a line about a node, or about the whole run.
Show = Callable[[str | None, str], None]


class Scheduler:
    def __init__(
        self, server: Server, plan: str, scope: RunScope, workers: WorkerOptions, show: Show
    ) -> None:
        self._server, self._plan, self._scope, self._workers, self._show = server, plan, scope, workers, show
        self._jobs: dict[str, tuple[Job, Future[Outcome]]] = {}
        self._failures: Counter[str] = Counter()
        self._uncommitted: set[str] = set()
        self._left_stale: dict[str, list[str]] = {}
        # Anything put here wakes the loop. Unlike a lock, it may be used in a signal handler.
        self._messages: SimpleQueue[tuple[str, str] | None] = SimpleQueue()
        self._interrupted = False
        self._waiting_for = ""
        self._reporter = DefaultBranchReporter(server, scope.clones, partial(show, None))

    def run(self, parallel: int, attempts: int) -> int:
        """Returns the exit status."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._interrupt)
        after = self._server.call("status")["position"]
        threading.Thread(target=self._listen, args=(after,), daemon=True).start()
        pool = ThreadPoolExecutor(_MAX_JOBS)
        try:
            while not self._interrupted:
                if (status := self._step(pool, parallel, attempts)) is not None:
                    return status
                self._wait_for_messages(REPORT_SECONDS if self._reporter.is_needed else _MAX_WAIT_SECONDS)
            return INTERRUPTED
        finally:
            for job, _ in self._jobs.values():
                job.stop.set()
            pool.shutdown()
            self._wait_for_messages(0)

    def _interrupt(self, *_: object) -> None:
        self._interrupted = True
        self._messages.put(None)

    def _listen(self, after: int) -> None:
        with suppress(StoatError):  # the loop meets the same refusal, and reports it
            for event in follow(self._server, after, {"plan": self._plan}):
                is_progress = event["plan"] == self._plan and event["type"] != "ClaimRenewed"
                if is_progress or event["type"] == "ResourceFreed":
                    self._messages.put(None)
        self._messages.put(None)

    def _wait_for_messages(self, seconds: float) -> None:
        with suppress(Empty):
            while True:
                if message := self._messages.get(timeout=seconds):
                    self._show(*message)
                seconds = 0

    def _notify(self, key: str, line: str) -> None:
        self._messages.put((key, line))

    def _step(self, pool: ThreadPoolExecutor, parallel: int, attempts: int) -> int | None:
        # Before the plan is read, so that a job that has ended is never judged on an older state.
        for key in [key for key, (_, future) in self._jobs.items() if future.done()]:
            job, future = self._jobs.pop(key)
            outcome = future.result()
            if job.left_stale is not None:
                self._left_stale[key] = job.left_stale
            self._failures[key] += outcome == "failed"
            if outcome == "uncommitted":
                self._uncommitted.add(key)
        try:
            plan = self._server.call("get_plan", {"plan": self._plan})
            running = [key for key, (job, _) in self._jobs.items() if job.uses_slot]
            if self._reporter.report_if_due(plan, running):
                plan = self._server.call("get_plan", {"plan": self._plan})
        except StoatError as error:
            if not is_transient(error):
                raise
            return None
        if plan["archived"]:
            raise StoatError(f"'{self._plan}' is archived.")
        nodes = {node["id"]: node for node in plan["nodes"]}
        for key, (job, _) in self._jobs.items():
            if key not in nodes or (not job.uses_slot and nodes[key]["status"] != "claimed"):
                job.stop.set()
        reasons = {key: self._dead_end(nodes, node, attempts) for key, node in nodes.items()}
        dead_ends = {key: reason for key, reason in reasons.items() if reason}
        wanted = [
            node
            for key, node in nodes.items()
            if self._scope.wants(node)
            and key not in (*dead_ends, *self._jobs)
            and not self._jobs.keys() & node["needs"]  # a worker that has reported may still commit
        ]
        for node in wanted:
            if sum(job.uses_slot for job, _ in self._jobs.values()) >= parallel:
                break
            # A job may not have claimed its resource yet, or may still use it after its report.
            in_use = {nodes[key].get("resource") for key in self._jobs if key in nodes} - {None}
            if node.get("resource") not in in_use:
                self._start(pool, nodes, node)
        return self._exit_status(nodes, dead_ends)

    def _dead_end(self, nodes: dict[str, Json], node: Json, attempts: int) -> str | None:
        """Why this run has nothing to do for a node, and nothing to wait for."""
        if node["id"] in self._uncommitted:
            return "its work is not committed: commit it in its worktree, or reopen the node"
        if node["holder"] or node["status"] in ("done", "blocked", "waiting"):
            return None
        if self._uncommitted.intersection(node["needs"]):
            return "needs work that is not committed"
        if self._failures[node["id"]] >= attempts:
            return f"gave up after {attempts} {'attempt' if attempts == 1 else 'attempts'}"
        if "resource_holder" in node:
            return None
        if self._scope.wants(node):
            return None if self._scope.clone_for(nodes, node) else why_no_clone(node)
        return f"failed: {node['reason']}" if node["status"] == "failed" else None

    def _start(self, pool: ThreadPoolExecutor, nodes: dict[str, Json], node: Json) -> None:
        key, clone = node["id"], self._scope.clone_for(nodes, node)
        assert clone
        worktree = Worktree.of(clone, self._plan, key)
        job = Job(
            self._server,
            self._workers,
            node,
            worktree,
            earlier_branches(nodes, node),
            partial(self._notify, key),
        )
        future = pool.submit(job.run)
        future.add_done_callback(lambda _: self._messages.put(None))
        self._jobs[key] = job, future

    def _exit_status(self, nodes: dict[str, Json], dead_ends: dict[str, str]) -> int | None:
        awaited = [
            f"{key} ({node['status']}{': ' + node['reason'] if 'reason' in node else ''})"
            for key, node in nodes.items()
            if node["status"] not in ("done", "blocked") and key not in dead_ends
        ]
        if not self._jobs and not awaited:
            self._wait_for_messages(0)
            for key, slugs in self._left_stale.items():
                if slugs:
                    self._show(key, f"left these memories stale: {', '.join(slugs)}")
            for key, why in dead_ends.items():
                self._show(key, why)
            self._show(None, "can go no further" if dead_ends else "is done")
            return int(bool(dead_ends))
        waiting_for = "" if any(job.uses_slot for job, _ in self._jobs.values()) else ", ".join(awaited)
        if waiting_for and waiting_for != self._waiting_for:
            self._show(None, f"waits for {waiting_for}")
        self._waiting_for = waiting_for
        return None
