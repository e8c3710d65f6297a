"""Keeps the team view current for the nodes that are done when something lands on a default branch."""

import time
from collections.abc import Callable, Collection, Mapping

from stoat_client.anchors.sync import sync
from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError
from stoat_client.git import Checkout
from stoat_client.plans.worktrees import fetch

REPORT_SECONDS = 15


class DefaultBranchReporter:
    def __init__(
        self, server: Server, clones: Mapping[str | None, Checkout], warn: Callable[[str], None]
    ) -> None:
        self._server, self._clones, self._warn = server, clones, warn
        self._last_states: list[tuple[str, str, str, bool]] = []
        self._due_at = 0.0
        self._warned: set[str] = set()

    @property
    def is_needed(self) -> bool:
        return bool(self._last_states)

    def report_if_due(self, plan: Json, running: Collection[str]) -> bool:
        """Fetches and syncs, at intervals and whenever such a node or its worker moves on.

        `running` are the nodes that have a worker. Returns whether it synced.
        """
        nodes = [node for node in plan["nodes"] if "holds" in node and node["repository"] in self._clones]
        states = [(node["id"], node["holds"], node["status"], node["id"] in running) for node in nodes]
        has_changed, self._last_states = states != self._last_states, states
        if plan["done"] or not nodes or not (has_changed or time.monotonic() >= self._due_at):
            return False
        for repository in dict.fromkeys(node["repository"] for node in nodes):
            problem = self._report(self._clones[repository])
            if problem and problem not in self._warned:
                self._warned.add(problem)
                self._warn(f"cannot report on {repository}: {problem}")
        self._due_at = time.monotonic() + REPORT_SECONDS
        return True

    def _report(self, clone: Checkout) -> str | None:
        """Returns what kept it from bringing the team view up to date."""
        try:
            fetch(clone)
            view = sync(self._server, clone, ask_remote=True).team_view
        except StoatError as error:
            return str(error)
        return view.get("unmoved") if view else None
