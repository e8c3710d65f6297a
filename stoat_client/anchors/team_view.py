"""Reports the default branch's tip and its findings to the server, as the team view."""

from dataclasses import dataclass

from stoat_client.anchors import default_branch, doubt
from stoat_client.anchors.default_branch import Tip
from stoat_client.anchors.history import WITHHELD, History
from stoat_client.anchors.reporter import HURRIED_FINDINGS, Reporter, batch
from stoat_client.anchors.state import (
    TeamView,
)
from stoat_client.anchors.trees import CommitTree
from stoat_client.git import GitError

FOLLOWS_ANOTHER = (
    "This clone is of {source}, and only a clone of the repository itself moves the team view. In a fork, "
    "add the repository as the remote `upstream`. If it has moved, an admin names its new remote in Settings."
)


@dataclass
class TeamViewReporter:
    reporter: Reporter

    def update(self, history: History, view: TeamView, *, ask_remote: bool) -> None:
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
            view["unmoved"] = FOLLOWS_ANOTHER.format(source=self.reporter.checkout.source)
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
        if tip.commit == view["commit"] or self.reporter.local.team.get("weighed") == pair:
            return
        if commit := default_branch.contradicting_commit(history, tip, view):
            arguments = {
                "source": self.reporter.checkout.source,
                "commit": commit,
                "disputes": view["commit"],
            }
            if self.reporter.call("dispute_team_view", **arguments)["accepted"]:
                view["disputed_by"] = commit
        self.reporter.local.team["weighed"] = pair

    def _report_tip(self, history: History, tip: Tip, view: TeamView) -> bool:
        """Returns whether the server accepted it."""
        cached, due = self.reporter.local.team, []
        if history.has(tip.commit):
            tree = CommitTree(history, tip.commit)
            self.reporter.refresh(cached, tree, [])
            doubt.weigh_again(cached, view["unreported"])
            self.reporter.weigh(cached, tree, doubt.unweighed(cached, self.reporter.local.anchors), [])
            # What a partial clone cannot see is left for a client that can.
            entries = cached["entries"].items()
            due = [key for key, entry in entries if entry["finding"].get("reason") not in WITHHELD]
        if tip.commit == tip.replaces:
            due = list(set(due) & set(view["unreported"]))
        self.reporter.refuse_if_hurried(len(due) > HURRIED_FINDINGS)
        has_changed = tip.commit != tip.replaces or tip.verified
        while has_changed or due:
            findings = batch(cached, due)
            reply = self.reporter.call(
                "report_team_view", **tip._asdict(), source=self.reporter.checkout.source, findings=findings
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


def settled_view(history: History, view: TeamView | None) -> list[str]:
    """The view's branch and this clone's tip of it, if this clone has nothing to add to the view."""
    branch = view["branch"] if view else ""
    commit = default_branch.tracked_tip(history, branch).commit
    if view and (
        view["commit"] != commit or view["disputed_by"] or view["unreported"] or view.get("awaited")
    ):
        return []
    return [branch, commit]
