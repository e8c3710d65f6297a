"""Reporting a checkout, and the default branch as its clone knows it."""

import json
import time
from collections.abc import Iterable
from typing import NamedTuple

from stoat_client.anchors import default_branch, refresh
from stoat_client.anchors.cache import SyncState, open_sync_state, sync_lock
from stoat_client.anchors.default_branch import Tip
from stoat_client.anchors.history import WITHHELD, History
from stoat_client.anchors.trees import CommitTree, Tree, WorkingTree
from stoat_client.connection import TIMEOUT_SECONDS, Json, Server
from stoat_client.errors import StoatError, Unreachable
from stoat_client.git import NAME_IT, Checkout, GitError
from stoat_common.anchors.digests import digest

_BATCH_BYTES, _BATCH_FINDINGS = 800_000, 5000
_MAX_RESTARTS = 5
_FAIR_TIMEOUT_SECONDS = 5  # a server that was given less is not to blame for a timeout
_TURN_SECONDS = 10
FOLLOWS_ANOTHER = (
    "This clone is of {source}, and only a clone of the repository itself moves the team view. In a fork, "
    "add the repository as the remote `upstream`. If it has moved, an admin names its new remote in Settings."
)


class OutOfTime(StoatError):
    pass


class Synced(NamedTuple):
    name: Json  # the `checkout` argument of the server's operations
    commit: str
    branch: str
    ledger: SyncState
    team_view: Json | None  # as the server has it, if this token may report it


def sync(
    server: Server, checkout: Checkout, seconds: float | None = None, *, ask_remote: bool = False
) -> Synced:
    """Raises OutOfTime if the checkout is not reported within `seconds`. The next sync goes on from there.

    With `ask_remote`, the remote settles what this clone's history cannot, and the view gains `unmoved`
    if it could not be brought up to date.
    """
    if not checkout.repository:
        raise StoatError(f"This checkout belongs to no repository that has a name. {NAME_IT}")
    seconds = float("inf") if seconds is None else seconds
    deadline = time.monotonic() + seconds
    turn = sync_lock(server.login, checkout, min(seconds, _TURN_SECONDS))
    with turn, open_sync_state(server.login, checkout) as ledger, History(checkout.root) as history:
        reporter = _Reporter(server, checkout, ledger, deadline)
        tree = WorkingTree(history, ledger.files)
        view = reporter.report_checkout(tree)
        if view and checkout.remote:
            try:
                reporter.update_team_view(history, checkout.remote, view, ask_remote=ask_remote)
            except (OutOfTime, GitError) as error:  # the checkout's own report stands
                view["unmoved"] = str(error)
        name = {"repository": checkout.repository, "id": tree.key}
        return Synced(name, tree.commit, tree.branch, ledger, view)


def judged_in(server: Server, checkout: Checkout, seconds: float | None = None) -> Json | None:
    """Syncs, and gives the `checkout` argument. Out of time, it leaves the anchors here unverified."""
    if not checkout.repository:
        return None
    try:
        return sync(server, checkout, seconds).name
    except OutOfTime:
        return {"repository": checkout.repository}


