"""Reports the state of anchors to the server, for the working tree and for the default branch."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from stoat_client.anchors import cache, default_branch, doubt, late_baselines, refresh
from stoat_client.anchors.awaited import report_awaited
from stoat_client.anchors.default_branch import Tip
from stoat_client.anchors.history import WITHHELD, History
from stoat_client.anchors.state import (
    Finding,
    OutOfTime,
    SyncState,
    TeamView,
    TreeFindings,
    open_sync_state,
    save_sync_state,
)
from stoat_client.anchors.trees import CommitTree, Tree, WorkingTree
from stoat_client.api import TIMEOUT_SECONDS
from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError, Unreachable
from stoat_client.git import Checkout, GitError, as_utf8, require_repository
from stoat_common.anchors.digests import digest

BATCH_FINDINGS = 5000
_BATCH_BYTES = 800_000
_BATCH_TEXTS = 50
_MAX_RESTARTS = 5
_FAIR_TIMEOUT_SECONDS = 5  # a shorter timeout means that we ran out of time, not that the server is down
SAVE_SECONDS = 2  # the most work that a killed sync loses
# What a hurried sync takes on. Its time is the processor's, so that load does not change the choice.
HURRIED_CHECKS, _HURRIED_FINDINGS, _HURRIED_CPU_SECONDS = 50, 1000, 0.5
_HURRIED_LOCK_SECONDS = 0.1
_SHARE_FOR_OTHERS = 0.05
FOLLOWS_ANOTHER = (
    "This clone is of {source}, and only a clone of the repository itself moves the team view. In a fork, "
    "add the repository as the remote `upstream`. If it has moved, an admin names its new remote in Settings."
)


@dataclass
class Synced:
    name: Json  # the `checkout` argument of the server's operations
    commit: str
    branch: str
    state: SyncState
    team_view: TeamView | None  # None unless this token may report it
    deferred_report: Json | None = None

    def ask(self, request: Callable[[Json], Json]) -> Json:
        """Makes a request that shows trust. It is passed the `checkout` argument."""
        return request(self.name)


def sync(
    server: Server,
    checkout: Checkout,
    seconds: float | None = None,
    *,
    ask_remote: bool = False,
    may_defer: bool = False,
    is_hurried: bool = False,
) -> Synced:
    """Raises OutOfTime if the checkout is not reported within `seconds`. The next sync goes on from there.

    With `ask_remote`, the remote settles what this clone's history cannot, and the view gains `unmoved`
    if it could not be brought up to date. With `may_defer`, a report that holds no news is returned unsent.
    With `is_hurried`, it also runs out of time if there is much to do, or another sync is under way.
    """
    repository = require_repository(checkout)
    seconds = float("inf") if seconds is None else seconds
    deadline = time.monotonic() + seconds
    with (
        open_sync_state(
            server.login, checkout, min(seconds, _HURRIED_LOCK_SECONDS) if is_hurried else seconds
        ) as local,
        History(checkout.root, checkout.remote) as history,
    ):
        reporter = Reporter(server, checkout, local, deadline, is_hurried)
        tree = WorkingTree(history, local.files)
        name = {"repository": repository, "id": tree.key}
        if may_defer and (report := reporter.deferrable_report(tree)):
            return Synced(name, tree.commit, tree.branch, local, None, report)
        local.team["settled"] = []
        view = reporter.report_checkout(tree)
        local.team["may_write"] = view is not None
        if view and reporter.complete_baselines(tree):
            view = reporter.report_checkout(tree)
        if view and checkout.remote:
            if local.team.get("commit") != view["commit"]:
                # Whoever moved the view may never have seen this checkout's branches, and so missed a squash.
                view["unreported"] += local.markers_of(tree.key)
            try:
                reporter.update_team_view(history, view, ask_remote=ask_remote)
                if view.get("landed"):  # which gave memories new anchors
                    view = reporter.report_checkout(tree) or view
                    reporter.update_team_view(history, view, ask_remote=ask_remote)
                report_awaited(reporter.call, history, view)
            except (OutOfTime, GitError) as error:  # the checkout's own report stands
                view["unmoved"], view["is_late"] = str(error), isinstance(error, OutOfTime)
        local.team["settled"] = _settled_view(history, view)
        return Synced(name, tree.commit, tree.branch, local, view)


def _settled_view(history: History, view: TeamView | None) -> list[str]:
    """The view's branch and this clone's tip of it, if this clone has nothing to add to the view."""
    branch = view["branch"] if view else ""
    commit = default_branch.tracked_tip(history, branch).commit
    if view and (
        view["commit"] != commit or view["disputed_by"] or view["unreported"] or view.get("awaited")
    ):
        return []
    return [branch, commit]


def synced_checkout_name(server: Server, checkout: Checkout, seconds: float | None = None) -> Json | None:
    """Syncs, and returns the `checkout` argument. After a timeout it has no id, so nothing is verified."""
    if not checkout.repository:
        return None
    try:
        return sync(server, checkout, seconds).name
    except OutOfTime:
        return {"repository": checkout.repository}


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
        self._refresh(local.here, tree, local.unsent)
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
            self._refresh(local.here, tree, local.unsent)
            if not local.state:
                local.unsent = list(local.anchors)
            self._refuse_if_hurried(len(local.unsent) > _HURRIED_FINDINGS)
            findings = _batch(local.here, local.unsent)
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
                self._weigh(local.here, tree, due, local.unsent)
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

    def update_team_view(self, history: History, view: TeamView, *, ask_remote: bool) -> None:
        """Advances, confirms or disputes the view, and keeps `view` as the server then has it."""
        tip = default_branch.tracked_tip(history, view["branch"], view["commit"])
        later = default_branch.proven_later(history, tip, view) if view["movable"] else None
        if later:
            self._report_tip(history, later, view)
        elif view["unreported"] and history.has(tip.replaces):
            self._report_tip(history, Tip(tip.branch, tip.replaces, tip.replaces), view)
        tip = tip._replace(replaces=view["commit"])
        is_current = bool(tip.commit) and tip.commit == view["commit"] and not view["disputed_by"]
        if is_current or (ask_remote and self._verify(history, tip, view)):
            return
        if view["commit"] and not view["disputed_by"]:
            self._dispute(history, tip, view)

    def _verify(self, history: History, tip: Tip, view: TeamView) -> bool:
        """Reports the tip that the remote itself names. If it cannot, it says why in `view`."""
        if not view["movable"]:
            view["unmoved"] = FOLLOWS_ANOTHER.format(source=self.checkout.source)
            return False
        if not view["commit"]:
            view["unmoved"] = (
                f"This clone lacks the default branch. Fetch it from {history.remote}, and sync again."
            )
            return False
        try:
            verified = default_branch.verified_tip(history, tip)
        except GitError as error:
            view["unmoved"] = f"This clone's history does not show that it is the later, and {error}"
            return False
        if verified.commit != view["commit"] and not history.has(verified.commit):
            fetch = f"git fetch {history.remote}"
            view["unmoved"] = f"This clone lacks the tip of {verified.branch}. Run `{fetch}`, and sync again."
        elif not self._report_tip(history, verified, view):
            view["unmoved"] = "Another clone moved it meanwhile. Sync again."
        return "unmoved" not in view

    def _dispute(self, history: History, tip: Tip, view: TeamView) -> None:
        """Each pair of commits is considered once, since a clone that is behind stays so for many syncs."""
        pair = [view["commit"], tip.commit]
        if tip.commit == view["commit"] or self.local.team.get("weighed") == pair:
            return
        if commit := default_branch.contradicting_commit(history, tip, view):
            arguments = {"source": self.checkout.source, "commit": commit, "disputes": view["commit"]}
            if self.call("dispute_team_view", **arguments)["accepted"]:
                view["disputed_by"] = commit
        self.local.team["weighed"] = pair

    def _report_tip(self, history: History, tip: Tip, view: TeamView) -> bool:
        """Returns whether the server accepted it."""
        cached, due = self.local.team, []
        if history.has(tip.commit):
            tree = CommitTree(history, tip.commit)
            self._refresh(cached, tree, [])
            doubt.weigh_again(cached, view["unreported"])
            self._weigh(cached, tree, doubt.unweighed(cached, self.local.anchors), [])
            # What a partial clone cannot see is left for a client that can.
            entries = cached["entries"].items()
            due = [key for key, entry in entries if entry["finding"].get("reason") not in WITHHELD]
        if tip.commit == tip.replaces:
            due = list(set(due) & set(view["unreported"]))
        self._refuse_if_hurried(len(due) > _HURRIED_FINDINGS)
        has_changed = tip.commit != tip.replaces or tip.verified
        while has_changed or due:
            findings = _batch(cached, due)
            reply = self.call(
                "report_team_view", **tip._asdict(), source=self.checkout.source, findings=findings
            )
            if not reply["accepted"]:
                return False
            view.update({"branch": tip.branch, "commit": tip.commit, "unreported": []})
            view["awaited"] = reply.get("awaited", [])
            if reply.get("landed"):
                view["landed"] = True
            if tip.settles:
                view["disputed_by"] = ""
            has_changed, due = False, reply["deferred"] + [key for key in due if key not in findings]
        return True

    def _refresh(self, cached: TreeFindings, tree: Tree, changed: list[str]) -> None:
        due = refresh.due_anchors(
            cached, self.local.anchors, tree, HURRIED_CHECKS if self.is_hurried else None
        )
        for anchor_id, has_changed in refresh.refresh(cached, self.local.anchors, tree, self._take_on(due)):
            if has_changed:
                changed.append(anchor_id)
                doubt.weigh_again(cached, doubt.reworded_by(anchor_id, self.local.anchors))
            self._count_one()

    def _weigh(self, cached: TreeFindings, tree: Tree, due: list[str], changed: list[str]) -> None:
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
        self._refuse_if_hurried(len(due) > HURRIED_CHECKS)
        return sorted(due, key=lambda anchor_id: self.local.anchors[anchor_id]["target"])

    def _count_one(self) -> None:
        self.local.judged += 1
        self._seconds_left()
        self._refuse_if_hurried(time.thread_time() - self._started_cpu > _HURRIED_CPU_SECONDS)
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            save_sync_state(self.local, cache.state_file(self.server.login, self.checkout))
            self._saved_at = time.monotonic()

    def _refuse_if_hurried(self, is_much: bool) -> None:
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


def _batch(cached: TreeFindings, anchor_ids: Iterable[str]) -> dict[str, Finding]:
    """As many of these findings as fit in one request."""
    findings, size = {}, 0
    for anchor_id in anchor_ids:
        if entry := cached["entries"].get(anchor_id):
            findings[anchor_id] = entry["finding"]
            size += len(anchor_id) + len(json.dumps(entry["finding"])) + 4
        if size > _BATCH_BYTES or len(findings) == BATCH_FINDINGS:
            break
    return findings
