"""Records a project's memories at its old commit and reads them at its latest, with an agent's tools."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.truth.data import Memory, Project
from stoat_client.anchors.calls import anchor_hashes
from stoat_client.anchors.sync import sync
from stoat_client.connection import Json, Server
from stoat_client.errors import InvalidArgument
from stoat_client.git import Checkout, checked_git, git
from stoat_client.tools import call_tool
from stoat_common.anchors.conditions import NO_FILE, parse_anchor
from stoat_common.anchors.targets import Target


def _places(memory: Memory) -> list[Target]:
    claims = map(parse_anchor, memory.anchors)
    return [claim.place for claim in claims if claim.condition != NO_FILE]


STOAT = "Stoat, as the skill says"
METHODS: dict[str, Callable[[Memory], list[str]]] = {
    "Whole files": lambda memory: [place.path for place in _places(memory)],
    "Plain symbols": lambda memory: [str(place) for place in _places(memory)],
    STOAT: lambda memory: memory.anchors,
}


class Verdict(NamedTuple):
    method: str
    memory: Memory
    result: Json  # of get_memory

    @property
    def is_flagged(self) -> bool:
        return self.result["trust"] in ("stale", "unverified")


def refusals(project: Project, clones: Path) -> Iterator[str]:
    """Why any memory could not be recorded. It needs no server, and reads nothing after the old commit."""
    with _old_checkout(project, clones) as checkout:
        for memory in project.memories:
            try:
                anchor_hashes(_arguments(memory, STOAT), checkout, checkout.root)
            except InvalidArgument as problem:
                yield f"{project.repository}: {memory.title}: {problem}"


def verdicts(server: Server, project: Project, clones: Path) -> list[Verdict]:
    with _old_checkout(project, clones) as checkout:
        recorded = [
            (method, memory, call_tool(server, "record_memory", _arguments(memory, method), checkout.root))
            for memory in project.memories
            for method in METHODS
        ]
        _check_out(checkout.root, project.latest)
        sync(server, checkout)  # a tool's own sync has a time limit
        return [
            Verdict(method, memory, call_tool(server, "get_memory", {"slug": reply["slug"]}, checkout.root))
            for method, memory, reply in recorded
        ]


def _arguments(memory: Memory, method: str) -> Json:
    return {**memory.model_dump(include={"title", "body", "kind"}), "anchors": METHODS[method](memory)}


@contextmanager
def _old_checkout(project: Project, clones: Path) -> Iterator[Checkout]:
    with TemporaryDirectory() as name:
        root, repository = Path(name).resolve(), f"github.com/{project.repository}".lower()
        checked_git(clones, "clone", "--shared", "--no-checkout", project.folder, str(root))
        checked_git(root, "remote", "remove", "origin")
        checked_git(root, "config", "stoat.repository", repository)
        _check_out(root, project.old)
        yield Checkout(root, repository, remote=None)


def _check_out(root: Path, commit: str) -> None:
    """In steps, because `git checkout` gives up if the clone lacks a large file."""
    checked_git(root, "reset", "--mixed", commit)
    checked_git(root, "clean", "-d", "-x", "--force")
    git(root, "checkout-index", "--all", "--force", "--index")
