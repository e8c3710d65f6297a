"""Which nodes a run can work on, in which clone, and on top of what."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError
from stoat_client.git import Checkout, clones_in, find_checkout
from stoat_client.plans.worktrees import branch_of, worktrees_folder
from stoat_client.teams import NoTeamChosen, labels
from stoat_common.remotes import without_host


def find_clones(start: Path, named: Sequence[Path]) -> list[Checkout]:
    """The one that `start` is in or, outside any, those directly below it; then those that were named."""
    nearby = [start] if find_checkout(start) else clones_in(start)
    clones = list(filter(None, map(find_checkout, nearby)))
    for folder in named:
        if not (clone := find_checkout(folder)):
            raise StoatError(f"--checkout: {folder} is not a git checkout.")
        clones.append(clone)
    if not clones:
        raise StoatError("Workers need a git checkout. Run this in one or above some, or give --checkout.")
    return clones


def distinct(checkouts: Iterable[Checkout]) -> list[Checkout]:
    """One for each clone: a clone's checkouts share their branches."""
    return list({worktrees_folder(checkout): checkout for checkout in checkouts}.values())


def server_for(clones: Sequence[Checkout]) -> Server:
    """The one team that these clones belong to. Clones with no team are ignored."""
    servers = set()
    for clone in clones:
        with suppress(NoTeamChosen):
            servers.add(Server.of(clone, ask="always"))
    if len(servers) > 1:
        teams = ", ".join(sorted(labels([server.login for server in servers])))
        raise NoTeamChosen(f"These clones belong to several teams: {teams}. Set STOAT_TEAM to the plan's.")
    return servers.pop() if servers else Server.of(clones[0])


@dataclass(frozen=True)
class RunScope:
    """The clones and the kinds of node that one run works on."""

    # By repository. Under None is the clone that the run is in, or its only one.
    clones: Mapping[str | None, Checkout]
    kinds: Collection[str]

    @classmethod
    def of(
        cls, server: Server, clones: Sequence[Checkout], start: Path, kinds: Collection[str]
    ) -> "RunScope":
        known = server.call("list_repositories")["repositories"]
        names = {name: entry["name"] for entry in known for name in (entry["name"], *entry["aliases"])}
        found: dict[str | None, Checkout] = {}
        if len(clones) == 1 or find_checkout(start):
            found[None] = clones[0]
        for clone in clones:
            if name := clone.repository:
                # Either side may have named the repository without its host.
                fuller = [entry["name"] for entry in known if without_host(entry["name"]) == name]
                bare = names.get(without_host(name), fuller[0] if len(fuller) == 1 else name)
                found[names.get(name, bare)] = clone
        return cls(found, kinds)

    def clone_for(self, nodes: Mapping[str, Json], node: Json) -> Checkout | None:
        if "repository" in node:
            return self.clones.get(node["repository"])
        return self.clones.get(_repository_before(nodes, node)) or self.clones.get(None)

    def wants(self, node: Json) -> bool:
        """A failed local run is work to do. A failure on an outside service is for a person to look at."""
        retry = node["status"] == "failed" and not node.get("watched")
        return node["claimable"] and node["kind"] in self.kinds and (node["status"] == "ready" or retry)


def _repository_before(nodes: Mapping[str, Json], node: Json) -> str | None:
    """That of the nearest nodes before it that name one, if they all name the same."""
    repositories, visited, ahead = set(), set(), list(node["needs"])
    while ahead:
        earlier = nodes[ahead.pop()]
        if "repository" in earlier:
            repositories.add(earlier["repository"])
        elif earlier["id"] not in visited:
            visited.add(earlier["id"])
            ahead += earlier["needs"]
    return repositories.pop() if len(repositories) == 1 else None


def why_no_clone(node: Json) -> str:
    if node.get("repository"):
        return f"no checkout of {node['repository']}: give --checkout"
    return "names no repository, and there are several clones: give it one, or run this inside a clone"


def earlier_branches(nodes: Mapping[str, Json], node: Json) -> list[str]:
    """The branches that may hold work which `node` builds on, and which is not known to be merged."""
    branches: dict[str, str] = {}
    ahead = list(node["needs"])
    while ahead:
        earlier = nodes[ahead.pop()]
        is_on_default_branch = "number" in earlier or "holds" in earlier
        merged = is_on_default_branch and node.get("repository") in (None, earlier["repository"])
        if not merged and earlier["id"] not in branches:
            branches[earlier["id"]] = branch_of(node["plan"], earlier["id"])
            ahead += earlier["needs"]
    return list(branches.values())