class _Reporter(NamedTuple):
    server: Server
    checkout: Checkout
    ledger: SyncState
    deadline: float

    def report_checkout(self, tree: WorkingTree) -> Json | None:
        """Until the server wants no more. Returns what it says of the team view."""
        ledger, restarts = self.ledger, 0
        about = {"id": tree.key, "commit": tree.commit, "branch": _text(tree.branch)}
        about |= {"name": _text(self.checkout.root.name), "source": self.checkout.source or ""}
        while restarts < _MAX_RESTARTS:
            self._refresh(ledger.here, tree, ledger.unsent)
            if not ledger.state:
                ledger.unsent = list(ledger.anchors)
            findings = _batch(ledger.here, ledger.unsent)
            news = findings or not ledger.state
            state = digest(ledger.state + json.dumps(findings, sort_keys=True)) if news else ledger.state
            reply = self._call("report_checkout", **about, after=ledger.state, state=state, findings=findings)
            if not reply["accepted"]:
                ledger.state, restarts = "", restarts + 1
                continue
            ledger.state = state
            ledger.forget(reply["gone"])
            wanted = {anchor.pop("id"): anchor for anchor in reply["wanted"]}
            ledger.anchors |= wanted
            unsent = [key for key in ledger.unsent if key not in findings and key in ledger.anchors]
            ledger.unsent = list(dict.fromkeys([*unsent, *wanted]))
            if not ledger.unsent:
                view: Json | None = reply["team_view"]
                return view
        raise StoatError("Another process keeps reporting this checkout differently. Try again.")

    def update_team_view(self, history: History, remote: str, view: Json, *, ask_remote: bool) -> None:
        """Advances, confirms or disputes the view, and keeps `view` as the server then has it."""
        tip = default_branch.tracked_tip(history, remote, view)
        later = default_branch.proven_later(history, remote, tip, view) if view["movable"] else None
        if later:
            self._report_tip(history, later, view)
        elif view["unreported"] and history.has(tip.replaces):
            self._report_tip(history, Tip(tip.branch, tip.replaces, tip.replaces), view)
        tip = tip._replace(replaces=view["commit"])
        is_current = bool(tip.commit) and tip.commit == view["commit"] and not view["disputed_by"]
        if is_current or (ask_remote and self._verify(history, remote, tip, view)):
            return
        if view["commit"] and not view["disputed_by"]:
            self._dispute(history, remote, tip, view)

    def _verify(self, history: History, remote: str, tip: Tip, view: Json) -> bool:
        """Reports the tip that the remote itself names. If it cannot, it says why in `view`."""
        if not view["movable"]:
            view["unmoved"] = FOLLOWS_ANOTHER.format(source=self.checkout.source)
            return False
        if not view["commit"]:
            view["unmoved"] = f"This clone lacks the default branch. Fetch it from {remote}, and sync again."
            return False
        try:
            verified = default_branch.verified_tip(history, remote, tip)
        except GitError as error:
            view["unmoved"] = f"This clone's history does not show that it is the later, and {error}"
            return False
        if verified.commit != view["commit"] and not history.has(verified.commit):
            view["unmoved"] = (
                f"This clone lacks the tip of {verified.branch}. Run `git fetch {remote}`, and sync again."
            )
        elif not self._report_tip(history, verified, view):
            view["unmoved"] = "Another clone moved it meanwhile. Sync again."
        return "unmoved" not in view

    def _dispute(self, history: History, remote: str, tip: Tip, view: Json) -> None:
        """Each pair of commits is weighed once, since a clone that is behind stays so for many syncs."""
        pair = [view["commit"], tip.commit]
        if tip.commit == view["commit"] or self.ledger.team.get("weighed") == pair:
            return
        if commit := default_branch.contradicting_commit(history, remote, tip, view):
            arguments = {"source": self.checkout.source, "commit": commit, "disputes": view["commit"]}
            if self._call("dispute_team_view", **arguments)["accepted"]:
                view["disputed_by"] = commit
        self.ledger.team["weighed"] = pair

    def _report_tip(self, history: History, tip: Tip, view: Json) -> bool:
        """Returns whether the server accepted it."""
        review, due = self.ledger.team, []
        if history.has(tip.commit):
            self._refresh(review, CommitTree(history, tip.commit), [])
            # What a partial clone cannot see is left for a client that can.
            entries = review["entries"].items()
            due = [key for key, entry in entries if entry["finding"].get("reason") not in WITHHELD]
        if tip.commit == tip.replaces:
            due = list(set(due) & set(view["unreported"]))
        is_news = tip.commit != tip.replaces or tip.verified
        while is_news or due:
            findings = _batch(review, due)
            reply = self._call(
                "report_team_view", **tip._asdict(), source=self.checkout.source, findings=findings
            )
            if not reply["accepted"]:
                return False
            view.update(branch=tip.branch, commit=tip.commit, unreported=[])
            if tip.settles:
                view["disputed_by"] = ""
            is_news, due = False, reply["deferred"] + [key for key in due if key not in findings]
        return True

    def _refresh(self, review: Json, tree: Tree, news: list[str]) -> None:
        for anchor_id, is_news in refresh.refresh(review, self.ledger.anchors, tree):
            self.ledger.judged += 1
            news.extend([anchor_id] if is_news else [])
            self._seconds_left()

    def _call(self, operation: str, **arguments: object) -> Json:
        timeout = min(self._seconds_left(), TIMEOUT_SECONDS)
        try:
            return self.server.call(operation, {"repository": self.checkout.repository, **arguments}, timeout)
        except Unreachable:
            if timeout < _FAIR_TIMEOUT_SECONDS:
                self._seconds_left()
            raise

    def _seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTime("There was no time to judge every anchor. Run `stoat sync`.")
        return left


def _batch(review: Json, anchor_ids: Iterable[str]) -> Json:
    """As many of these findings as fit in one request."""
    findings, size = {}, 0
    for anchor_id in anchor_ids:
        if entry := review["entries"].get(anchor_id):
            findings[anchor_id] = entry["finding"]
            size += len(anchor_id) + len(json.dumps(entry["finding"])) + 4
        if size > _BATCH_BYTES or len(findings) == _BATCH_FINDINGS:
            break
    return findings


def _text(name: str) -> str:
    """A folder or a branch may have a name that is not UTF-8."""
    return name.encode(errors="replace").decode()
