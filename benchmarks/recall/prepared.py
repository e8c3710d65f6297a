"""The teams that the speed benchmark asks. They are made once and kept in its work folder."""

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from benchmarks.recall.servers import Agent, inside, running
from stoat_server.hosting.up.scratch import ScratchServer

MAIN, MINOR = "example.com/acme/main", "example.com/acme/minor"
CHECKOUT = "c" * 32
_STALE_ONE_IN = 20


@dataclass(frozen=True)
class Scope:
    team: str
    repository: str
    size: int


SMALL = Scope("small", MAIN, 1000)
MEDIUM = Scope("medium", MAIN, 10_000)
LARGE = Scope("large", MAIN, 100_000)
ONE_PERCENT = Scope("large", MINOR, 1000)


@dataclass(frozen=True)
class Work:
    suites: Path
    folder: Path

    @property
    def embedded_notes(self) -> Path:
        return self.folder / "notes.pickle"

    def prepare(self, name: str, scopes: list[Scope]) -> Path:
        folder = self.folder / name
        if not (folder / "filled").exists():
            model = ScratchServer(folder).environment["STOAT_EMBEDDING_MODEL"]
            # The worker has no model meanwhile, or it would embed what is about to get cached vectors.
            with running(folder, STOAT_EMBEDDING_MODEL="none") as server:
                for scope in scopes:
                    inside(
                        server,
                        "fill",
                        self.suites,
                        self.embedded_notes,
                        *astuple(scope),
                        STOAT_EMBEDDING_MODEL=model,
                    )
            (folder / "filled").touch()
        return folder


class Caller:
    """An agent in a checkout that has reported on every anchor, a few of them changed."""

    def __init__(self, server: ScratchServer, scope: Scope) -> None:
        self.agent = Agent(server, scope.team)
        self._repository = scope.repository
        self._checkout = {"repository": scope.repository, "id": CHECKOUT}
        report: dict[str, Any] = {"state": "1", "after": "1"}  # as an earlier run left it
        if not self.agent.post("checkouts/report", **self._checkout, **report)["accepted"]:
            del report["after"]
        while wanted := self.agent.post("checkouts/report", **self._checkout, **report)["wanted"]:
            findings = {
                anchor["id"]: {"state": "valid" if number % _STALE_ONE_IN else "changed"}
                for number, anchor in enumerate(wanted)
            }
            report = {"state": "1", "after": "1", "findings": findings}

    def recall(self, query: str, **arguments: Any) -> None:
        self.agent.post(
            "recall", query=query, repository=self._repository, checkout=self._checkout, **arguments
        )

    def record(self, title: str, body: str) -> None:
        self.agent.post("memories", title=title, body=body, kind="gotcha", repository=self._repository)
