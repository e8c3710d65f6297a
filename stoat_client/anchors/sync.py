"""Reports the state of anchors to the server, for the working tree and for the default branch."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from stoat_client.anchors.awaited import report_awaited
from stoat_client.anchors.history import History
from stoat_client.anchors.reporter import Reporter
from stoat_client.anchors.state import (
    OutOfTime,
    SyncState,
    TeamView,
    open_sync_state,
)
from stoat_client.anchors.team_view import TeamViewReporter, settled_view
from stoat_client.anchors.trees import WorkingTree
from stoat_client.connection import Json, Server
from stoat_client.git import Checkout, GitError, require_repository

_HURRIED_LOCK_SECONDS = 0.1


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
                TeamViewReporter(reporter).update(history, view, ask_remote=ask_remote)
                if view.get("landed"):  # which gave memories new anchors
                    view = reporter.report_checkout(tree) or view
                    TeamViewReporter(reporter).update(history, view, ask_remote=ask_remote)
                report_awaited(reporter.call, history, view)
            except (OutOfTime, GitError) as error:  # the checkout's own report stands
                view["unmoved"], view["is_late"] = str(error), isinstance(error, OutOfTime)
        local.team["settled"] = settled_view(history, view)
        return Synced(name, tree.commit, tree.branch, local, view)


def synced_checkout_name(server: Server, checkout: Checkout, seconds: float | None = None) -> Json | None:
    """Syncs, and returns the `checkout` argument. After a timeout it has no id, so nothing is verified."""
    if not checkout.repository:
        return None
    try:
        return sync(server, checkout, seconds).name
    except OutOfTime:
        return {"repository": checkout.repository}
