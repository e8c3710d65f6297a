"""What a clone holds of a plan's work, from this run and from earlier ones. Nothing here asks a remote."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from stoat_client.anchors.default_branch import default_tip
from stoat_client.anchors.history import History
from stoat_client.git import Checkout, git_text
from stoat_client.plans.earlier_work import holds_work
from stoat_client.plans.worktrees import FETCHED_BASE, Worktree, branch_of, commits_of, node_of

State = Literal["empty", "merged", "pushed", "not pushed"]


@dataclass(frozen=True)
class NodeBranch:
    node: str
    name: str
    state: State
    commits: list[str]  # the node's own, newest first: a short id and the subject
    remote: str | None  # where the user would push it


def node_branches(clone: Checkout, plan: str, nodes: Collection[str] | None = None) -> list[NodeBranch]:
    """Those of `nodes`, or else all, including those of nodes that the plan no longer has."""
    with History(clone.root, clone.remote) as history:
        names = history.lines("for-each-ref", "--format=%(refname)", f"refs/heads/{branch_of(plan, '')}")
        found = [node for node in map(node_of, names) if nodes is None or node in nodes]
        fetched = history.first_line("rev-parse", "--verify", "--quiet", FETCHED_BASE)
        defaults = list(filter(None, {default_tip(history), fetched}))
    return [_read_branch(Worktree.of(clone, plan, node), node, defaults) for node in found]


def _read_branch(worktree: Worktree, node: str, defaults: list[str]) -> NodeBranch:
    clone, reference, builds_on = worktree.clone, f"refs/heads/{worktree.branch}", worktree.builds_on()
    state: State
    if not commits_of(clone.root, reference, *builds_on[:1]):
        state = "empty"
    elif any(holds_work(clone.root, default, reference) for default in defaults):
        state = "merged"
    else:
        state = "not pushed" if commits_of(clone.root, reference, "--remotes") else "pushed"
    own = commits_of(clone.root, reference, *(builds_on or defaults))
    return NodeBranch(node, worktree.branch, state, own, _push_remote(clone, worktree.branch))


def _push_remote(clone: Checkout, branch: str) -> str | None:
    """Git's own order, but for the branch's upstream: in a fork, that is the team's repository."""
    for setting in (f"branch.{branch}.pushRemote", "remote.pushDefault"):
        if remote := git_text(clone.root, "config", "--get", setting):
            return remote
    remotes = (git_text(clone.root, "remote") or "").splitlines()
    if len(remotes) == 1:
        return remotes[0]
    return "origin" if "origin" in remotes else None
