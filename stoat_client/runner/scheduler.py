"""Starts a job for each node that becomes ready, and waits for events in between."""

import signal
import threading
from collections import Counter
from collections.abc import Callable, Collection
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
from stoat_client.runner.pushing import Pusher
from stoat_client.runner.selection import RunScope, distinct, earlier_branches, why_no_clone
from stoat_client.runner.summary import local_work_advice

INTERRUPTED = 130
_MAX_WAIT_SECONDS = 30  # a lease can lapse without an event
_PUSH_WAIT_SECONDS = 2  # a slow push stops holding nodes back without an event
_MAX_JOBS = 1000  # one for each node: those that only wait take no slot

# Shows a line about a node, or about the whole run.
Show = Callable[[str | None, str], None]


class Scheduler:
    def __init__(
        self, server: Server, plan: str, scope: RunScope, workers: WorkerOptions, show: Show, *, push: bool
    ) -> None:
        self.nodes: dict[str, Json] = {}  # as last read
        self._server, self._plan, self._scope, self._workers, self._show = server, plan, scope, workers, show
        self._jobs: dict[str, tuple[Job, Future[Outcome]]] = {}
        self._failures: Counter[str] = Counter()
        self._uncommitted: set[str] = set()
        self._left_stale: dict[str, list[str]] = {}
        # Anything put here wakes the loop. Unlike a lock, it may be used in a signal handler.
        self._messages: SimpleQueue[tuple[str | None, str] | None] = SimpleQueue()
        self._interrupted = False
        self._waiting_for = ""
        self._reporter = DefaultBranchReporter(server, scope.clones, partial(show, None))
        wake = partial(self._messages.put, None)
        self._pusher = Pusher(plan, partial(self._notify, None), wake) if push else None
        self._has_pushed_at_end = False

    def jobs(self) -> list[Job]:
        """May be called from any thread."""
        return [job for job, _ in self._jobs.copy().values()]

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
                self._wait_for_messages(self._seconds_to_wait())
            return INTERRUPTED
        finally:
            for job, _ in self._jobs.values():
                job.stop.set()
            pool.shutdown()
            if self._pusher:
                self._pusher.close()
            self._wait_for_messages(0)

    def _seconds_to_wait(self) -> float:
        if self._is_pushing():
            return _PUSH_WAIT_SECONDS
        return REPORT_SECONDS if self._reporter.is_needed else _MAX_WAIT_SECONDS

    def _is_pushing(self) -> bool:
        return bool(self._pusher and self._pusher.is_busy)

    def _push_leftovers(self, keys: Collection[str]) -> None:
        if self._pusher and keys:
            for clone in distinct(self._scope.clones.values()):
                self._pusher.push_leftovers(clone, keys)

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

    def _notify(self, key: str | None, line: str) -> None:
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
        if not self.nodes:  # earlier runs' work, unless someone is at it or will be next
            self._push_leftovers(
                [key for key, node in nodes.items() if not (node["holder"] or self._scope.wants(node))]
            )
        self.nodes = nodes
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
            and not (self._pusher and any(map(self._pusher.is_pushing, node["needs"])))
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
            self._pusher,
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
        is_over = not self._jobs and not awaited
        if is_over and not self._has_pushed_at_end:  # what failed attempts have committed
            self._has_pushed_at_end = True
            self._push_leftovers([key for key in dead_ends if self._failures[key]])
        is_pushing = self._is_pushing()
        if is_over and not is_pushing:
            self._wait_for_messages(0)
            for key, slugs in self._left_stale.items():
                if slugs:
                    self._show(key, f"left these memories stale: {', '.join(slugs)}")
            for key, why in dead_ends.items():
                self._show(key, why)
            self._show(None, "can go no further" if dead_ends else "is done")
            unpushed = sorted(self._pusher.failed) if self._pusher else []
            if unpushed:
                self._show(None, f"could not push the work of {', '.join(unpushed)}")
            return int(bool(dead_ends or unpushed))
        waiting_for = "a push to end" if is_pushing else ", ".join(awaited)
        if any(job.uses_slot or job.stop.is_set() for job, _ in self._jobs.values()):
            waiting_for = ""
        if waiting_for and waiting_for != self._waiting_for:
            self._show(None, f"waits for {waiting_for}")
            if not is_pushing:
                self._show_local_work()
        self._waiting_for = waiting_for
        return None

    def _show_local_work(self) -> None:
        for clone in distinct(self._scope.clones.values()):
            with suppress(StoatError):  # the summary reports a clone that cannot be read
                for key, advice in local_work_advice(clone, self._plan, self.nodes):
                    self._show(key, advice)
