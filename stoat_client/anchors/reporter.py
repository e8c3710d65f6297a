"""Judges anchors within a deadline, and reports the working tree's findings to the server."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from stoat_client.anchors import cache, default_branch, doubt, late_baselines, refresh
from stoat_client.anchors.state import (
    Finding,
    OutOfTime,
    SyncState,
    TeamView,
    TreeFindings,
    save_sync_state,
)
from stoat_client.anchors.trees import Tree, WorkingTree
from stoat_client.api import TIMEOUT_SECONDS
from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError, Unreachable
from stoat_client.git import Checkout, as_utf8, require_repository
from stoat_common.anchors.digests import digest

BATCH_FINDINGS = 5000
_BATCH_BYTES = 800_000
_BATCH_TEXTS = 50
_MAX_RESTARTS = 5
_FAIR_TIMEOUT_SECONDS = 5  # a shorter timeout means that we ran out of time, not that the server is down
SAVE_SECONDS = 2  # the most work that a killed sync loses
# What a hurried sync takes on. Its time is the processor's, so that load does not change the choice.
HURRIED_CHECKS, HURRIED_FINDINGS, _HURRIED_CPU_SECONDS = 50, 1000, 0.5
_SHARE_FOR_OTHERS = 0.05


@dataclass
class Reporter:
    server: Server
    checkout: Checkout
    local: SyncState
    deadline: float
    is_hurried: bool = False
    _started_cpu: float = field(default_factory=time.thread_time)
    _saved_at: float = field(default_factory=time.monotonic)

    def judge_all(self, tree: WorkingTree) -> Iterator[tuple[str, Finding]]:
        """Each finding as soon as it is known, and again once it is weighed. It reports and saves nothing."""
        here, anchors = self.local.here, self.local.anchors
        due = refresh.due_anchors(here, anchors, tree)
        # Those that need a search of other files come last, in case time runs out.
        due.sort(key=lambda anchor_id: refresh.has_left_its_file(anchors[anchor_id], tree))
        known = [anchor_id for anchor_id in anchors if anchor_id not in due]
        checked = (anchor_id for anchor_id, _ in refresh.refresh(here, anchors, tree, due))
        for anchor_id in chain(known, checked):
            yield anchor_id, here["entries"][anchor_id]["finding"]
            self._seconds_left()
        for anchor_id in self._weigh_each(here, tree, doubt.unweighed(here, anchors)):
            yield anchor_id, here["entries"][anchor_id]["finding"]
            self._seconds_left()

    def deferrable_report(self, tree: WorkingTree) -> Json | None:
        """None if a finding or the default branch has changed here, or an awaited commit has come."""
        local, settled = self.local, self.local.team.get("settled")
        if not settled:
            return None
        self.refresh(local.here, tree, local.unsent)
        branch, commit = settled
        if local.unsent or doubt.unweighed(local.here, local.anchors):
            return None
        if default_branch.tracked_tip(tree.history, branch).commit != commit:
            return None
        if local.team.get("may_write") and late_baselines.commit_has_arrived(local, tree.history):
            return None
        return {
            "repository": self.checkout.repository,
            **self._describe(tree),
            "after": local.state,
            "state": local.state,
            "view_branch": branch,
            "view_commit": commit,
        }

    def _describe(self, tree: WorkingTree) -> dict[str, str]:
        return {
            "id": tree.key,
            "commit": tree.commit,
            "branch": as_utf8(tree.branch),
            "name": as_utf8(self.checkout.root.name),
            "source": self.checkout.source or "",
        }

    def report_checkout(self, tree: WorkingTree) -> TeamView | None:
        """Sends findings until the server asks for no more, and returns its team view."""
        local, restarts = self.local, 0
        about = self._describe(tree)
        while restarts < _MAX_RESTARTS:
            self.refresh(local.here, tree, local.unsent)
            if not local.state:
                local.unsent = list(local.anchors)
            self.refuse_if_hurried(len(local.unsent) > HURRIED_FINDINGS)
            findings = batch(local.here, local.unsent)
            state = local.state
            if findings or not state:
                state = digest(state + json.dumps(findings, sort_keys=True))
            reply = self.call("report_checkout", **about, after=local.state, state=state, findings=findings)
            if not reply["accepted"]:
                local.state, restarts = "", restarts + 1
                continue
            local.state = state
            local.forget(reply["gone"])
            wanted = {anchor.pop("id"): anchor for anchor in reply["wanted"]}
            local.anchors |= wanted
            doubt.weigh_again(local.here, wanted)
            unsent = [key for key in local.unsent if key not in findings and key in local.anchors]
            local.unsent = list(dict.fromkeys([*unsent, *wanted]))
            if not local.unsent:
                # Last, because the findings decide which wording of a memory holds here.
                due = doubt.unweighed(local.here, local.anchors)
                self.weigh(local.here, tree, due, local.unsent)
            if not local.unsent:
                cache.keep_patterns(self.server.login, self.checkout, reply.get("applies_to", []))
                view: TeamView | None = reply["team_view"]
                return view
        raise StoatError("Another process keeps reporting this checkout differently. Try again.")

    def complete_baselines(self, tree: WorkingTree) -> bool:
        """Returns whether the server has new anchors. It is a favour, so a hurried sync leaves it."""
        now, has_sent = time.monotonic(), False
        if self.deadline - now < _FAIR_TIMEOUT_SECONDS:
            return False
        until = now + (self.deadline - now) * _SHARE_FOR_OTHERS
        with suppress(StoatError):
            repository = require_repository(self.checkout)
            has_sent = late_baselines.take_baselines(self.call, repository, self.local, tree, until)
            late_baselines.add_blobs(self.call, self.local, tree, until)
        return has_sent

    def refresh(self, cached: TreeFindings, tree: Tree, changed: list[str]) -> None:
        due = refresh.due_anchors(
            cached, self.local.anchors, tree, HURRIED_CHECKS if self.is_hurried else None
        )
        for anchor_id, has_changed in refresh.refresh(cached, self.local.anchors, tree, self._take_on(due)):
            if has_changed:
                changed.append(anchor_id)
                doubt.weigh_again(cached, doubt.reworded_by(anchor_id, self.local.anchors))
            self._count_one()

    def weigh(self, cached: TreeFindings, tree: Tree, due: list[str], changed: list[str]) -> None:
        for anchor_id in self._weigh_each(cached, tree, self._take_on(due)):
            changed.append(anchor_id)
            self._count_one()

    def _weigh_each(self, cached: TreeFindings, tree: Tree, due: list[str]) -> Iterator[str]:
        """Adds evidence to these anchors' findings, and yields those that got it."""
        for start in range(0, len(due), _BATCH_TEXTS):
            batch = due[start : start + _BATCH_TEXTS]
            texts = self.call("get_anchored_texts", id=tree.key, anchors=batch)["memories"]
            memory_of = {anchor_id: memory for memory in texts for anchor_id in memory["anchors"]}
            for anchor_id in filter(memory_of.__contains__, batch):
                record, finding = self.local.anchors[anchor_id], cached["entries"][anchor_id]["finding"]
                finding["evidence"] = doubt.weigh(record, finding, tree, memory_of[anchor_id])
                yield anchor_id

    def _take_on(self, due: list[str]) -> list[str]:
        """By file, so that each is parsed once."""
        self.refuse_if_hurried(len(due) > HURRIED_CHECKS)
        return sorted(due, key=lambda anchor_id: self.local.anchors[anchor_id]["target"])

    def _count_one(self) -> None:
        self.local.judged += 1
        self._seconds_left()
        self.refuse_if_hurried(time.thread_time() - self._started_cpu > _HURRIED_CPU_SECONDS)
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            save_sync_state(self.local, cache.state_file(self.server.login, self.checkout))
            self._saved_at = time.monotonic()

    def refuse_if_hurried(self, is_much: bool) -> None:
        if self.is_hurried and is_much:
            raise OutOfTime

    def call(self, operation: str, **arguments: object) -> Json:
        timeout = min(self._seconds_left(), TIMEOUT_SECONDS)
        try:
            return self.server.call(operation, {"repository": self.checkout.repository, **arguments}, timeout)
        except Unreachable:
            if timeout < _FAIR_TIMEOUT_SECONDS:
                self._seconds_left()
            raise

    def _seconds_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        return left


def batch(cached: TreeFindings, anchor_ids: Iterable[str]) -> dict[str, Finding]:
    """As many of these findings as fit in one request."""
    findings, size = {}, 0
    for anchor_id in anchor_ids:
        if entry := cached["entries"].get(anchor_id):
            findings[anchor_id] = entry["finding"]
            size += len(anchor_id) + len(json.dumps(entry["finding"])) + 4
        if size > _BATCH_BYTES or len(findings) == BATCH_FINDINGS:
            break
    return findings
