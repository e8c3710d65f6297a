"""Syncs for a caller who waits. A long sync goes on behind, and each reply has its own anchors judged."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from typing import Any

from stoat_client.anchors import background
from stoat_client.anchors.history import History
from stoat_client.anchors.reporter import Reporter
from stoat_client.anchors.state import Finding, OutOfTime, SyncState, load_sync_state
from stoat_client.anchors.sync import Synced, sync
from stoat_client.anchors.trees import WorkingTree
from stoat_client.connection import Json, Server
from stoat_client.errors import Refused, StoatError
from stoat_client.git import Checkout, as_utf8

# A reply may want markers, then anchors, and both again for the results that move up past stale ones.
_MAX_ROUNDS = 5


def hurried_sync(server: Server, checkout: Checkout, seconds: float, *, may_defer: bool = False) -> Synced:
    """Requests must go through the result's `ask`. `seconds` is for the sync and their judging together."""
    deadline = time.monotonic() + seconds
    try:
        synced = sync(server, checkout, seconds, may_defer=may_defer, is_hurried=True)
    except OutOfTime as error:
        background.start_sync(server.login, checkout)
        return Unsynced(server, checkout, deadline, error.state)
    if synced.team_view and synced.team_view.get("is_late"):
        background.start_sync(server.login, checkout)
    return synced


class Unsynced(Synced):
    """A checkout whose stored report may be out of date. Each request brings the findings that it needs."""

    def __init__(
        self, server: Server, checkout: Checkout, deadline: float = 0, state: SyncState | None = None
    ) -> None:
        """What is not judged by the `deadline` shows as unverified."""
        self._server, self._checkout, self._deadline, self._state = server, checkout, deadline, state
        self._findings: dict[str, Finding] = {}
        self.name, self.team_view = {"repository": checkout.repository}, None
        with History(checkout.root) as history:
            self.commit, self.branch = history.head()

    @cached_property
    def state(self) -> SyncState:  # type: ignore[override]
        """Loaded only if it is needed, which takes a while with thousands of anchors."""
        return self._state or load_sync_state(self._server.login, self._checkout)

    def ask(self, request: Callable[[Json], Json]) -> Json:
        for _ in range(_MAX_ROUNDS):
            if time.monotonic() >= self._deadline:
                break
            try:
                return request(self._with_findings(is_final=False))
            except Refused as refusal:
                if "wanted" not in refusal.problem():
                    raise
                self._judge_in_time(refusal.problem()["wanted"])
        return request(self._with_findings(is_final=True))

    def _with_findings(self, *, is_final: bool) -> Json:
        where = {
            "name": as_utf8(self._checkout.root.name),
            "branch": as_utf8(self.branch),
            "commit": self.commit,
        }
        return {**self.name, "partial": {**where, "findings": dict(self._findings), "final": is_final}}

    def _judge_in_time(self, wanted: list[Json]) -> None:
        """On a thread, since one search for moved code can take longer than a hook has."""
        # What the sync has saved so far is used if it is still current.
        anchors: dict[str, Any] = {anchor.pop("id"): anchor for anchor in wanted}
        local = SyncState(anchors, files=dict(self.state.files))
        saved = self.state.here["entries"]
        local.here = self.state.here.copy()
        local.here["entries"] = {key: deepcopy(saved[key]) for key in local.anchors if key in saved}
        self.state.anchors |= local.anchors
        reporter = Reporter(self._server, self._checkout, local, self._deadline)
        judging = threading.Thread(target=self._judge, args=(reporter,), daemon=True)
        judging.start()
        judging.join(min(self._deadline - time.monotonic(), threading.TIMEOUT_MAX))

    def _judge(self, reporter: Reporter) -> None:
        with suppress(StoatError), History(self._checkout.root, self._checkout.remote) as history:
            for anchor_id, finding in reporter.judge_all(WorkingTree(history, reporter.local.files)):
                self._findings[anchor_id] = finding.copy()
