"""What a run says of the plan's work in each clone: where it is, and how to push what is only local."""

import shlex
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict

from stoat_client.connection import Json
from stoat_client.errors import StoatError
from stoat_client.git import Checkout, GitError
from stoat_client.plans.gates import changed_files
from stoat_client.plans.worktrees import Worktree, branch_of
from stoat_client.runner.branches import NodeBranch, node_branches
from stoat_client.runner.pushing import NO_REMOTE, Remote, by_remote
from stoat_client.runner.selection import earlier_branches
from stoat_common.text import one_line, shortened

_ONLY_LOCAL = "waits on work that is only local"
_REMOTE_SECONDS = 5
_MAX_COMMITS_SHOWN = 10


def summarize(clone: Checkout, plan: str, nodes: Mapping[str, Json]) -> Json:
    """`nodes` are as the server last gave them, and empty if it never did."""
    summary: Json = {"repository": clone.repository, "clone": str(clone.root)}
    try:
        branches = node_branches(clone, plan)
        defaults = []
        for name in filter(None, by_remote(_unpushed(branches))):
            with suppress(GitError):  # what the clone last heard will do
                remote = _remote(clone, name, plan)
                remote.fetch_node_branches()
                branches = node_branches(clone, plan)
                defaults += remote.default_branches()
        to_push = [branch for branch in _unpushed(branches) if branch.name not in defaults]
        return summary | {
            "branches": [asdict(branch) for branch in branches],
            "worktrees": list(filter(None, map(_left_in, Worktree.all_of(clone, plan)))),
            "waiting": _waiting_on_local_work(nodes, branches),
            "push": _push_commands(clone, plan, to_push),
        }
    except (StoatError, OSError) as error:
        return summary | {"error": str(error)}


def local_work_advice(clone: Checkout, plan: str, nodes: Mapping[str, Json]) -> Iterator[tuple[str, str]]:
    """Each node that waits on work that is only in this clone, and what to do about it."""
    branches = node_branches(clone, plan)
    for key, names in _waiting_on_local_work(nodes, branches).items():
        commands = _push_commands(clone, plan, [branch for branch in branches if branch.name in names])
        yield key, "\n  ".join([f"{_ONLY_LOCAL}: {', '.join(names)}", *commands])


def _unpushed(branches: Iterable[NodeBranch]) -> list[NodeBranch]:
    return [branch for branch in branches if branch.state == "not pushed"]


def _remote(clone: Checkout, name: str, plan: str) -> Remote:
    return Remote(clone.root, name, plan, _REMOTE_SECONDS, threading.Event())


def _push_commands(clone: Checkout, plan: str, branches: Iterable[NodeBranch]) -> list[str]:
    return [
        shlex.join(["git", "-C", str(clone.root), *_remote(clone, remote, plan).push_arguments(names)])
        for remote, names in by_remote(branches).items()
        if remote
    ]


def _waiting_on_local_work(nodes: Mapping[str, Json], branches: Iterable[NodeBranch]) -> dict[str, list[str]]:
    """For each node that waits to see something on the code host, the branches that are not there."""
    local = {branch.name: branch.node for branch in _unpushed(branches)}
    waiting = {}
    for key, node in nodes.items():
        is_on_host = node.get("watched") and "registry" not in node
        if is_on_host and node["status"] not in ("done", "blocked"):
            needed = [*earlier_branches(nodes, node), branch_of(node["plan"], key)]
            waiting[key] = [
                name
                for name in needed
                if name in local and nodes[local[name]].get("repository") in (None, node["repository"])
            ]
    return {key: names for key, names in waiting.items() if names}


def _left_in(worktree: Worktree) -> Json | None:
    """Work that no push of the node's branch would take along."""
    try:
        tracked, untracked = changed_files(worktree.path)
        strays = worktree.commits_off_branch()
    except StoatError as error:  # one broken worktree must not hide the others
        return {"path": str(worktree.path), "error": str(error)}
    if not (tracked or untracked or strays):
        return None
    return {"path": str(worktree.path), "uncommitted": tracked + untracked, "off_branch": strays}


def summary_lines(summary: Json) -> Iterator[str]:
    """None for a clone that holds nothing of the plan."""
    if not (summary.get("error") or summary["branches"] or summary["worktrees"]):
        return
    yield f"{summary['repository'] or 'The clone'} in {summary['clone']}"
    if "error" in summary:
        yield f"  cannot be read: {summary['error']}"
        return
    for branch in summary["branches"]:
        no_remote = branch["state"] == "not pushed" and not branch["remote"]
        yield f"  {branch['name']}: {branch['state']}" + (f", and {NO_REMOTE}" if no_remote else "")
        yield from _commit_lines(branch["commits"])
    for worktree in summary["worktrees"]:
        if "error" in worktree:
            yield f"  {worktree['error']}"
        if files := worktree.get("uncommitted"):
            yield f"  Not committed in {worktree['path']}: {shortened(one_line(', '.join(files)), 400)}"
        if commits := worktree.get("off_branch"):
            yield f"  Not pushed, and not on the node's branch, in {worktree['path']}:"
            yield from _commit_lines(commits)
    for node, names in summary["waiting"].items():
        yield f"  {node} {_ONLY_LOCAL}: {', '.join(names)}"
    if summary["push"]:
        yield "  To push:"
        yield from (f"    {command}" for command in summary["push"])


def _commit_lines(commits: list[str]) -> Iterator[str]:
    for commit in commits[:_MAX_COMMITS_SHOWN]:
        yield f"    {shortened(one_line(commit), 100)}"
    if more := commits[_MAX_COMMITS_SHOWN:]:
        yield f"    and {len(more)} more"
